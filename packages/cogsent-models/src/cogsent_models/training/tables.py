"""The labelled tables of one training run, as one list of posts with one list of classes."""

from collections.abc import Mapping
from functools import reduce
from operator import add

import numpy as np
from affect_cues import InputError

from cogsent_models.labels import SENTIMENTS, numbers_among
from cogsent_models.networks.head import Shapes, spans_of
from cogsent_models.posts import LabelledPosts, check_posts
from cogsent_models.results.tasks import Classes, Score
from cogsent_models.streams.stream import POST
from cogsent_models.training.choosing import task_of

Given = LabelledPosts | Mapping[str, LabelledPosts]


class Tables:
    """Takes one table, or several by name. Then each has its own validation posts, or none has."""

    def __init__(self, posts: Given, valid: Given | None = None, task: str | None = None) -> None:
        named, held = _named("posts", posts), {} if valid is None else _named("valid", valid)
        self.several = len(named) > 1
        if not self.several and len(held) <= 1:
            named, held = (
                dict(zip([Shapes.table], own.values(), strict=False)) for own in (named, held)
            )
        if held and held.keys() != named.keys():
            raise InputError(
                f"Give validation posts for each table ({', '.join(named)}), or for none."
            )
        tasks = {name: task_of(own, task) for name, own in named.items()}
        self.task = next(iter(tasks.values()))[0]
        self.classes = {name: classes for name, (_, classes) in tasks.items()}
        self.parts = [(name, "posts", own) for name, own in named.items()]
        self.parts += [(name, "validation posts", own) for name, own in held.items()]
        self.posts = reduce(add, named.values())
        self.valid = reduce(add, held.values(), LabelledPosts(labels=[]))
        self.truth: np.ndarray | None = None
        """Of tags or a score, for each training post and then each validation post."""
        if not isinstance(self.task, Classes) and not self.several:
            self.truth = self.task.truth(self.posts + self.valid, *self.classes.values())

    def are_sentiments(self) -> bool:
        first = next(iter(self.classes.values()))
        return (
            self.task == Classes() and not self.several and bool(numbers_among(first, SENTIMENTS))
        )

    def names(self) -> list[str]:
        """The table of each training post, and then of each validation post."""
        return [name for name, _, posts in self.parts for _ in posts.rows]

    def class_numbers(self, stream: str) -> np.ndarray:
        """In that order too, with -1 for none. A table's classes follow those of the last.

        With tags or a score, these are only the strata of the split.
        """
        if self.truth is not None:
            return self._strata(self.truth, stream)
        spans, parts = spans_of(self.classes), []
        for name, part, posts in self.parts:
            numbers = posts.class_numbers(
                self.classes[name], stream, part + f" of {name}" * self.several
            )
            parts.append(np.where(numbers < 0, -1, numbers + spans[name].start))
        return np.hstack(parts)

    def _strata(self, truth: np.ndarray, stream: str) -> np.ndarray:
        """Each post's rarest tag, or which fifth of the scores it is in."""
        if stream != POST:
            if any(getattr(self.posts, f"{stream}_labels", ())):
                raise InputError(f"--{stream}-label-column is only for --task classes.")
            return np.full(len(truth), -1)
        if isinstance(self.task, Score):
            strata = np.digitize(truth[:, 0], np.nanquantile(truth, [0.2, 0.4, 0.6, 0.8]))
        else:
            strata = (truth / np.nansum(truth, 0).clip(min=1)).argmax(1) + truth.any(1)
        return np.where(np.isnan(truth[:, 0]), -1, strata)


def _named(argument: str, given: Given) -> dict[str, LabelledPosts]:
    named = dict(given) if isinstance(given, Mapping) and given else {Shapes.table: given}
    for own in named.values():
        check_posts(**{argument: own})
    return {" ".join(str(name).split()): own for name, own in named.items()}  # type: ignore[misc]
