"""The text encoder: any transformers encoder, giving a vector per token."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from transformers import AutoTokenizer

from cogsent_models.encoders.base import Encoder
from cogsent_models.encoders.checkpoint import Checkpoint

CHARACTERS_PER_TOKEN = 64
"""No more of a text than this many characters per token reaches the tokenizer."""


@dataclass(frozen=True)
class TextConfig:
    checkpoint: Checkpoint
    max_tokens: int = 128


class TextEncoder(Encoder):
    def __init__(self, config: TextConfig) -> None:
        super().__init__(config.checkpoint.load("text_config"), config.checkpoint.digest)
        self.config = config
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(config.checkpoint.folder())
        except (OSError, ValueError) as error:
            raise config.checkpoint.unusable("text", error) from error
        # Without its files, transformers makes up a tokenizer that knows no words.
        if len(self.tokenizer) < self.model.config.vocab_size / 2:
            raise config.checkpoint.unusable("text", "the tokenizer's files are missing")
        self.width: int = self.model.config.hidden_size

    def tokenize(self, texts: Sequence[str]) -> tuple[list[np.ndarray], list[bool]]:
        """Each text's token ids, and whether it was cut at `max_tokens`."""
        if not texts:
            return [], []
        limit = self.config.max_tokens * CHARACTERS_PER_TOKEN
        encoded = self.tokenizer(
            [text[:limit] for text in texts], truncation=True, max_length=self.config.max_tokens
        ).encodings
        cut = [bool(e.overflowing) or len(t) > limit for e, t in zip(encoded, texts, strict=True)]
        return [np.array(e.ids) for e in encoded], cut

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """(B, L) token ids and (B, L) with True for real tokens -> (B, L, width)."""
        ids = ids.masked_fill(~mask, self.tokenizer.pad_token_id or 0)
        with self.autocast():
            return self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state.float()

    @torch.inference_mode()
    def encode(self, texts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Token ids -> (length, width) in float16. Only texts of one length share a batch."""
        lengths = np.array([len(ids) for ids in texts])
        encoded: dict[int, np.ndarray] = {}
        for length in set(lengths):
            numbers = np.flatnonzero(lengths == length)
            for part in np.array_split(numbers, 1 + len(numbers) * length // 1024):
                ids = torch.from_numpy(np.stack([texts[n] for n in part])).to(self.device)
                tokens = self(ids, torch.ones_like(ids, dtype=torch.bool))
                encoded |= dict(zip(part, tokens.half().cpu().numpy(), strict=True))
        return [encoded[number] for number in range(len(texts))]
