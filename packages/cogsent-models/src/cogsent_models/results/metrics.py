"""How good predictions are. Every figure of classes and tags is a share, from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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
    # Imported late, as they take half a second and prediction does not need them.
    from scipy.stats import binomtest
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    predicted, numbers = probabilities.argmax(1), np.arange(len(classes))
    right = predicted == truth
    precision, recall, f1, support = precision_recall_fscore_support(
        truth, predicted, labels=numbers, zero_division=0
    )
    confidence = probabilities.max(1)
    bins = calibration_bins(confidence)
    interval = binomtest(int(right.sum()), len(truth)).proportion_ci(method="wilson")
    return Metrics(
        posts=len(truth),
        accuracy=float(right.mean()),
        accuracy_interval=(float(interval.low), float(interval.high)),
        weighted_f1=float(np.average(f1, weights=support)),
        macro_f1=float(f1[np.union1d(truth, predicted)].mean()),
        macro_recall=float(recall[support > 0].mean()),
        calibration_error=float(np.abs(np.bincount(bins, confidence - right)).sum() / len(truth)),
        majority_accuracy=float(support.max() / len(truth)),
        per_class=_per_class(classes, precision, recall, f1, support),
        confusion=confusion_matrix(truth, predicted, labels=numbers).tolist(),
    )


def measure_tags(truth: np.ndarray, given: np.ndarray, tags: Sequence[str]) -> TagMetrics:
    """Both are (posts, tags), with 1 for a post's tags."""
    hits, true, said = (truth * given).sum(0), truth.sum(0), given.sum(0)
    f1 = 2 * hits / (true + said).clip(min=1)
    return TagMetrics(
        posts=len(truth),
        macro_f1=float(f1.sum() / max(np.count_nonzero(true + said), 1)),
        micro_f1=float(2 * hits.sum() / max((true + said).sum(), 1)),
        exact_match=float((truth == given).all(1).mean()),
        per_class=_per_class(tags, hits / said.clip(min=1), hits / true.clip(min=1), f1, true),
    )


def measure_scores(
    truth: np.ndarray, given: np.ndarray, low: np.ndarray, high: np.ndarray
) -> ScoreMetrics:
    from scipy.stats import pearsonr, spearmanr

    vary = np.ptp(truth) > 0 and np.ptp(given) > 0
    return ScoreMetrics(
        posts=len(truth),
        mae=float(np.abs(given - truth).mean()),
        median_mae=float(np.abs(np.median(truth) - truth).mean()),
        rmse=float(np.sqrt(np.square(given - truth).mean())),
        pearson=float(pearsonr(truth, given).statistic) if vary else 0.0,
        spearman=float(spearmanr(truth, given).statistic) if vary else 0.0,
        coverage=float(((low <= truth) & (truth <= high)).mean()),
    )


def _per_class(names: Sequence[str], *columns: np.ndarray) -> dict[str, ClassMetrics]:
    rows = zip(names, *(own.tolist() for own in columns), strict=True)
    return {name: ClassMetrics(p, r, f1, int(posts)) for name, p, r, f1, posts in rows}
