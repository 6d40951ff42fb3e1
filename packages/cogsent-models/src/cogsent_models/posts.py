"""Posts with labels, to train on or to evaluate with."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from affect_cues import InputError, label_key, read_posts

log = logging.getLogger(__name__)


def aligned(**columns: Iterable[Any] | None) -> list[list[Any]]:
    """The columns as lists of one length. One that is None becomes a list of None."""
    for name, column in columns.items():
        if column is not None and not _is_column(column):
            raise InputError(
                f"{name} takes one item per post, such as a list or one column of a table. For one "
                f"post, pass a list of one."
            )
    indexes = [column.index for column in columns.values() if isinstance(column, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError("The Series have different indexes. Align them, or pass lists.")
    given = {name: list(column) for name, column in columns.items() if column is not None}
    lengths = {name: len(column) for name, column in given.items()}
    if len(set(lengths.values())) > 1:
        counts = " and ".join(f"{length} {name}" for name, length in lengths.items())
        raise InputError(f"There are {counts}. Put None where a post lacks one.")
    size = max(lengths.values(), default=0)
    return [given.get(name, [None] * size) for name in columns]


def _is_column(column: object) -> bool:
    if isinstance(column, np.ndarray):
        return column.ndim in (1, 4)  # one picture has two or three axes, and a stack four
    return isinstance(column, Iterable) and not isinstance(
        column, str | bytes | Mapping | Set | pd.DataFrame
    )


def check_posts(**arguments: object) -> None:
    for name, posts in arguments.items():
        if not isinstance(posts, LabelledPosts):
            raise InputError(
                f"{name} takes LabelledPosts(texts, images, labels=labels) or "
                f"LabelledPosts.read(path), not a {type(posts).__name__}."
            )


class LabelledPosts:
    """Each argument has one item per post, and None or "" where a post lacks it.

    Args:
        images: Paths, bytes, Pillow images or RGB arrays.
        labels: Any class names. Case and spacing do not count, and 1.0 is 1.
        text_labels: The class of the text alone, where that is known.
        image_labels: The class of the picture alone, where that is known.
        rows: What messages and the saved split call each post. The default counts from 1.
    """

    def __init__(
        self,
        texts: Iterable[Any] | None = None,
        images: Iterable[Any] | None = None,
        *,
        labels: Iterable[Any],
        text_labels: Iterable[Any] | None = None,
        image_labels: Iterable[Any] | None = None,
        rows: Iterable[int] | None = None,
    ) -> None:
        self.texts, self.images, *classes, numbers = aligned(
            texts=texts,
            images=images,
            labels=labels,
            text_labels=text_labels,
            image_labels=image_labels,
            rows=rows,
        )
        self.labels, self.text_labels, self.image_labels = (
            [label_key(label) for label in column] for column in classes
        )
        self.rows = list(range(1, len(numbers) + 1)) if rows is None else numbers

    @classmethod
    def read(
        cls,
        path: str | PathLike[str],
        *,
        label_column: str = "label",
        text_label_column: str | None = None,
        image_label_column: str | None = None,
        **options: Any,
    ) -> "LabelledPosts":
        """Read a table. The other options are those of `affect_cues.read_posts`."""

        def labels_in(column: str | None, side: str) -> list[str] | None:
            if not column:
                return None
            try:
                parts = read_posts(path, label_column=column, **options)
            except InputError as error:
                raise InputError(str(error).replace("--label", f"--{side}-label")) from error
            return [label for part in parts for label in part.labels or []]

        parts = list(read_posts(path, label_column=label_column, **options))
        return cls(
            [text for part in parts for text in part.texts],
            [image for part in parts for image in part.images],
            labels=[label for part in parts for label in part.labels or []],
            text_labels=labels_in(text_label_column, "text"),
            image_labels=labels_in(image_label_column, "image"),
            rows=[row for part in parts for row in part.rows],
        )

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, numbers: Sequence[int] | np.ndarray) -> "LabelledPosts":
        """The posts at these positions."""
        return LabelledPosts(**{k: [v[n] for n in numbers] for k, v in vars(self).items()})

    def __add__(self, other: "LabelledPosts") -> "LabelledPosts":
        return LabelledPosts(**{k: v + vars(other)[k] for k, v in vars(self).items()})

    def warn_of(self, statuses: Sequence[str]) -> None:
        """Log how many posts have each problem."""
        notes = Counter(note for status in statuses for note in status.split("; ") if note != "ok")
        if notes:
            counts = ", ".join(f"{note} ({count:,})" for note, count in notes.most_common())
            log.warning(f"Posts with a note: {counts}.")

    def warn_left_out(self, kept: np.ndarray) -> None:
        if not kept.all():
            log.warning(
                f"Left out for lack of a label, or of both a text and a picture: "
                f"{(~kept).sum():,} of {len(kept):,} posts. The first is row "
                f"{self.rows[kept.argmin()]}."
            )

    def class_numbers(self, classes: Sequence[str], name: str = "posts") -> np.ndarray:
        """(posts, 3): the class of each post, its text and its picture, or -1 for none."""
        number = {"": -1} | {name: n for n, name in enumerate(classes)}
        table = list(zip(self.labels, self.text_labels, self.image_labels, strict=True))
        for row, labels in zip(self.rows, table, strict=True):
            for kind, label in zip(("label", "text label", "image label"), labels, strict=True):
                if label not in number:
                    raise InputError(
                        f"Row {row} has the {kind} {label[:60]!r}, which is not one of the classes "
                        f"({', '.join(classes)}). Change or blank it in the {name}."
                    )
        return np.array([[number[n] for n in labels] for labels in table], int).reshape(-1, 3)
