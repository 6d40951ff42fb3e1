"""The text encoder: any transformers encoder, giving a vector per token."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cogsent_models.arrays import pad
from cogsent_models.encoders.base import Encoder
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.tower import Tower

CHARACTERS_PER_TOKEN = 64
"""No more of a text than this many characters per token reaches the tokenizer."""
BATCH_TOKENS = {"cpu": 256}
"""On a CPU, a larger batch leaves the core's cache. Other devices take 16,384 tokens."""


class TextEncoder(Encoder):
    """With `mix_layers` a token is the mean over the upper two thirds of the layers."""

    tower = Tower("text", "text_config", "input_ids")

    def __init__(self, checkpoint: Checkpoint, max_tokens: int, mix_layers: bool) -> None:
        super().__init__(checkpoint)
        self.max_tokens, self.mix_layers = max_tokens, mix_layers

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        words = self.model.config.vocab_size
        try:
            tokenizer = AutoTokenizer.from_pretrained(self.checkpoint.folder())
        except (OSError, ValueError) as error:
            raise self.checkpoint.unusable("text", error) from error
        # Without its files, transformers makes up a tokenizer that knows no words.
        if len(tokenizer) < words / 2:
            raise self.checkpoint.unusable("text", "the tokenizer's files are missing")
        return tokenizer

    def tokenize(self, texts: Sequence[str]) -> tuple[list[np.ndarray], list[bool]]:
        """Each text's token ids, and whether it was cut at `max_tokens`."""
        limit = self.max_tokens * CHARACTERS_PER_TOKEN
        encoded = self.tokenizer(
            [text[:limit] for text in texts], truncation=True, max_length=self.max_tokens
        ).encodings
        cut = [bool(e.overflowing) or len(t) > limit for e, t in zip(encoded, texts, strict=True)]
        return [np.array(e.ids) for e in encoded], cut

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(B, L) token ids and (B, L) with True for real tokens -> (B, L, width)."""
        ids = ids.masked_fill(~mask, getattr(self.model.config, "pad_token_id", 0) or 0)
        mix = self.mix_layers
        with self.autocast():
            output = self.model(input_ids=ids, attention_mask=mask.long(), output_hidden_states=mix)
        if not mix:
            return output.last_hidden_state.float()
        layers = output.hidden_states[1:]  # the first is the embeddings
        return torch.stack(layers[len(layers) // 3 :]).float().mean(0)

    def encode(self, texts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Token ids -> (length, width) in float16.

        A text's padding follows from its own length, so no batch changes how it is rounded.
        """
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
