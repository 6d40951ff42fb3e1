"""A chunk of a table's posts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .cells import cell_text
from .fields import Field
from .suggestions import SAMPLE, Suggestions


@dataclass(frozen=True)
class Posts:
    """A chunk of a table. Each list has one item per row of `table`.

    Attributes:
        table: The input's columns as they came.
        inputs: The cells of "text", "image", "video" and any `other_columns` that the table has.
        labels: The labels by `label_key`, with ``""`` for none. None without a label column.
        rows: The row numbers that a spreadsheet shows, or the line numbers in JSON Lines.
            Other formats count their posts from 1.
    """

    table: pd.DataFrame
    inputs: dict[str, list[Any]]
    labels: list[str] | None
    rows: list[int]

    @classmethod
    def join(cls, chunks: Iterable["Posts"]) -> "Posts":
        """The chunks of one table as one."""
        first, *_ = parts = list(chunks)
        return cls(
            pd.concat([part.table for part in parts], ignore_index=True),
            {name: [cell for part in parts for cell in part.inputs[name]] for name in first.inputs},
            first.labels and [label for part in parts for label in part.labels or []],
            [row for part in parts for row in part.rows],
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def texts(self) -> list[str]:
        """The texts, with ``""`` for none."""
        return self.inputs.get("text") or [""] * len(self)

    @property
    def images(self) -> list[Any]:
        """Each post's picture, as an absolute path, a web address or bytes.

        A post with several has a tuple of them, and one with none has None.
        """
        return self.inputs.get("image") or [None] * len(self)

    @property
    def videos(self) -> list[Any]:
        """Each post's video or sound file, as an absolute path or bytes, or None."""
        return self.inputs.get("video") or [None] * len(self)

    @property
    def has_text(self) -> bool:
        return "text" in self.inputs

    @property
    def has_image(self) -> bool:
        return "image" in self.inputs

    @property
    def sides(self) -> tuple[list[str] | None, list[Any] | None]:
        """The texts and the pictures, with None for a column that the table lacks."""
        return self.inputs.get("text"), self.inputs.get("image")

    def column(self, name: str, option: str) -> list[str]:
        """Another column or dotted path, as text. The error for a wrong name gives `option`."""
        field = Field.named(name, list(self.table.columns), "The table")
        if field is None or not field.is_in(self.table):
            raise Suggestions(self.table[:SAMPLE]).no_column("The table", repr(name), "", option)
        return list(map(cell_text, field.cells(self.table)))
