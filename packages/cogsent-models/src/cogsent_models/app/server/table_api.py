"""The API's routes for tables. Its docstrings and descriptions are what the OpenAPI page shows."""

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import pandas as pd
from affect_cues import InputError, Posts, ReadOptions
from fastapi import APIRouter, Depends, File, Form, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from cogsent_models.app.installed import check_report
from cogsent_models.app.report.posts import BRANDS, DATES, ReportPosts, first_named
from cogsent_models.app.server.forms import Images, Upload, blank
from cogsent_models.app.server.scoring import UPLOADED, score
from cogsent_models.app.server.tables import in_api_words, read_columns, read_table, results_file
from cogsent_models.notes import notes_in
from cogsent_models.results.tasks import Score, Tags
from cogsent_models.streams.stream import CONVERSATION, other_columns

router = APIRouter()
Format = Annotated[Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx"], Form()]


async def table_file(
    table: Annotated[Upload, File(description="CSV, TSV, JSON, Parquet or Excel.")],
    encoding: Annotated[str, Form()] = ReadOptions.encoding,
    separator: Annotated[str | None, blank()] = None,
    no_quotes: Annotated[bool, Form(description="Double quotes enclose no cells.")] = False,
    sheet: Annotated[str | None, blank()] = None,
    no_header: Annotated[bool, Form(description="Columns are called 1, 2 and so on.")] = False,
    posts_key: Annotated[str | None, blank()] = None,
) -> dict[str, Any]:
    return {
        "upload": table,
        "encoding": encoding,
        "separator": separator,
        "quotes": not no_quotes,
        "sheet": sheet,
        "header": not no_header,
        "posts_key": posts_key,
    }


TableFile = Annotated[dict[str, Any], Depends(table_file)]


async def table_posts(
    request: Request,
    file: TableFile,
    text_column: Annotated[Sequence[str], Form(description="Several are joined.")] = ("text",),
    image_column: Annotated[Sequence[str], Form(description="It names uploads.")] = ("image",),
    video_column: Annotated[str, Form(description="It names uploads too.")] = "video",
    conversation_column: Annotated[str, Form(description="It names conversations.")] = CONVERSATION,
    texts_only: Annotated[bool, Form(description="Leave the pictures and clips out.")] = False,
) -> Posts:
    posts = await run_in_threadpool(
        read_table,
        limits=request.app.state.limits,
        **file,
        text_column=_or_default(text_column, "text"),
        image_column=None if texts_only else _or_default(image_column, "image"),
        video_column=None if texts_only else _or_default([video_column], "video")[0],
        conversation_column=_or_default([conversation_column], CONVERSATION)[0],
        other_columns=other_columns(),
    )
    has_uploads = any((await request.form()).getlist("images"))
    if has_uploads and not (posts.inputs.keys() & {*UPLOADED} or texts_only):
        raise InputError("No column names the uploaded pictures. Choose one with image_column.")
    return posts


TablePosts = Annotated[Posts, Depends(table_posts)]


@router.post("/columns", summary="List a table's columns")
async def columns(request: Request, file: TableFile) -> dict[str, Any]:
    """Their `names`, and the likeliest for the `text`, `image`, `video`, `time` and `group`."""
    found = await run_in_threadpool(read_columns, limits=request.app.state.limits, **file)
    time, group = (first_named(found.names, own) for own in (DATES, BRANDS))
    return found._asdict() | {"time": time, "group": group}


@router.post("/table", summary="Score a table", response_class=Response)
async def table(
    request: Request, posts: TablePosts, images: Images, format: Format = "csv"
) -> Response:
    """The file that `cogsent predict` writes. The header `CogSent-Summary` has counts, as JSON."""
    results = await score(request, posts.inputs, images)
    headers = {
        "Content-Disposition": f'attachment; filename="results.{format}"',
        "CogSent-Summary": json.dumps(_summary(results, request.app.state.worker.model.task)),
    }
    file = await run_in_threadpool(results_file, posts, results, format)
    return Response(file, headers=headers, media_type="application/octet-stream")


@router.post("/report", summary="Report on a table")
async def report(
    request: Request,
    posts: TablePosts,
    file: TableFile,
    images: Images,
    format: Format = "csv",
    time_column: Annotated[str | None, blank()] = None,
    date_order: Annotated[str | None, blank("dmy, mdy or ymd.")] = None,
    group_column: Annotated[str | None, blank()] = None,
) -> dict[str, str]:
    """The `report` as a page, and the file of `results` in base64."""
    check_report()
    from cogsent_models.app.report.write import page_of

    model = request.app.state.worker.model
    with in_api_words():
        given = await run_in_threadpool(
            ReportPosts.of,
            posts,
            model,
            time_column=time_column,
            date_order=date_order,
            time_zone="UTC",
            group_columns=[group_column] if group_column else [],
            label_column="",
            label_map=None,
        )
    results = await score(request, posts.inputs, images)
    page = await run_in_threadpool(page_of, given, results, model, file["upload"].filename, {})
    content = await run_in_threadpool(results_file, posts, results, format)
    return {
        "report": page.encode(errors="replace").decode(),
        "results": b64encode(content).decode(),
    }


def _summary(results: pd.DataFrame, task: object) -> dict[str, Any]:
    said = results["prediction"].dropna()
    notes = Counter(note for status in results["status"] for note in notes_in(status))
    summary = {"posts": len(results), "notes": notes}
    if isinstance(task, Score):
        return summary | {"mean": said.mean() if len(said) else None}
    each = said.str.split(";").explode() if isinstance(task, Tags) else said
    return summary | {"predictions": Counter(each)}


def _or_default(names: Sequence[str], default: str) -> list[str]:
    """A form sends a field that was left empty. Two quotes mean no column, as in a shell."""
    return [name.strip('"') for name in names if name] or [default]
