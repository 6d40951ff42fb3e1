"""Posts as users give them: a column for each stream, and perhaps labels."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from affect_cues import InputError, Posts, label_key, read_posts, with_turns

from cogsent_models.labels import (
    LabelMap,
    map_to_fill_in,
    mapped,
    number_in,
    plain_spellings,
    tags_in,
)
from cogsent_models.streams.stream import CONVERSATION, POST, all_streams, other_columns

Cells = dict[str, list[Any]]
"""The cells of each column that was given, such as "text", with one for each post."""

log = logging.getLogger(__name__)


def aligned(**arguments: Iterable[Any] | None) -> dict[str, list[Any]]:
    """Those that are not None, as lists of one length."""
    given = {name: column for name, column in arguments.items() if column is not None}
    for name, column in given.items():
        if not _is_column(column):
            raise InputError(
                f"{name} takes one item per post, such as a list or one column of a table. For one "
                f"post, pass a list of one."
            )
    indexes = [column.index for column in given.values() if isinstance(column, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError("The Series have different indexes. Align them, or pass lists.")
    lists = {name: list(column) for name, column in given.items()}
    if len({len(column) for column in lists.values()}) > 1:
        counts = " and ".join(f"{len(column)} {name}" for name, column in lists.items())
        raise InputError(f"There are {counts}. Put None where a post lacks one.")
    return lists


def _is_column(column: object) -> bool:
    if isinstance(column, np.ndarray):
        return column.ndim in (1, 4)  # one picture has two or three axes, and a stack four
    return isinstance(column, Iterable) and not isinstance(
        column, str | bytes | Mapping | Set | pd.DataFrame
    )


def _is_blank(cell: Any) -> bool:
    return pd.isna(cell) is True or (isinstance(cell, str) and not cell.strip())


def cells_of(arguments: Mapping[str, list[Any]]) -> Cells:
    """From arguments such as `texts` to their columns. Each post gets its earlier turns."""
    for name in arguments.keys() - {"texts", "images", "videos"}:
        if name not in (known := {f"{own.column}s": 0 for own in all_streams().values()}):
            raise InputError(f"No stream reads {name}. There are {', '.join(known)}.")
    return with_turns({name.removesuffix("s"): cells for name, cells in arguments.items()})


def size_of(cells: Cells) -> int:
    return max(map(len, cells.values()), default=0)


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
        videos: The paths or bytes of video or sound files.
        labels: Any class names, in which case and spacing do not count, and 1.0 is 1. Or each
            post's tags, as a list or as "a;b". Or numbers.
        rows: What messages and the saved split call each post. The default counts from 1.
        others: `text_labels` and `image_labels` give the class of that stream alone, where it is
            known. Another stream's cells and labels are named in the same way. `conversations`
            names the conversation of each post, whose turns are taken to be in order.
    """

    texts: list[Any]
    images: list[Any]
    labels: list[str]
    text_labels: list[str]
    image_labels: list[str]
    rows: list[int]

    def __init__(
        self,
        texts: Iterable[Any] | None = None,
        images: Iterable[Any] | None = None,
        videos: Iterable[Any] | None = None,
        *,
        labels: Iterable[Any],
        rows: Iterable[int] | None = None,
        **others: Iterable[Any] | None,
    ) -> None:
        given = aligned(
            texts=texts, images=images, videos=videos, labels=labels, rows=rows, **others
        )
        size = size_of(given)
        usual = ("texts", "images", "labels", "text_labels", "image_labels")
        for name, cells in ({name: [None] * size for name in usual} | given).items():
            setattr(self, name, list(map(label_key, cells)) if name.endswith("labels") else cells)
        self.rows = given.get("rows", list(range(1, size + 1)))
        if CONVERSATION in (columns := self.cells):  # a part that is taken keeps its earlier turns
            self.conversations = columns[CONVERSATION]

    @classmethod
    def read(
        cls,
        path: str | PathLike[str],
        *,
        label_column: str = "label",
        text_label_column: str | None = None,
        image_label_column: str | None = None,
        label_map: LabelMap = None,
        **options: Any,
    ) -> "LabelledPosts":
        """Read a table. `label_map` gives classes for its labels, such as {0: "negative"}.

        The other options are those of `affect_cues.read_posts`.
        """
        options.setdefault("conversation_column", CONVERSATION)
        parts = read_posts(
            path, label_column=label_column, other_columns=other_columns(), **options
        )
        return cls.of(
            Posts.join(parts), label_map, text=text_label_column, image=image_label_column
        )

    @classmethod
    def of(
        cls, posts: Posts, label_map: LabelMap = None, **label_columns: str | None
    ) -> "LabelledPosts":
        """From a table that was read with its labels, and the label column of any stream."""
        columns = {f"{name}s": cells for name, cells in posts.inputs.items()}
        for name, column in label_columns.items():
            if column:
                labels = map(label_key, posts.column(column, f"--{name}-label-column"))
                columns[f"{name}_labels"] = mapped(list(labels), label_map)
        return cls(labels=mapped(posts.labels or [], label_map), rows=posts.rows, **columns)

    @property
    def cells(self) -> Cells:
        lists = vars(self).items()
        return cells_of({n: own for n, own in lists if n != "rows" and not n.endswith("labels")})

    def filled_cells(self) -> Cells:
        """Without a column in which no post has anything, if another is left."""
        filled = {name: own for name, own in self.cells.items() if not all(map(_is_blank, own))}
        return filled or self.cells

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, numbers: Sequence[int] | np.ndarray) -> "LabelledPosts":
        """The posts at these positions."""
        return LabelledPosts(**{k: [v[n] for n in numbers] for k, v in vars(self).items()})

    def __add__(self, other: "LabelledPosts") -> "LabelledPosts":
        names = vars(self) | vars(other)
        return LabelledPosts(**{name: self._list(name) + other._list(name) for name in names})

    def _list(self, name: str) -> list[Any]:
        return getattr(self, name, [""] * len(self))

    def warn_of(self, notes: Iterable[str]) -> None:
        """Log how many posts have each problem."""
        if counts := ", ".join(f"{note} ({n:,})" for note, n in Counter(notes).most_common()):
            log.warning(f"Posts with a note: {counts}.")

    def warn_left_out(self, kept: np.ndarray) -> None:
        if not kept.all():
            log.warning(
                f"Left out for lack of a label, or of anything to read: {(~kept).sum():,} of "
                f"{len(kept):,} posts. The first is row {self.rows[kept.argmin()]}."
            )

    def class_numbers(
        self, classes: Sequence[str], stream: str = POST, name: str = "posts"
    ) -> np.ndarray:
        """The class of each post, or of one of its streams alone, with -1 for none."""
        kind = "label" if stream == POST else f"{stream} label"
        number = {"": -1} | {name: n for n, name in enumerate(classes)}
        labels = self._list(f"{kind.replace(' ', '_')}s")
        spellings = plain_spellings(set(labels)).items()
        number = {own: number[name] for own, name in spellings if name in number} | number
        for row, label in zip(self.rows, labels, strict=True):
            if label not in number:
                raise InputError(
                    f"Row {row} has the {kind} {label[:60]!r}, which is not one of the classes "
                    f"({', '.join(classes)}). Change or blank it in the {name}, or give each such "
                    f"label a class: {map_to_fill_in(set(labels) - number.keys())}"
                )
        return np.array([number[label] for label in labels], int)

    def tag_marks(self, tags: Sequence[str]) -> np.ndarray:
        """(posts, tags), with 1 for a post's tags, and NaN if it has no label."""
        marks = {"": np.full(len(tags), np.nan)}
        for row, label in zip(self.rows, self.labels, strict=True):
            if label in marks:
                continue
            if unknown := {*(own := tags_in(label))} - {*tags}:
                raise InputError(
                    f"Row {row} has the tag {min(unknown)[:60]!r}, which is not one of the model's "
                    f"({', '.join(tags)}). Rename it with --label-map, or leave it out with "
                    f"--label-map '{min(unknown)[:60]}='."
                )
            marks[label] = np.isin(tags, own)
        return np.array([marks[label] for label in self.labels], "f4").reshape(-1, len(tags))

    def scores(self) -> np.ndarray:
        """The number in each label, or NaN for a blank one."""
        numbers = list(map(number_in, self.labels))
        for row, label, number in zip(self.rows, self.labels, numbers, strict=True):
            if label and number is None:
                raise InputError(
                    f"Row {row} has the label {label[:60]!r}, which is not a number. Change or "
                    "blank it, or give it one with --label-map."
                )
        commas = [label for label in self.labels if "," in label]
        if commas and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", own) for own in commas):
            raise InputError(
                f"The comma in the label {commas[0]!r} may mark thousands or decimals. Save the "
                "numbers with no mark for thousands, and with a point for decimals."
            )
        return np.array(numbers, float)
