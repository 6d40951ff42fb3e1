"""The text encoder: any transformers encoder, giving a vector per token."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from cogsent_models.arrays import batches_alike, in_order, pad
from cogsent_models.encoders.base import Encoder
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.converted import TOKENIZER
from cogsent_models.encoders.tower import Tower
from cogsent_models.encoders.windows import TextWindows

BATCHES = {"cpu": (4, 256)}
"""Lengths are padded to a multiple of the first, and a batch has as many tokens as the second. On
a CPU, a larger one leaves the core's cache."""


class TextEncoder(TextWindows, Encoder):
    """Tuned weights may hold a `bridge`, a linear layer into the space of another encoder.

    Args:
        mix_layers: Whether a token is the mean over the upper two thirds of the layers.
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
        super().__init__(checkpoint, max_tokens, mix_layers, windows, prompted)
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

    @property
    def splitter(self) -> Tokenizer:
        return self.converted.splitter if self.converted else self.tokenizer.backend_tokenizer

    def tokenize(
        self, texts: Sequence[str], prompts: Sequence[str] | None = None
    ) -> tuple[list[np.ndarray], list[bool]]:
        masked = [own.replace("[MASK]", self.tokenizer.mask_token) for own in prompts or ()]
        return super().tokenize(texts, masked)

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

    def encode_windows(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """On a CPU a text's padding follows from its length, so no batch changes its rounding."""
        if self.converted:
            return self.converted.encode(windows)
        step, room = BATCHES.get(self.device.type, (32, 2**14))
        lengths = [len(ids) + -len(ids) % step for ids in windows]
        batches = batches_alike(lengths, room)
        outputs = self._run([pad([windows[n] for n in own], lengths[own[0]]) for own in batches])
        pairs = zip(in_order(batches, outputs), windows, strict=True)
        return [tokens[: len(ids)] for tokens, ids in pairs]

    def tune(self, start: Mapping[str, Tensor]) -> None:
        """Gradients pass through one window only."""
        super().tune(start)
        self.windows = False

    def _example(self) -> tuple[Tensor, Sequence[str]]:
        return torch.ones(2, 4, dtype=torch.long), ("texts", "length")

    def _write_files(self, folder: Path) -> None:
        super()._write_files(folder)
        self.splitter.save(str(folder / TOKENIZER), pretty=False)

    def _fold(self, model: Any, tuned: Mapping[str, Tensor]) -> None:
        if "bridge.weight" in tuned:
            model.bridge = nn.Linear(*tuned["bridge.weight"].T.shape).requires_grad_(False)
        super()._fold(model, tuned)
