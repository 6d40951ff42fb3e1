"""Score a post again with another cell in one stream."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cogsent_models.model.predictor import Predictor
from cogsent_models.streams.featurizer import Post
from cogsent_models.streams.stream import POST, STREAMS


@dataclass(frozen=True)
class Trials:
    model: Predictor
    post: Post
    number: int
    probability: float

    def falls(self, stream: str, cells: Iterable[Any]) -> list[float]:
        """How far the class `number` falls from `probability` with each cell."""
        return [round(self.probability - left, 6) for left in self._with(self.post, stream, cells)]

    def alone(self, stream: str, cells: Iterable[Any]) -> list[float]:
        """The probability of that class for a post that has only each cell."""
        blank = {name: STREAMS[name].missing() for name in self.model.config.network.shapes}
        return self._with(blank, stream, cells)

    def _with(self, post: Post, stream: str, cells: Iterable[Any]) -> list[float]:
        variants = self.model.featurizer.without_cache().read(stream, cells)
        left = self.model.shares([{**post, stream: own} for own in variants])[POST][:, self.number]
        # A post that was a single word has no answer without it, so all classes are as likely.
        return np.nan_to_num(left, nan=1 / len(self.model.classes)).tolist()
