"""How good predictions are. Every figure of classes and tags is a share, from 0 to 1.

They need only NumPy and pandas, as the small install for exported models has no scikit-learn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

CALIBRATION_BINS = 10


@dataclass(frozen=True)
class ClassMetrics:
    precision: float
    recall: float
    f1: float
    posts: int


@dataclass(frozen=True)
class Metrics:
    posts: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    """Wilson's 95% interval."""
    weighted_f1: float
    macro_f1: float
    macro_recall: float
    calibration_error: float
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    majority_accuracy: float
    """The accuracy of always answering with these posts' most common class."""
    per_class: dict[str, ClassMetrics]
    confusion: list[list[int]]
    """Rows are true classes and columns predicted ones, in the order of `per_class`."""


@dataclass(frozen=True)
class TagMetrics:
    posts: int
    macro_f1: float
    """The mean over the tags that occur in the truth or the predictions."""
    micro_f1: float
    exact_match: float
    """The share of posts that get all their tags and no other."""
    per_class: dict[str, ClassMetrics]


@dataclass(frozen=True)
class ScoreMetrics:
    posts: int
    mae: float
    """The mean absolute error, in the labels' own unit."""
    median_mae: float
    """That of always answering with these posts' median."""
    rmse: float
    pearson: float
    spearman: float
    """Both correlations are 0 if the labels or the answers do not vary."""
    coverage: float
    """The share of labels that lie within their post's interval."""


AnyMetrics = Metrics | TagMetrics | ScoreMetrics


def calibration_bins(confidence: np.ndarray) -> np.ndarray:
    return np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)


def measure(truth: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]) -> Metrics:
    """Score (posts, classes) probabilities against the true class numbers.

    Macro-F1 is over the classes that occur in the truth or the predictions, and macro recall
    over those in the truth.
    """
    predicted, size = probabilities.argmax(1), len(classes)
    right = predicted == truth
    confusion = np.bincount(truth * size + predicted, minlength=size**2).reshape(size, size)
    support = confusion.sum(1)
    precision, recall, f1 = _rates(confusion.diagonal(), support, confusion.sum(0))
    confidence = probabilities.max(1)
    bins = calibration_bins(confidence)
    return Metrics(
        posts=len(truth),
        accuracy=float(right.mean()),
        accuracy_interval=_wilson(int(right.sum()), len(truth)),
        weighted_f1=float(np.average(f1, weights=support)),
        macro_f1=float(f1[np.union1d(truth, predicted)].mean()),
        macro_recall=float(recall[support > 0].mean()),
        calibration_error=float(np.abs(np.bincount(bins, confidence - right)).sum() / len(truth)),
        majority_accuracy=float(support.max() / len(truth)),
        per_class=_per_class(classes, precision, recall, f1, support),
        confusion=confusion.tolist(),
    )


def measure_tags(truth: np.ndarray, given: np.ndarray, tags: Sequence[str]) -> TagMetrics:
    """Both are (posts, tags), with 1 for a post's tags."""
    hits, true, said = (truth * given).sum(0), truth.sum(0), given.sum(0)
    precision, recall, f1 = _rates(hits, true, said)
    return TagMetrics(
        posts=len(truth),
        macro_f1=float(f1.sum() / max(np.count_nonzero(true + said), 1)),
        micro_f1=float(2 * hits.sum() / max((true + said).sum(), 1)),
        exact_match=float((truth == given).all(1).mean()),
        per_class=_per_class(tags, precision, recall, f1, true),
    )


def measure_scores(
    truth: np.ndarray, given: np.ndarray, low: np.ndarray, high: np.ndarray
) -> ScoreMetrics:
    both = pd.DataFrame({"truth": truth, "given": given})
    vary = np.ptp(truth) > 0 and np.ptp(given) > 0
    return ScoreMetrics(
        posts=len(truth),
        mae=float(np.abs(given - truth).mean()),
        median_mae=float(np.abs(np.median(truth) - truth).mean()),
        rmse=float(np.sqrt(np.square(given - truth).mean())),
        pearson=float(both.corr().to_numpy()[0, 1]) if vary else 0.0,
        spearman=float(both.corr("spearman").to_numpy()[0, 1]) if vary else 0.0,
        coverage=float(((low <= truth) & (truth <= high)).mean()),
    )


def _rates(hits: np.ndarray, true: np.ndarray, said: np.ndarray) -> tuple[np.ndarray, ...]:
    """Precision, recall and F1, which are 0 where nothing counts."""
    return hits / said.clip(min=1), hits / true.clip(min=1), 2 * hits / (true + said).clip(min=1)


def _wilson(hits: int, posts: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    z = NormalDist().inv_cdf(0.975)
    middle = (hits + z**2 / 2) / (posts + z**2)
    half = z * (hits * (posts - hits) / posts + z**2 / 4) ** 0.5 / (posts + z**2)
    return middle - half if hits else 0.0, middle + half if hits < posts else 1.0


def _per_class(names: Sequence[str], *columns: np.ndarray) -> dict[str, ClassMetrics]:
    rows = zip(names, *(own.tolist() for own in columns), strict=True)
    return {name: ClassMetrics(p, r, f1, int(posts)) for name, p, r, f1, posts in rows}
