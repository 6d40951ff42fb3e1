"""The HTTP API. Its docstrings and descriptions are what the OpenAPI page shows."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import pandas as pd
from affect_cues import InputError, ReadOptions, Unread
from fastapi import APIRouter, Depends, File, Form, HTTPException, Request, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from cogsent_models.app.server import uploads
from cogsent_models.app.server.limits import Limits
from cogsent_models.app.server.tables import read_table, results_file, too_many_posts
from cogsent_models.app.server.worker import BATCH_SIZE
from cogsent_models.notes import notes_in
from cogsent_models.posts import Cells, size_of
from cogsent_models.streams.stream import other_columns

UPLOADED = {"image": "pictures", "video": "clips"}
"""The columns whose cells name uploads, and never a path."""

Images = Annotated[list[UploadFile], File(default_factory=list, description="Pictures and clips.")]


class Answer(BaseModel):
    """A row of `cogsent predict`, with a `p_<class>` for each class."""

    model_config = ConfigDict(extra="allow")

    prediction: str | None
    confidence: float | None
    status: str = Field(description="`ok`, or what was wrong.")
    text_sentiment: str | None
    image_sentiment: str | None
    conflict: bool | None


class NamedPost(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    text: str | list[str | dict[str, Any]] | None = None
    image: str | list[str] | None = None
    video: str | None = None


class Refusal(BaseModel):
    detail: str = Field(description="The cause and the fix.")


router = APIRouter(
    prefix="/api",
    tags=["posts"],
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the OpenAPI page; `Gate` checks it
    responses={"4XX": {"model": Refusal}, 503: {"model": Refusal}},
)


async def one_post(
    request: Request,
    text: Annotated[str | None, Form(description="The post's text.")] = None,
    image: Annotated[UploadFile | None, File(description="A picture. It may be repeated.")] = None,
    video: Annotated[UploadFile | None, File(description="A video or a sound file.")] = None,
) -> dict[str, Any]:
    advice = "Send a form with the field text, the file image, the file video, or several."
    form = await request.form()
    if unknown := form.keys() - {"text", "image", "video"}:
        raise InputError(f"One post has no field {min(unknown)[:60]!r}. {advice}")
    if text is None and image is None and video is None:
        raise InputError(advice)
    files: list[Any] = [own for own in form.getlist("image") if not isinstance(own, str)]
    [pictures] = await run_in_threadpool(uploads.contents, [files], request.app.state.limits)
    if len(pictures) == 1 and isinstance(pictures[0], Unread):
        raise HTTPException(413, f"This is a {pictures[0].status}. Send a smaller copy.")
    if len(form.getlist("video")) > 1:
        raise InputError("One post has one video. Send the others as posts of their own.")
    cells = {"text": text, "image": pictures or None, "video": video and await video.read()}
    return {name: cell for name, cell in cells.items() if cell is not None}


OnePost = Annotated[dict[str, Any], Depends(one_post)]


@router.post("/predict", summary="Score one post", response_model=Answer)
async def predict(request: Request, post: OnePost) -> Any:
    """A post is scored from what can be read of it, and `status` says what could not."""
    cells = {column: [cell] for column, cell in post.items()}
    [answer] = _answers(await request.app.state.worker.score(cells))
    if answer["prediction"] is None:
        raise InputError(f"The post has nothing to score: {answer['status']}.")
    return answer


@router.post("/explain", summary="Explain one post")
async def explain(
    request: Request, post: OnePost, format: Literal["json", "html"] = "json"
) -> Response:
    """The JSON of `cogsent explain`, or an HTML fragment that holds its own picture."""
    worker = request.app.state.worker

    def answer() -> Response:
        why = worker.model.explain(**post)
        return HTMLResponse(why.to_html()) if format == "html" else JSONResponse(why.to_dict())

    return await worker.run(answer)


@router.post("/batch", summary="Score many posts", response_model=list[Answer])
async def batch(
    request: Request,
    posts: Annotated[
        str,
        Form(
            description="A JSON list of posts, where `image` and `video` name uploads.",
            examples=['[{"text": "best day ever", "image": "a.jpg"}, {"text": "stuck again"}]'],
        ),
    ],
    images: Images,
) -> Any:
    """An answer for each post, in order. A post with nothing to read has no prediction."""
    named = await run_in_threadpool(_named_posts, posts, request.app.state.limits)
    if not named:
        return []
    cells = {name: [getattr(post, name) for post in named] for name in NamedPost.model_fields}
    filled = {name: own for name, own in cells.items() if any(own)}
    return _answers(await _score(request, filled or {"image": cells["image"]}, images))


@router.post("/table", summary="Score a table", response_class=Response)
async def table(
    request: Request,
    table: Annotated[UploadFile, File(description="CSV, TSV, JSON, Parquet or Excel.")],
    images: Images,
    format: Annotated[Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx"], Form()] = "csv",
    text_column: Annotated[Sequence[str], Form(description="Several are joined.")] = ("text",),
    image_column: Annotated[Sequence[str], Form(description="It names uploads.")] = ("image",),
    video_column: Annotated[str, Form(description="It names uploads too.")] = "video",
    texts_only: Annotated[bool, Form(description="Leave the pictures and clips out.")] = False,
    encoding: Annotated[str, Form()] = ReadOptions.encoding,
    separator: Annotated[str | None, Form(examples=[""])] = None,
    no_quotes: Annotated[bool, Form(description="Double quotes enclose no cells.")] = False,
    sheet: Annotated[str | None, Form(examples=[""])] = None,
    no_header: Annotated[bool, Form(description="Columns are called 1, 2 and so on.")] = False,
    posts_key: Annotated[str | None, Form(examples=[""])] = None,
) -> Response:
    """The file that `cogsent predict` writes. The header `CogSent-Summary` has counts, as JSON."""
    posts = await run_in_threadpool(
        read_table,
        table,
        request.app.state.limits,
        text_column=_or_default(text_column, "text"),
        image_column=None if texts_only else _or_default(image_column, "image"),
        video_column=None if texts_only else _or_default([video_column], "video")[0],
        encoding=encoding,
        separator=separator,
        quotes=not no_quotes,
        sheet=sheet,
        header=not no_header,
        posts_key=posts_key,
        other_columns=other_columns(),
    )
    if images and not (posts.inputs.keys() & {*UPLOADED} or texts_only):
        raise InputError("No column names the uploaded pictures. Choose one with image_column.")
    results = await _score(request, posts.inputs, images)
    notes = (note for status in results["status"] for note in notes_in(status))
    summary = {
        "posts": len(results),
        "predictions": Counter(results["prediction"].dropna()),
        "notes": Counter(notes),
    }
    headers = {
        "Content-Disposition": f'attachment; filename="results.{format}"',
        "CogSent-Summary": json.dumps(summary),
    }
    file = await run_in_threadpool(results_file, posts, results, format)
    return Response(file, headers=headers, media_type="application/octet-stream")


def _or_default(names: Sequence[str], default: str) -> list[str]:
    """A form sends a field that was left empty. Two quotes mean no column, as in a shell."""
    return [name.strip('"') for name in names if name] or [default]


def describe(problem: Any, *within: str) -> str:
    """One of pydantic's errors as a line, which never repeats the input."""
    return f"{'.'.join(map(str, (*within, *problem['loc'])))}: {problem['msg']}."


