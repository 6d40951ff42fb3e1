"""How good predictions are. Every figure is a share, from 0 to 1."""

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
        per_class={
            name: ClassMetrics(float(precision[n]), float(recall[n]), float(f1[n]), int(support[n]))
            for n, name in enumerate(classes)
        },
        confusion=confusion_matrix(truth, predicted, labels=numbers).tolist(),
    )
