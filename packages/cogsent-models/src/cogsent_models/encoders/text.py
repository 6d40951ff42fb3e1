"""The text encoder: any transformers encoder, giving a vector per token."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cogsent_models.arrays import pad
from cogsent_models.encoders.base import Encoder
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.state import State
from cogsent_models.encoders.tower import Tower

CHARACTERS_PER_TOKEN = 64
"""No more of a text than this many characters per token reaches the tokenizer."""
BATCH_TOKENS = {"cpu": 256}
"""On a CPU, a larger batch leaves the core's cache. Other devices take 16,384 tokens."""


class TextEncoder(Encoder):
    """Tuned weights may hold a `bridge`, a linear layer into the space of another encoder.

    Args:
        mix_layers: Whether a token is the mean over the upper two thirds of the layers.
        windows: Whether a longer text is read to its end, `max_tokens` at a time, or is cut.
        prompted: Whether texts end with a prompt, whose mask's vector then replaces the first.
    """

    tower = Tower("text", "text_config", "input_ids")

    def __init__(
        self,
        checkpoint: Checkpoint,
        max_tokens: int,
        mix_layers: bool,
        windows: bool = False,
        prompted: bool = False,
    ) -> None:
        super().__init__(checkpoint)
        self.max_tokens, self.mix_layers, self.windows = max_tokens, mix_layers, windows
        self.prompted = prompted

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        words = self.model.config.vocab_size

        def load(folder: Path) -> Any:
            tokenizer = AutoTokenizer.from_pretrained(folder)
            # Without its files, transformers makes up a tokenizer that knows no words.
            if len(tokenizer) < words / 2:
                raise ValueError("the tokenizer's files are missing")
            if not tokenizer.is_fast:
                raise ValueError("its tokenizer cannot tell where in a text a token stands")
            if self.prompted and not tokenizer.mask_token:
                raise ValueError("it has no mask token for the prompt, so set prompts={}")
            return tokenizer

        return self.checkpoint.open("text", load)

    def tokenize(
        self, texts: Sequence[str], prompts: Sequence[str] | None = None
    ) -> tuple[list[np.ndarray], list[bool]]:
        """Each text's token ids, and whether it was cut at `max_tokens`."""
        if self.windows and self.state is State.FROZEN:
            return list(map(np.array, self.tokenizer(texts).input_ids)), [False] * len(texts)
        limit = self.max_tokens * CHARACTERS_PER_TOKEN
        encoded = self.tokenizer(
            [text[:limit] for text in texts], truncation=True, max_length=self.max_tokens
        ).encodings
        cut = [bool(e.overflowing) or len(t) > limit for e, t in zip(encoded, texts, strict=True)]
        if not prompts:
            return [np.array(e.ids) for e in encoded], cut
        masked = [own.replace("[MASK]", self.tokenizer.mask_token) for own in prompts]
        endings = self.tokenizer(masked).input_ids
        return [np.r_[e.ids[:-1], own[1:]] for e, own in zip(encoded, endings, strict=True)], cut

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(B, L) token ids and (B, L) with True for real tokens -> (B, L, width)."""
        tokens = self._tokens(ids, mask)
        if not self.prompted:
            return tokens
        masks = (ids == self.tokenizer.mask_token_id) & mask
        last = (masks * torch.arange(ids.shape[1], device=ids.device)).argmax(1)
        return torch.cat([tokens.take_along_dim(last[:, None, None], 1), tokens[:, 1:]], 1)

    def _tokens(self, ids: Tensor, mask: Tensor) -> Tensor:
        ids = ids.masked_fill(~mask, getattr(self.model.config, "pad_token_id", 0) or 0)
        mix = self.mix_layers
        with self.autocast():
            output = self.model(input_ids=ids, attention_mask=mask.long(), output_hidden_states=mix)
        if not mix:
            return output.last_hidden_state.float()
        layers = output.hidden_states[1:]  # the first is the embeddings
        tokens = torch.stack(layers[len(layers) // 3 :]).float().mean(0)
        bridge = getattr(self.model, "bridge", None)
        return tokens if bridge is None else bridge(tokens.to(bridge.weight.dtype)).float()

    def encode(self, texts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Token ids -> (length, width) in float16, where the length is at most `max_tokens`."""
        windows = [self._windows(ids) for ids in texts]
        encoded = iter(self._encode([window for own in windows for window in own]))
        return [self._joined([next(encoded) for _ in own]) for own in windows]

    def places(self, count: int) -> np.ndarray:
        """The row of `encode`'s output that each of a text's `count` tokens goes into.

        The end of a long text often holds its verdict, so those tokens keep half of the rows. The
        earlier ones are averaged in runs.
        """
        half = self.max_tokens // 2
        if count <= self.max_tokens:
            return np.arange(count)
        return np.r_[np.arange(count - half) * half // (count - half), half : 2 * half]

    def _windows(self, ids: np.ndarray) -> list[np.ndarray]:
        """They are counted from the end, so that the last words have their whole context."""
        if len(ids) <= self.max_tokens or not self.windows:
            return [ids]
        words, room = ids[1:-1], self.max_tokens - 2
        pieces = np.split(words, range(len(words) % room or room, len(words), room))
        return [np.r_[ids[0], piece, ids[-1]] for piece in pieces]

    def _joined(self, windows: list[np.ndarray]) -> np.ndarray:
        if len(windows) == 1:
            return windows[0]
        tokens = np.vstack([windows[0][:1], *(own[1:-1] for own in windows), windows[-1][-1:]])
        _, starts, counts = np.unique(
            self.places(len(tokens)), return_index=True, return_counts=True
        )
        sums = np.add.reduceat(tokens, starts, dtype=np.float32)
        return (sums / counts[:, None]).astype(np.float16)

    def _prepare(self, model: Any, tuned: Mapping[str, Tensor], device: torch.device) -> None:
        if "bridge.weight" in tuned:
            model.bridge = nn.Linear(*tuned["bridge.weight"].T.shape).requires_grad_(False)
        super()._prepare(model, tuned, device)

    def _encode(self, texts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """A text's padding follows from its own length, so no batch changes how it is rounded."""
        lengths = np.array([len(ids) + -len(ids) % 4 for ids in texts])
        parts, batches = [], []
        for length in sorted(set(lengths), reverse=True):
            numbers = np.flatnonzero(lengths == length)
            count = 1 + len(numbers) * length // BATCH_TOKENS.get(self.device.type, 2**14)
            for part in np.array_split(numbers, min(count, len(numbers))):
                batches.append(pad([texts[number] for number in part], length))
                parts += list(part)
        tokens = dict(zip(parts, self._run(batches), strict=True))
        return [tokens[n][: len(ids)] for n, ids in enumerate(texts)]
