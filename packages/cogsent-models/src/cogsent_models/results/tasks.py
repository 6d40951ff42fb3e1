"""What a model gives for a post: one of its classes, any number of tags, or a score.

A network's outputs are (posts, classes), with NaN for a post that has nothing to read. They are
probabilities, or for a score one column that holds it. The truth has that shape too, with 1 for a
post's class or tags, and NaN for a post with no label.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from cogsent_models.labels import NO_TAG
from cogsent_models.posts import LabelledPosts
from cogsent_models.results import metrics

Columns = dict[str, Any]
SCORE = "score"
"""The name of a score's one output."""
LOW, HIGH = "prediction_low", "prediction_high"
COVERED = 0.8
"""The share of validation posts whose label lies between those two."""
LEAST_THRESHOLD, RARE_F1, DOUBT = 0.1, 0.25, 20
"""A few posts flatter a tag, so its F1 is drawn towards RARE_F1, as by DOUBT more of them."""


def probability_columns(classes: Sequence[str]) -> list[str]:
    return [f"p_{name}" for name in classes]


def _probabilities(outputs: np.ndarray, classes: Sequence[str]) -> Columns:
    return dict(zip(probability_columns(classes), outputs.round(6).T, strict=True))


@dataclass(frozen=True)
class Classes:
    name: Literal["classes"] = "classes"

    def truth(self, posts: LabelledPosts, classes: Sequence[str]) -> np.ndarray:
        rows = np.vstack([np.eye(len(classes)), np.full(len(classes), np.nan)], dtype="f4")
        return rows[posts.class_numbers(classes)]

    def answers(self, outputs: np.ndarray) -> np.ndarray:
        """In the form of the truth, for posts that have outputs."""
        return np.eye(outputs.shape[1], dtype=int)[outputs.argmax(1)]

    def output_columns(self, classes: Sequence[str]) -> list[str]:
        return probability_columns(classes)

    def columns(self, outputs: np.ndarray, classes: Sequence[str]) -> Columns:
        """Those that begin the results."""
        names = np.array([*classes, None], dtype=object)
        prediction = names[np.where(np.isnan(outputs[:, 0]), -1, outputs.argmax(1))]
        first = {"prediction": pd.array(prediction, "string")}
        return first | {"confidence": outputs.round(6).max(1)} | _probabilities(outputs, classes)

    def measure(self, truth: np.ndarray, outputs: np.ndarray, classes: Sequence[str]) -> Any:
        return metrics.measure(truth.argmax(1), outputs, classes)


@dataclass(frozen=True)
class Tags:
    thresholds: tuple[float, ...]
    """A post gets each tag whose probability reaches this."""
    may_have_none: bool
    """Whether any training post had no tag. If none had, a post gets at least its likeliest."""
    name: Literal["tags"] = "tags"

    def truth(self, posts: LabelledPosts, classes: Sequence[str]) -> np.ndarray:
        return posts.tag_marks(classes)

    def answers(self, outputs: np.ndarray) -> np.ndarray:
        given = outputs >= self.thresholds
        lacking = ~given.any(1) & (not self.may_have_none)
        given[lacking, outputs[lacking].argmax(1)] = True
        return given.astype(int)

    def output_columns(self, classes: Sequence[str]) -> list[str]:
        return probability_columns(classes)

    def columns(self, outputs: np.ndarray, classes: Sequence[str]) -> Columns:
        rows = zip(self.answers(outputs.round(6)), np.argsort(-outputs, 1), strict=True)
        joined = [";".join(classes[n] for n in order if own[n]) or NO_TAG for own, order in rows]
        prediction = pd.array(joined, "string")
        prediction[np.isnan(outputs[:, 0])] = pd.NA
        return {"prediction": prediction} | _probabilities(outputs, classes)

    def measure(self, truth: np.ndarray, outputs: np.ndarray, classes: Sequence[str]) -> Any:
        return metrics.measure_tags(truth, self.answers(outputs.round(6)), classes)

    def fitted(self, truth: np.ndarray, outputs: np.ndarray) -> Self:
        """For sound probabilities, the threshold with the best F1 is half of that F1 (Lipton et
        al., 2014). Few posts tell that F1 far better than they tell the threshold itself."""
        hits = np.take_along_axis(truth, np.argsort(-outputs, 0), 0).cumsum(0)
        counts = hits[-1] + np.arange(1, len(truth) + 1)[:, None]
        best = ((2 * hits + DOUBT * RARE_F1) / (counts + DOUBT)).max(0)
        thresholds = (best / 2).clip(min=LEAST_THRESHOLD)
        return replace(self, thresholds=tuple(thresholds.round(3).tolist()))


@dataclass(frozen=True)
class Score:
    lowest: float
    highest: float
    """Of the training labels. No answer lies outside them."""
    errors: tuple[float, float] = (0, 0)
    """Added to an answer, they give its interval."""
    name: Literal["score"] = "score"

    @property
    def span(self) -> float:
        return self.highest - self.lowest

    @property
    def digits(self) -> int:
        """The decimals that a person needs."""
        return max(2 - math.floor(math.log10(self.span)), 0)

    def written(self, score: float, sign: str = "") -> str:
        return f"{score:{sign}z,.{self.digits}f}".replace("-", "−")

    def truth(self, posts: LabelledPosts, classes: Sequence[str]) -> np.ndarray:
        return posts.scores()[:, None]

    def answers(self, outputs: np.ndarray) -> np.ndarray:
        return outputs

    def output_columns(self, classes: Sequence[str]) -> list[str]:
        return ["prediction"]

    def columns(self, outputs: np.ndarray, classes: Sequence[str]) -> Columns:
        three = (outputs + np.array([0, *self.errors])).clip(self.lowest, self.highest)
        return dict(zip(("prediction", LOW, HIGH), three.round(self.digits + 1).T, strict=True))

    def measure(self, truth: np.ndarray, outputs: np.ndarray, classes: Sequence[str]) -> Any:
        return metrics.measure_scores(truth[:, 0], *self.columns(outputs, classes).values())

    def fitted(self, truth: np.ndarray, outputs: np.ndarray) -> Self:
        below, above = np.quantile(truth - outputs, [(1 - COVERED) / 2, (1 + COVERED) / 2]).tolist()
        return replace(self, errors=(min(below, 0), max(above, 0)))


Task = Classes | Tags | Score
