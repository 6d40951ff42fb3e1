"""What a table's labels ask to be learned: its task, and its classes or tags."""

import logging
from collections import Counter
from collections.abc import Collection

import numpy as np
from affect_cues import InputError

from cogsent_models.labels import number_in, tags_in
from cogsent_models.posts import LabelledPosts
from cogsent_models.results.tasks import SCORE, Classes, Score, Tags, Task

MAX_CLASSES = 100
LONGEST_SCALE = 11
"""A rating from 0 to 10 has as many steps."""

log = logging.getLogger(__name__)


def task_of(posts: LabelledPosts, name: str | None) -> tuple[Task, tuple[str, ...]]:
    """With no name it is classes, unless the labels look like something else."""
    labels = Counter(filter(None, posts.labels))
    if name is None:
        _refuse_lookalikes(labels)
    if name in (None, "classes"):
        return Classes(), _in_order(labels, "classes", 2)
    if name == "tags":
        each = [tags_in(label) for label in labels]
        may_have_none = not all(each)
        tags = _in_order(dict.fromkeys(t for own in each for t in own), "tags", 2 - may_have_none)
        return Tags((0.5,) * len(tags), may_have_none), tags
    if name != "score":
        raise InputError(f"Unknown task {name!r}. Choose classes, tags or score.")
    scores = posts.scores()
    if len(scores) > 3 and scores[-1] and np.isclose(scores[-1], np.nansum(scores[:-1]), 1e-3):
        raise InputError(
            f"The label in row {posts.rows[-1]} is the sum of all the others. If that row is a "
            "total, delete it. If it is a post, move it up."
        )
    if len(distinct := np.unique(scores[np.isfinite(scores)]).tolist()) < 2:
        raise InputError("Training needs posts with different scores. Is --label-column right?")
    return Score(distinct[0], distinct[-1]), (SCORE,)


def _in_order(names: Collection[str], kind: str, fewest: int) -> tuple[str, ...]:
    """Numbers come in numeric order."""
    if not fewest <= len(names) <= MAX_CLASSES:
        some = ", ".join(repr(name[:30]) for name in list(names)[:5])
        raise InputError(
            f"Training needs 2 to {MAX_CLASSES} {kind}, and the labels have {len(names):,} "
            f"({some or 'all are blank'}). Is the right column named with --label-column?"
        )
    are_numbers = all(name.removeprefix("-").isdecimal() for name in names)
    return tuple(sorted(names, key=float) if are_numbers else sorted(names))


def _refuse_lookalikes(labels: Counter[str]) -> None:
    """Whole numbers in a row may as well be the numbers of classes, so those only get a hint."""
    numbers = {label: own for label in labels if (own := number_in(label)) is not None}
    nearly_all = sum(labels[label] for label in numbers) >= 0.9 * labels.total() > 0
    values, choices = sorted({*numbers.values()}), []
    decimals = [label for label, own in numbers.items() if own % 1]
    scattered = len(values) > LONGEST_SCALE and values[-1] - values[0] >= 1.5 * len(values)
    if nearly_all and (decimals or scattered):
        example = (decimals or [*numbers])[0]
        choices.append(f"--task score if labels such as {example!r} are ratings or other numbers")
    parts = {label: tags_in(label) for label in labels}
    seen = Counter(tag for own in parts.values() for tag in own)
    joined = [n for n, own in parts.items() if len(own) > 1 and any(seen[t] > 1 for t in own)]
    if joined and len(seen) <= MAX_CLASSES:
        choices.append(f"--task tags if labels such as {joined[0][:60]!r} hold several tags")
    if choices:
        raise InputError(
            f"The labels do not look like classes. Add {', or '.join(choices)}. With --task "
            f"classes, each of the {len(labels):,} different labels is a class of its own."
        )
    if nearly_all and len(values) > 3:
        log.warning(
            f"Each of the {len(values)} numbers in the labels becomes a class. If they are "
            "ratings, --task score learns their order too. --task classes hides this note."
        )
