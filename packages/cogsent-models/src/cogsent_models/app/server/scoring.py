"""Score the posts of one request, whose pictures and clips are uploads."""

import pandas as pd
from affect_cues import Turn, with_turns
from fastapi import HTTPException, Request, UploadFile
from fastapi.concurrency import run_in_threadpool

from cogsent_models.app.server import uploads
from cogsent_models.app.server.limits import Limits
from cogsent_models.app.server.worker import BATCH_SIZE
from cogsent_models.posts import Cells, size_of
from cogsent_models.streams.stream import CONVERSATION
from cogsent_models.streams.turns import TURNS

UPLOADED = {"image": "pictures", "video": "clips"}
"""The columns whose cells name uploads, and never a path."""


async def score(request: Request, cells: Cells, images: list[UploadFile]) -> pd.DataFrame:
    """A batch at a time, so that other requests get their turns in between."""
    state, parts = request.app.state, []
    if TURNS not in state.worker.model.config.streams:
        cells = {name: own for name, own in cells.items() if name != CONVERSATION}
    matched = await run_in_threadpool(_matched, cells, images)
    for start in range(0, size_of(cells), BATCH_SIZE):
        if await request.is_disconnected():
            raise HTTPException(400, "The client has left.")
        part = {name: own[start : start + BATCH_SIZE] for name, own in matched.items()}
        parts.append(await state.worker.score(await run_in_threadpool(_opened, part, state.limits)))
    return pd.concat(parts, ignore_index=True)


def _matched(cells: Cells, images: list[UploadFile]) -> Cells:
    """Earlier turns are linked anew, so that their pictures are uploads too."""
    matched = dict(cells)
    for name, own in cells.items():
        if name in UPLOADED:
            matched[name] = uploads.match(own, images, UPLOADED[name])
        elif name == CONVERSATION:
            matched[name] = [cell.conversation if isinstance(cell, Turn) else cell for cell in own]
    return with_turns(matched)


def _opened(cells: Cells, limits: Limits) -> Cells:
    """With the contents of the uploads. An earlier turn of several posts is opened once."""
    opened = cells | {n: uploads.contents(cells[n], limits) for n in cells.keys() & UPLOADED}
    if turns := cells.get(CONVERSATION):
        posts = {id(post): post for turn in turns if turn for post in turn.earlier}
        columns = {n: [post[n] for post in posts.values()] for n in cells if n != CONVERSATION}
        rows = zip(*_opened(columns, limits).values(), strict=True)
        new = {
            key: dict(zip(columns, row, strict=True)) for key, row in zip(posts, rows, strict=True)
        }
        opened[CONVERSATION] = [
            turn and Turn(turn.conversation, tuple(new[id(post)] for post in turn.earlier))
            for turn in turns
        ]
    return opened
