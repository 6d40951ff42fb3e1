"""Score a post again with another cell in one stream."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit

from cogsent_models.model.in_torch import TorchPredictor
from cogsent_models.results.tasks import Score
from cogsent_models.streams.featurizer import Post
from cogsent_models.streams.stream import POST, STREAMS

EDGE = 1e-6
"""Nearer to 1, a probability in float32 is mostly rounding."""


@dataclass(frozen=True)
class Trials:
    model: TorchPredictor
    post: Post
    number: int
    probability: float

    def replaced(self, stream: str, cells: Iterable[Any]) -> np.ndarray:
        """The probability of the class `number` with each cell in place of the post's own."""
        return self._with(self.post, stream, cells)

    def alone(self, stream: str, cells: Iterable[Any]) -> np.ndarray:
        """Its probability for a post that has only each cell."""
        blank = {name: STREAMS[name].missing() for name in self.model.config.network.shapes}
        return self._with(blank, stream, cells)

    def stretched(self, outputs: Any) -> np.ndarray:
        """As log-odds, or a score as it is."""
        return (
            outputs
            if isinstance(self.model.task, Score)
            else logit(np.clip(outputs, EDGE, 1 - EDGE))
        )

    def _with(self, post: Post, stream: str, cells: Iterable[Any]) -> np.ndarray:
        variants = self.model.featurizer.without_cache().read(stream, cells)
        left = self.model.shares([{**post, stream: own} for own in variants])[POST][:, self.number]
        # A post that was a single word has no answer without it.
        return np.nan_to_num(left, nan=self.model.unknown[self.number])
