"""The posts of a report, with their results: read from the table, or else scored now."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from affect_cues import InputError, Posts, label_key, read_posts

from cogsent_models.app.library import Model
from cogsent_models.app.report.times import read_times
from cogsent_models.labels import LabelMap, check_map, mapped
from cogsent_models.posts import LabelledPosts
from cogsent_models.results.conflict import conflicts
from cogsent_models.results.table import probability_columns
from cogsent_models.streams.picture_words import IMAGE_TEXT
from cogsent_models.streams.stream import all_streams, other_columns
from cogsent_models.streams.transcript import TRANSCRIPT

RESULT_COLUMNS = ("prediction", "status", "text_sentiment", "image_sentiment", "conflict")
RESCORE = "Name the model that wrote it with --model, or score the posts again with --rescore."


@dataclass(frozen=True)
class ReportPosts:
    """Each part has an item per post, and counts them from 0."""

    posts: Posts
    times: pd.Series | None
    time_cells: list[str]
    groups: dict[str, list[str]]
    truth: np.ndarray | None
    """The labels' class numbers, with -1 for none."""

    @classmethod
    def read(
        cls,
        path: Path,
        classes: Sequence[str],
        *,
        time_column: str | None,
        date_order: str | None,
        time_zone: str,
        group_columns: Sequence[str],
        label_column: str | None,
        label_map: LabelMap,
        **options: Any,
    ) -> "ReportPosts":
        options |= {"other_columns": other_columns(), "keep_blank": False}
        posts = Posts.join(read_posts(path, chunk_size=10_000, **options))
        groups = {name: _own_column(posts, name, "--group-column") for name in group_columns}
        cells = _own_column(posts, time_column, "--time-column") if time_column else []
        times = read_times(cells, date_order, time_zone) if time_column else None
        if times is not None and times.isna().all():
            example = next((cell for cell in cells if cell.strip()), "")
            raise InputError(
                f"No cell of the column {time_column!r} is a date, such as {example[:60]!r}. Name "
                "another with --time-column, or write the dates as 2024-12-31 18:30."
            )
        return cls(posts, times, cells, groups, _truth(posts, label_column, label_map, classes))

    def has_results(self) -> bool:
        return set(RESULT_COLUMNS) <= set(self.posts.table.columns)

    def score(self, model: Model, numbers: Sequence[int], progress: bool = False) -> pd.DataFrame:
        cells = {column: [own[n] for n in numbers] for column, own in self.posts.inputs.items()}
        return model.score(cells, progress).set_axis(numbers)

    def saved_results(self, classes: Sequence[str]) -> pd.DataFrame:
        """The columns that `cogsent predict` wrote, with the types that `Model.predict` gives."""
        names, named = (
            probability_columns(classes),
            ["prediction", *stream_columns(self.posts.table)],
        )
        if not set(names) <= set(self.posts.table.columns):
            raise InputError(
                f"The table's results are not for this model's classes ({', '.join(classes)}). "
                f"{RESCORE}"
            )
        cells = pd.DataFrame({n: self.posts.column(n, "") for n in (*named, "status", *names)})
        with_points = cells[names].replace(",", ".", regex=True)  # as saved again by a spreadsheet
        shares = with_points.apply(pd.to_numeric, errors="coerce")
        spellings = {name: name for name in classes}
        results = shares.assign(
            **{
                column: cells[column].map(
                    {c: spellings.get(label_key(c)) for c in {*cells[column]}}
                )
                for column in named
            },
            confidence=shares.max(axis=1),
            status=cells["status"],
        )
        numbers = {name: n for n, name in enumerate(classes)}
        own, *streams = (results[c].map(numbers).fillna(-1).to_numpy(int) for c in named)
        # Worked out again, as a spreadsheet writes True in its own language.
        results["conflict"] = conflicts(streams, classes).fillna(False).astype(bool)
        sound = (
            results["prediction"].notna()
            & (shares.to_numpy()[results.index, own] == results["confidence"])
            & ((shares.sum(axis=1, skipna=False) - 1).abs() < 0.02)
        ) | (cells[["prediction", *names]] == "").all(axis=1)
        if not sound.all():
            raise InputError(
                f"The results in row {self.posts.rows[sound.argmin()]} were changed, or are of a "
                f"model with other classes. {RESCORE}"
            )
        return results


def stream_columns(results: pd.DataFrame) -> list[str]:
    """Those with the class of one stream alone."""
    return [column for name in all_streams() if (column := f"{name}_sentiment") in results]


def _own_column(posts: Posts, name: str, option: str) -> list[str]:
    """In a results file, the user's column if one of ours has taken its name."""
    moved = label_key(f"input_{name}") in map(label_key, posts.table.columns)
    is_ours = label_key(name) in (*RESULT_COLUMNS, "confidence", "language", IMAGE_TEXT, TRANSCRIPT)
    return posts.column(f"input_{name}" if moved and is_ours else name, option)


def _truth(
    posts: Posts, column: str | None, label_map: LabelMap, classes: Sequence[str]
) -> np.ndarray | None:
    if column is None and "label" in map(label_key, posts.table.columns):
        column = "label"
    if not column:
        return None
    check_map(label_map, classes)
    labels = [label_key(cell) for cell in posts.column(column, "--label-column")]
    labelled = LabelledPosts(labels=mapped(labels, label_map), rows=posts.rows)
    try:
        return labelled.class_numbers(classes)
    except InputError as error:
        raise InputError(f'{error}\n--label-column "" leaves the labels out.') from error