def _named_posts(posts: str, limits: Limits) -> list[NamedPost]:
    early_stop = Field(max_length=limits.posts, fail_fast=True)
    try:
        return TypeAdapter(Annotated[list[NamedPost], early_stop]).validate_json(posts)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "too_long":
            raise too_many_posts(limits) from error
        raise InputError(describe(problem, "posts")) from error


async def _score(request: Request, cells: Cells, images: list[UploadFile]) -> pd.DataFrame:
    """A batch at a time, so that other requests get their turns in between."""
    state = request.app.state
    sources = {
        name: await run_in_threadpool(uploads.match, cells[name], images, noun)
        for name, noun in UPLOADED.items()
        if name in cells
    }

    def cells_in(part: slice) -> Cells:
        return {name: own[part] for name, own in cells.items()} | {
            name: uploads.contents(own[part], state.limits) for name, own in sources.items()
        }

    parts = []
    for start in range(0, size_of(cells), BATCH_SIZE):
        if await request.is_disconnected():
            raise HTTPException(400, "The client has left.")
        own = await run_in_threadpool(cells_in, slice(start, start + BATCH_SIZE))
        parts.append(await state.worker.score(own))
    return pd.concat(parts, ignore_index=True)


def _answers(results: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(results.to_json(orient="records"))
