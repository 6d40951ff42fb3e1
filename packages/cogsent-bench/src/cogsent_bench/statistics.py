"""How sure a figure is: over seeds, and over the test posts that chance might have drawn."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

FIGURES = ("accuracy", "weighted_f1", "macro_f1")
RESAMPLES = 2000
CHUNK = 100


@dataclass(frozen=True)
class Difference:
    """One figure of one model less that of another, on the same seeds and posts."""

    mean: float
    interval: tuple[float, float]
    """The paired bootstrap's 95% interval over posts."""
    seeds: int
    t: float | None
    p: float | None
    """Of the two-sided paired t-test over seeds. None unless their differences vary."""


@dataclass(frozen=True)
class Scores:
    """The `FIGURES` of one model. Subtract two that were scored on the same posts to pair them.

    Attributes:
        by_seed: (figures,) for each seed.
        resampled: (RESAMPLES, figures) for each seed.
    """

    by_seed: dict[int, np.ndarray]
    resampled: dict[int, np.ndarray]

    @classmethod
    def of(cls, truth: np.ndarray, predicted: dict[int, np.ndarray], draw: int = 0) -> Self:
        """Score each seed's class numbers. An equal `draw` resamples equal posts."""
        classes = 1 + int(np.max([truth, *predicted.values()]))
        cells = {seed: truth * classes + own for seed, own in predicted.items()}
        random = np.random.default_rng(draw)
        parts: dict[int, list[np.ndarray]] = {seed: [] for seed in cells}
        for _ in range(RESAMPLES // CHUNK):
            posts = random.integers(len(truth), size=(CHUNK, len(truth)))
            for seed, own in cells.items():
                parts[seed].append(_figures(own[posts], classes))
        return cls(
            {seed: _figures(own[None], classes)[0] for seed, own in cells.items()},
            {seed: np.concatenate(own) for seed, own in parts.items()},
        )

    def __sub__(self, other: "Scores") -> "Scores":
        seeds = [seed for seed in self.by_seed if seed in other.by_seed]
        return Scores(
            {seed: self.by_seed[seed] - other.by_seed[seed] for seed in seeds},
            {seed: self.resampled[seed] - other.resampled[seed] for seed in seeds},
        )

    def values(self, figure: str) -> np.ndarray:
        """One per seed."""
        return np.array([own[FIGURES.index(figure)] for own in self.by_seed.values()])

    def interval(self, figure: str) -> tuple[float, float]:
        """The percentile bootstrap's 95% interval for the mean over seeds."""
        means = np.mean(list(self.resampled.values()), axis=0)[:, FIGURES.index(figure)]
        low, high = np.percentile(means, [2.5, 97.5])
        return float(low), float(high)

    def test(self, figure: str) -> Difference:
        """Test these differences against zero."""
        values, t, p = self.values(figure), None, None
        if np.ptp(values) > 1e-9:
            t, p = map(float, stats.ttest_1samp(values, 0))
        return Difference(float(values.mean()), self.interval(figure), len(values), t, p)


def _figures(cells: np.ndarray, classes: int) -> np.ndarray:
    """(samples, posts) cells of the confusion matrix -> (samples, figures)."""
    samples, posts = cells.shape
    apart = cells + classes**2 * np.arange(samples)[:, None]
    counts = np.bincount(apart.ravel(), minlength=samples * classes**2)
    confusion = counts.reshape(samples, classes, classes)
    right, true = confusion.diagonal(axis1=1, axis2=2), confusion.sum(2)
    met = true + confusion.sum(1)
    f1 = 2 * right / np.maximum(met, 1)
    return np.stack(
        [right.sum(1) / posts, (f1 * true).sum(1) / posts, f1.sum(1) / (met > 0).sum(1)], 1
    )
