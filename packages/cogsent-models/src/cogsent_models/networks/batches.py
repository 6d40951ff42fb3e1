"""Many posts as tensors, and their scores, both by name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cogsent_models.arrays import pad
from cogsent_models.streams.stream import Reading

Scores = dict[str, Tensor]
"""(B, classes) for "post", and perhaps for each stream alone, by its name."""


class Modality(NamedTuple):
    """One stream of a batch."""

    cues: Tensor
    tokens: Tensor
    mask: Tensor
    """(B, L), True for real tokens."""

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> "Modality":
        arrays = np.stack([own.cues for own in readings]), *pad([own.tokens for own in readings])
        return cls(*map(torch.from_numpy, arrays))

    @property
    def present(self) -> Tensor:
        """(B,): whether each post has this stream."""
        return self.mask.any(1)


class Batch(dict[str, Modality]):
    """Each stream's cues, tokens and mask, as `batch["text"]` or as `batch.text`."""

    @classmethod
    def of(cls, posts: Sequence[Mapping[str, Reading]]) -> "Batch":
        return cls({name: Modality.of([post[name] for post in posts]) for name in posts[0]})

    def __getattr__(self, name: str) -> Modality:
        if name not in self:
            raise AttributeError(f"The batch has no stream {name!r}, only {', '.join(self)}.")
        return self[name]

    @property
    def present(self) -> Tensor:
        """(B, streams): whether each post has each stream, in the order of the batch."""
        return torch.stack([own.present for own in self.values()], dim=1)

    def to(self, device: torch.device) -> "Batch":
        return Batch({name: Modality(*(t.to(device) for t in own)) for name, own in self.items()})


def joined_scores(parts: Iterable[Scores]) -> Scores:
    """The rows of all parts, in float32 on the CPU."""
    listed = list(parts)
    return {name: torch.cat([part[name].float().cpu() for part in listed]) for name in listed[0]}
