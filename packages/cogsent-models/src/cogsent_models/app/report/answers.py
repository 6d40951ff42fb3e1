"""A model's answers as a report shows them. A score is cut into bands, which act as classes."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from cogsent_models.app.library import AnyModel
from cogsent_models.app.report.facets import Facet
from cogsent_models.app.views.colours import BLUE, GREY, ORANGE, class_colours
from cogsent_models.results.conflict import polarity
from cogsent_models.results.tasks import Score, Tags

BANDS = (ORANGE, "#e69f00", GREY, "#56b4e9", BLUE)
UNHAPPY = ("anger", "disgust", "fear", "sadness")


class Kind(NamedTuple):
    """Some of the answers, whose share a report follows."""

    words: str
    """They complete "These posts are ..."."""
    values: list[int]
    colour: str


@dataclass(frozen=True)
class Answers:
    facet: Facet
    colours: list[str]
    scored: np.ndarray
    each: list[Kind]
    """A kind for each value."""
    poles: list[Kind]
    """The unhappy posts and then any happy ones. It is empty if no class is negative."""

    @classmethod
    def of(cls, results: pd.DataFrame, model: AnyModel) -> "Answers":
        task, classes = model.task, model.classes
        outputs = results[task.output_columns(classes)].to_numpy(float)
        scored = np.isfinite(outputs).all(1)
        if isinstance(task, Score):
            return _of_scores(outputs[:, 0], scored, task)
        marks = csr_array(task.answers(np.nan_to_num(outputs)) * scored[:, None])
        colours = list(class_colours(classes).values())
        each = [Kind(_words(name, task), [n], colours[n]) for n, name in enumerate(classes)]
        poles = _poles(classes, each) if not isinstance(task, Tags) else []
        return cls(Facet("Answer", classes, marks), colours, scored, each, poles)

    @property
    def commonest(self) -> list[Kind]:
        counts = self.facet.count(self.scored)
        return [self.each[n] for n in np.argsort(-counts, kind="stable") if counts[n]]


def _words(name: str, task: object) -> str:
    if isinstance(task, Tags):
        return f"tagged “{name}”"
    return name if name in ("negative", "neutral", "positive") else f"“{name}”"


def _poles(classes: list[str], each: list[Kind]) -> list[Kind]:
    if {*UNHAPPY, "joy"} <= {*classes}:
        unhappy = Kind("angry, disgusted, afraid or sad", [*map(classes.index, UNHAPPY)], ORANGE)
        return [unhappy, each[classes.index("joy")]._replace(words="joyful")]
    negative, positive = (
        [n for n, own in enumerate(classes) if polarity(own) == s] for s in (-1, 1)
    )
    poles = Kind("negative", negative, ORANGE), Kind("positive", positive, BLUE)
    return [own for own in poles if negative and own.values]


def _of_scores(scores: np.ndarray, scored: np.ndarray, score: Score) -> Answers:
    edges = np.linspace(score.lowest, score.highest, len(BANDS) + 1)
    written = list(map(score.written, edges))
    codes = np.where(scored, np.digitize(scores, edges[1:-1]), -1)
    facet = Facet.of_codes("Score", map(" to ".join, pairwise(written)), codes)
    each = [Kind(f"scored {name}", [n], BANDS[n]) for n, name in enumerate(facet.values)]
    low = Kind(f"scored under {written[2]}", [0, 1], ORANGE)
    high = Kind(f"scored {written[3]} or more", [3, 4], BLUE)
    return Answers(facet, list(BANDS), scored, each, [low, high])
