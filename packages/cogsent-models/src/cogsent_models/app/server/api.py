"""The HTTP API. Its docstrings and descriptions are what the OpenAPI page shows."""

import json
from typing import Annotated, Any, Literal

import pandas as pd
from affect_cues import InputError, Unread
from fastapi import APIRouter, Depends, File, Form, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from cogsent_models.app.server import table_api, uploads
from cogsent_models.app.server.forms import Images, Upload, blank
from cogsent_models.app.server.limits import Limits
from cogsent_models.app.server.scoring import score
from cogsent_models.app.server.tables import too_many_posts
from cogsent_models.streams.stream import CONVERSATION


class Answer(BaseModel):
    """A row of `cogsent predict`, with a `p_<class>` for each class or tag."""

    model_config = ConfigDict(extra="allow")

    prediction: str | float | None
    confidence: float | None = None
    status: str = Field(description="`ok`, or what was wrong.")
    text_sentiment: str | None = None
    image_sentiment: str | None = None
    conflict: bool | None = None


class NamedPost(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    text: str | list[str | dict[str, Any]] | None = None
    image: str | list[str] | None = None
    video: str | None = None
    conversation: str | int | None = None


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
    text: Annotated[str | None, blank("The post's text.")] = None,
    image: Annotated[Upload | None, File(description="A picture. It may be repeated.")] = None,
    video: Annotated[Upload | None, File(description="A video or a sound file.")] = None,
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


@router.post(
    "/predict", summary="Score one post", response_model=Answer, response_model_exclude_unset=True
)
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


@router.post(
    "/batch",
    summary="Score many posts",
    response_model=list[Answer],
    response_model_exclude_unset=True,
)
async def batch(
    request: Request,
    posts: Annotated[
        str,
        Form(
            description="A JSON list of posts, where `image` and `video` name uploads.",
            examples=['[{"text": "best day ever"}, {"text": "stuck again"}]'],
        ),
    ],
    images: Images,
) -> Any:
    """An answer for each post, in order. A post with nothing to read has no prediction."""
    named = await run_in_threadpool(_named_posts, posts, request.app.state.limits)
    if not named:
        return []
    cells = {name: [getattr(post, name) for post in named] for name in NamedPost.model_fields}
    names = cells.pop(CONVERSATION)
    filled = {name: own for name, own in cells.items() if any(own)} or {"image": cells["image"]}
    filled |= {CONVERSATION: names} if {*names} != {None} else {}
    return _answers(await score(request, filled, images))


router.include_router(table_api.router)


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


def _answers(results: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(results.to_json(orient="records"))
