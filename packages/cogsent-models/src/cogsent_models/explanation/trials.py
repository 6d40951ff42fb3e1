"""Score a post again with another cell in one stream."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import torch

from cogsent_models.model.predictor import Predictor
from cogsent_models.streams.featurizer import Post
from cogsent_models.streams.stream import POST


@dataclass(frozen=True)
class Trials:
    model: Predictor
    post: Post
    number: int
    probability: float

    @torch.no_grad()
    def falls(self, stream: str, cells: Iterable[Any]) -> list[float]:
        """How far the class `number` falls from `probability` with each cell. None is cached."""
        variants = self.model.featurizer.without_cache().read(stream, cells)
        batch = self.model.batch([{**self.post, stream: own} for own in variants])
        left = self.model.network(batch)[POST][:, self.number]
        # A post that was a single word has no answer without it, so all classes are as likely.
        left = left.where(batch.present.any(1), 1 / len(self.model.classes))
        return [round(self.probability - value, 6) for value in left.tolist()]
