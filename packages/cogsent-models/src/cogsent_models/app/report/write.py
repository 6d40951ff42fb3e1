"""From a table of posts to the report's file."""

import logging
from collections.abc import Mapping, Sequence
from datetime import date
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from affect_cues import InputError, Posts, atomic_path, read_posts
from jinja2.utils import htmlsafe_json_dumps

from cogsent_models.app.library import AnyModel, load
from cogsent_models.app.report.contents import Contents
from cogsent_models.app.report.examples import MAX_EXAMPLES, Example, galleries
from cogsent_models.app.report.posts import ReportPosts, usual_group_column, usual_time_column
from cogsent_models.app.report.quality import quality
from cogsent_models.app.report.scripts import hashes, scripts
from cogsent_models.app.views import tables
from cogsent_models.app.views.advice import with_advice
from cogsent_models.app.views.templates import render
from cogsent_models.labels import LabelMap
from cogsent_models.results.feelings import EMOTION
from cogsent_models.streams.stream import CONVERSATION, other_columns

SUBJECTS = {"classes": "sentiment", "tags": "tags", "score": "scores"}

log = logging.getLogger(__name__)


def write_report(
    posts: str | PathLike[str],
    output: str | PathLike[str],
    *,
    model: "AnyModel | None" = None,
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
        time_column: The column of dates or times. The default is one with a name such as "date",
            and "" is none.
        date_order: "dmy", "mdy" or "ymd", where dates such as 03/04/2024 leave it open.
        time_zone: The zone of the chart, and of times that state none, such as "Europe/Paris".
        group_columns: The columns whose values to compare. The default is "brand" or "company" if
            there is one, and "" is none.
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
        options |= {"other_columns": other_columns(), "keep_blank": False, "progress": progress}
        options.setdefault("conversation_column", CONVERSATION)
        table = Posts.join(read_posts(posts, chunk_size=10_000, **options))
        if time_column is None:
            time_column = usual_time_column(table, date_order, time_zone)
        groups = [group_columns] if isinstance(group_columns, str) else group_columns
        given = ReportPosts.of(
            table,
            model,
            time_column=time_column,
            date_order=date_order,
            time_zone=time_zone,
            group_columns=[own for own in groups or [usual_group_column(table)] if own],
            label_column=label_column,
            label_map=label_map,
        )
        if reused := given.has_results() and not rescore:
            results = given.saved_results(model)
        else:
            results = given.score(model, range(len(given.posts)), progress)
        shown = galleries(given, results, model, examples, progress)
        page = page_of(given, results, model, title or Path(posts).name, shown, reused=reused)
        draft.write_text(page, encoding="utf-8", errors="replace")


def page_of(
    given: ReportPosts,
    results: pd.DataFrame,
    model: AnyModel,
    title: str,
    shown: Mapping[str, list[Example]],
    *,
    reused: bool = False,
) -> str:
    contents, undated = Contents(given, results, model), 0
    if periods := contents.periods:
        undated = int(
            (contents.answers.scored & (periods.facets[periods.usual].marks.sum(1) == 0)).sum()
        )
        if len(noted := np.flatnonzero(periods.notes)):
            log.warning(
                f"The course over time leaves out posts for their time ({len(noted):,}). The first "
                f"is row {given.posts.rows[noted[0]]}: {periods.notes[noted[0]]}."
            )
    data = htmlsafe_json_dumps(contents.to_json(), ensure_ascii=False, separators=(",", ":"))
    return render(
        "report/page/report.html",
        model.classes,
        title=title,
        subject="emotions" if EMOTION in results else SUBJECTS[model.task.name],
        made=f"{date.today()} by CogSent {version('cogsent-models')}",
        reused=reused,
        task=model.task,
        zone=given.zone,
        contents=contents,
        undated=undated,
        quality=None if given.truth is None else quality(given.truth, results, model),
        galleries=shown,
        figures_of=tables.figures,
        with_advice=with_advice,
        data=data,
        scripts=scripts(),
        hashes=hashes(),
    )
