"""The posts of a report, with their results: read from the table, or else scored now."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from affect_cues import InputError, Posts, label_key

from cogsent_models.app.library import AnyModel
from cogsent_models.app.report.times import read_times
from cogsent_models.labels import SENTIMENTS, LabelMap, check_map, mapped, tags_in
from cogsent_models.posts import LabelledPosts
from cogsent_models.results.conflict import conflicts
from cogsent_models.results.feelings import COLUMNS, EMOTION
from cogsent_models.results.table import results_table
from cogsent_models.results.tasks import HIGH, LOW, Classes, Score
from cogsent_models.streams.picture_words import IMAGE_TEXT
from cogsent_models.streams.stream import POST, all_streams
from cogsent_models.streams.transcript import TRANSCRIPT

RESULT_COLUMNS = ("prediction", "status", "text_sentiment", "image_sentiment", "conflict")
RESCORE = "Name the model that wrote it with --model, or score the posts again with --rescore."
DATES, BRANDS = "date|day|time|timestamp|(created|published).?(at|utc)?", "brand|company"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReportPosts:
    """Each part has an item per post, and counts them from 0."""

    posts: Posts
    times: pd.Series | None
    time_cells: list[str]
    zone: str
    groups: dict[str, list[str]]
    truth: np.ndarray | None
    """The labels' marks or scores, as the model's task has them."""

    @classmethod
    def of(
        cls,
        posts: Posts,
        model: AnyModel,
        *,
        time_column: str | None,
        date_order: str | None,
        time_zone: str,
        group_columns: Sequence[str],
        label_column: str | None,
        label_map: LabelMap,
    ) -> "ReportPosts":
        groups = {name: _own_column(posts, name, "--group-column") for name in group_columns}
        cells = _own_column(posts, time_column, "--time-column") if time_column else []
        times = read_times(cells, date_order, time_zone) if time_column else None
        if times is not None and times.isna().all():
            example = next((cell for cell in cells if cell.strip()), "")
            raise InputError(
                f"No cell of the column {time_column!r} is a date, such as {example[:60]!r}. Name "
                "another with --time-column, or write the dates as 2024-12-31 18:30."
            )
        return cls(
            posts, times, cells, time_zone, groups, _truth(posts, label_column, label_map, model)
        )

    def has_results(self) -> bool:
        columns = [*map(str, self.posts.table.columns)]
        ours = any(name in ("conflict", LOW) or name.startswith("p_") for name in columns)
        return ours and {"prediction", "status"} <= {*columns}

    def score(
        self, model: AnyModel, numbers: Sequence[int], progress: bool = False
    ) -> pd.DataFrame:
        cells = {column: [own[n] for n in numbers] for column, own in self.posts.inputs.items()}
        return model.score(cells, progress).set_axis(numbers)

    def saved_results(self, model: AnyModel) -> pd.DataFrame:
        """The columns that `cogsent predict` wrote, with the types that `predict` gives."""
        task, classes, table = model.task, model.classes, self.posts.table
        names = task.output_columns(classes)
        nothing = {POST: np.zeros((0, len(classes)))}
        if not {*results_table(task, nothing, classes, [])} <= {*table.columns}:
            raise InputError(
                f"The table's results are not for this model's classes ({', '.join(classes)}). "
                f"{RESCORE}"
            )
        columns = ["prediction", "status", *names, *stream_columns(table)]
        cells = pd.DataFrame({name: self.posts.column(name, "") for name in columns})
        with_points = cells[names].replace(",", ".", regex=True)  # as saved again by a spreadsheet
        outputs = with_points.apply(pd.to_numeric, errors="coerce").to_numpy(float)
        results = pd.DataFrame(task.columns(outputs, classes)).assign(status=cells["status"])
        sound = np.isfinite(outputs).all(1)
        if not isinstance(task, Score):
            sound &= _keys(cells["prediction"]) == _keys(results["prediction"].fillna(""))
        if isinstance(task, Classes):
            sound &= abs(outputs.sum(1) - 1) < 0.02
            results = _with_streams(results, cells[stream_columns(table)], classes)
        if not (sound := sound | (cells[["prediction", *names]] == "").all(axis=1)).all():
            raise InputError(
                f"The results in row {self.posts.rows[sound.argmin()]} were changed, or are of a "
                f"model with other classes. {RESCORE}"
            )
        if {*COLUMNS[:-1]} <= {*table.columns}:
            results[EMOTION] = self.posts.column(EMOTION, "")
        for name in {IMAGE_TEXT, TRANSCRIPT} & {*table.columns}:
            results[name] = self.posts.column(name, "")
        return results


def _keys(cells: pd.Series) -> np.ndarray:
    """What each says, however a spreadsheet has spelled it."""
    return cells.map({own: frozenset(tags_in(label_key(own))) for own in {*cells}}).to_numpy()


def _with_streams(results: pd.DataFrame, cells: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """The conflicts are worked out again, as a spreadsheet writes True in its own language."""
    numbers, streams = {name: n for n, name in enumerate(classes)}, []
    for column, own in cells.items():
        keys = own.map({cell: label_key(cell) for cell in {*own}})
        results[column] = keys.where(keys.isin(classes))
        streams.append(keys.map(numbers).fillna(-1).to_numpy(int))
    return results.assign(conflict=conflicts(streams, classes).fillna(False).astype(bool))


def usual_time_column(posts: Posts, order: str | None, zone: str) -> str | None:
    """The first column that is named like one of dates, if those can be read beyond doubt."""
    if not (name := first_named(posts.table.columns, DATES)):
        return None
    try:
        return name if read_times(posts.column(name, ""), order, zone).notna().any() else None
    except InputError as error:
        log.warning(f"The report has no course over time. {error}")
        return None


def usual_group_column(posts: Posts) -> str:
    return first_named(posts.table.columns, BRANDS)


def first_named(columns: Iterable[object], names: str) -> str:
    return next((own for own in map(str, columns) if re.fullmatch(names, label_key(own))), "")


def stream_columns(results: pd.DataFrame) -> list[str]:
    """Those with the class of one stream alone."""
    return [column for name in all_streams() if (column := f"{name}_sentiment") in results]


def _own_column(posts: Posts, name: str, option: str) -> list[str]:
    """In a results file, the user's column if one of ours has taken its name."""
    moved = label_key(f"input_{name}") in map(label_key, posts.table.columns)
    ours = *RESULT_COLUMNS, *COLUMNS, LOW, HIGH, "confidence", "language", IMAGE_TEXT, TRANSCRIPT
    is_ours = label_key(name) in ours
    return posts.column(f"input_{name}" if moved and is_ours else name, option)


def _truth(
    posts: Posts, column: str | None, label_map: LabelMap, model: AnyModel
) -> np.ndarray | None:
    classes = model.classes
    if column is None and "label" in map(label_key, posts.table.columns):
        column, labels = "label", map(label_key, posts.column("label", ""))
        if not label_map and "joy" in classes and {*labels} <= {"", *SENTIMENTS}:
            return None  # sentiments say nothing about a model of emotions
    if not column:
        return None
    if not isinstance(model.task, Score):
        check_map(label_map, classes)
    keys = [label_key(cell) for cell in posts.column(column, "--label-column")]
    labelled = LabelledPosts(labels=mapped(keys, label_map), rows=posts.rows)
    try:
        return model.task.truth(labelled, classes)
    except InputError as error:
        raise InputError(f'{error}\n--label-column "" leaves the labels out.') from error
