"""A post as a network reads it, and many of them as tensors."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load, save
from torch import Tensor


class Side(NamedTuple):
    """The text or the picture of one post."""

    cues: np.ndarray
    tokens: np.ndarray
    """(length, width) from a frozen encoder. For an encoder in training, its input: (length,)
    token ids or (1, size, size, 3) pixels. A side that is missing has length 0."""
    status: str
    key: str
    """Equal for equal content, and empty for a side that is missing."""

    def to_bytes(self) -> bytes:
        words = np.frombuffer(json.dumps([self.status, self.key]).encode(), np.uint8)
        arrays = {"cues": self.cues, "tokens": self.tokens, "words": words}
        # safetensors writes an array's memory as it lies, whatever its strides.
        return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Side":
        arrays = load(data)
        return cls(arrays["cues"], arrays["tokens"], *json.loads(arrays["words"].tobytes()))


class Modality(NamedTuple):
    """The texts or the pictures of a batch."""

    cues: Tensor
    tokens: Tensor
    mask: Tensor
    """(B, L), True for real tokens."""


class Batch(NamedTuple):
    text: Modality
    image: Modality

    @property
    def present(self) -> Tensor:
        """(B, 2): whether each post has a text, and a picture."""
        return torch.stack([side.mask.any(1) for side in self], dim=1)

    @property
    def judged(self) -> Tensor:
        """(B, 3): whether there is anything to judge in the post, its text and its picture."""
        return torch.cat([self.present.any(1, keepdim=True), self.present], dim=1)


def collate(sides: Sequence[Side]) -> Modality:
    cues = torch.from_numpy(np.stack([side.cues for side in sides]))
    return Modality(cues, *pad([side.tokens for side in sides]))


def pad(sequences: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
    """Stack sequences with zeros after the shorter ones. The mask is True for real items."""
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    padded = np.zeros(mask.shape + sequences[0].shape[1:], sequences[0].dtype)
    padded[mask] = np.concatenate(sequences)
    return torch.from_numpy(padded), torch.from_numpy(mask)
