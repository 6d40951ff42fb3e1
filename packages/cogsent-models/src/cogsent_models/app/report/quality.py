"""How the answers compare with a table's own labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cogsent_models.app.library import AnyModel
from cogsent_models.results.metrics import CALIBRATION_BINS, AnyMetrics, calibration_bins
from cogsent_models.results.tasks import Classes


@dataclass(frozen=True)
class Quality:
    metrics: AnyMetrics
    calibration: list[dict[str, float]]
    """For each bin that has posts: its ends, posts, mean confidence and accuracy."""


def quality(truth: np.ndarray, results: pd.DataFrame, model: AnyModel) -> Quality | None:
    """None if no post has both a label and a prediction."""
    scored = np.isfinite(truth[:, 0]) & results["prediction"].notna().to_numpy()
    if not scored.any():
        return None
    shares = results[model.task.output_columns(model.classes)].to_numpy()[scored]
    metrics = model.task.measure(truth[scored], shares, model.classes)
    if not isinstance(model.task, Classes):
        return Quality(metrics, [])
    right = shares.argmax(1) == truth[scored].argmax(1)
    posts = pd.DataFrame({"confidence": shares.max(1), "accuracy": right})
    calibration = [
        {"low": n / CALIBRATION_BINS, "high": (n + 1) / CALIBRATION_BINS, "posts": len(own)}
        | own.mean().to_dict()
        for n, own in posts.groupby(calibration_bins(shares.max(1)))
    ]
    return Quality(metrics, calibration)
