"""From a table of posts to the report's file."""

import logging
from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from affect_cues import InputError, atomic_path, picture_name, pictures_in, text_of

from cogsent_models.app.library import Model, load
from cogsent_models.app.report import figures
from cogsent_models.app.report.examples import MAX_EXAMPLES, galleries
from cogsent_models.app.report.posts import ReportPosts
from cogsent_models.app.views.templates import render
from cogsent_models.labels import LabelMap

log = logging.getLogger(__name__)


def write_report(
    posts: str | PathLike[str],
    output: str | PathLike[str],
    *,
    model: Model | None = None,
    title: str | None = None,
    time_column: str | None = None,
    date_order: str | None = None,
    time_zone: str = "UTC",
    group_columns: str | Sequence[str] = (),
    label_column: str | None = None,
    label_map: LabelMap = None,
    examples: int = 6,
    rescore: bool = False,
    progress: bool = False,
    **options: Any,
) -> None:
    """Write one HTML page, which works offline, about a table of posts or of their results.

    Args:
        posts: A table's path. If `cogsent predict` wrote it, its results are used.
        output: The page's file. It appears whole or not at all.
        model: The default is the shipped model.
        title: The default is the table's file name.
        time_column: The column of dates or times.
        date_order: "dmy", "mdy" or "ymd", where dates such as 03/04/2024 leave it open.
        time_zone: The zone of the chart, and of times that state none, such as "Europe/Paris".
        group_columns: The columns whose values to compare.
        label_column: The true classes. The default is "label" if there is one, and "" is none.
        label_map: The classes that labels stand for, such as {0: "negative", 4: "positive"}.
        examples: How many posts to show and explain under each heading.
        rescore: Score the posts even if the table has results.
        progress: Show progress bars.
        options: Those of `affect_cues.read_posts`.
    """
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output}: a report's name must end in .html.")
    if not 0 <= examples <= MAX_EXAMPLES:
        raise InputError(f"A report shows from 0 to {MAX_EXAMPLES} examples under each heading.")
    with atomic_path(Path(output), source=posts) as draft:
        model = model or load()
        classes = model.classes
        given = ReportPosts.read(
            Path(posts),
            classes,
            time_column=time_column,
            date_order=date_order,
            time_zone=time_zone,
            group_columns=[group_columns] if isinstance(group_columns, str) else group_columns,
            label_column=label_column,
            label_map=label_map,
            progress=progress,
            **options,
        )
        if reused := given.has_results() and not rescore:
            results = given.saved_results(classes)
        else:
            results = given.score(model, range(len(given.posts)), progress)
        said, times, truth = results["prediction"], given.times, given.truth
        problems = figures.problems(given, results)
        if undated := problems.get(figures.BAD_TIME):
            log.warning(
                f"The course over time leaves out the posts whose time was not understood "
                f"({len(undated):,}). The first is row {given.posts.rows[undated[0]]}."
            )
        page = render(
            "report/page/report.html",
            classes,
            title=title or Path(posts).name,
            made=f"{date.today()} by CogSent {version('cogsent-models')}",
            reused=reused,
            given=given,
            zone=time_zone,
            file_name=lambda cell: ", ".join(map(picture_name, pictures_in(cell))),
            typed=lambda text: text_of(text)[0] or text,
            overall=figures.overall(said, classes),
            conflicts=int(results["conflict"].sum()),
            course=None if times is None else figures.course(said, times, classes),
            groups={n: figures.by_group(said, cells, classes) for n, cells in given.groups.items()},
            quality=None if truth is None else figures.quality(truth, results, classes),
            galleries=galleries(given, results, model, examples, progress),
            problems=problems,
            bad_time=figures.BAD_TIME,
        )
        draft.write_text(page, encoding="utf-8", errors="replace")
