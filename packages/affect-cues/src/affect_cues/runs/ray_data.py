"""Compute a run's chunks with Ray Data: tasks read the shards, and a pool of workers scores them.

Only the command's own process writes, so a worker may die or repeat a chunk and do no harm.
"""

import json
import logging
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import ray
import ray.data
from ray.data.exceptions import ExecutionTimeoutError
from ray.exceptions import RayError
from tqdm import tqdm

from ..errors import InputError
from ..tables.conversations import CONVERSATION, Turn
from ..tables.inputs import Input, Piece
from ..tables.picture_cells import Unread
from ..tables.posts import Posts
from . import checkpoints, cluster
from .checkpoints import CHUNK_SIZE, Checkpoints
from .job import Job

WORKERS_PER_READER = 16

Batch = dict[str, Any]


def compute_all(
    start: Callable[[], Job],
    job: Job,
    given: Input,
    saved: Checkpoints,
    workers: int | None,
    bar: "tqdm[Any]",
) -> None:
    """Save the results of every chunk that `saved` lacks."""
    _configure()
    plan = cluster.plan(job, [node["Resources"] for node in ray.nodes() if node["Alive"]])
    count = min(workers or plan.workers, given.total // CHUNK_SIZE + len(given.pieces))
    first = next(posts for piece in given.pieces for posts in piece(CHUNK_SIZE))
    chunks = (
        ray.data.from_items(list(range(len(given.pieces))), override_num_blocks=len(given.pieces))
        .map_batches(
            partial(_read, pieces=given.pieces),
            batch_size=None,
            compute=ray.data.TaskPoolStrategy(size=1 + count // WORKERS_PER_READER),
            num_cpus=0,  # the workers hold every core
        )
        .map_batches(
            _Worker,
            fn_constructor_args=[start, saved, first, saved.path(first), Path.cwd(), plan.cpus],
            batch_size=1,
            compute=ray.data.ActorPoolStrategy(
                min_size=1, initial_size=count, max_size=count, max_tasks_in_flight_per_actor=2
            ),
            num_cpus=plan.cpus,
            num_gpus=plan.gpus,
            memory=plan.memory,
        )
    )
    try:
        for done in chunks.iter_batches(batch_size=None, prefetch_batches=0):
            for name, size, encoded in zip(done["name"], done["size"], done["data"], strict=True):
                if encoded:
                    checkpoints.save(saved.folder / name, encoded)
                bar.update(int(size))
    except (RayError, ExecutionTimeoutError) as error:
        raise InputError(f"The run failed on Ray: {_cause(error)}") from error


def _configure() -> None:
    context = ray.data.DataContext.get_current()
    context.target_max_block_size = 1  # a block for each chunk, so that chunks spread out
    context.enable_progress_bars = context.print_on_execution_start = False
    for handler in logging.getLogger("ray.data").handlers:
        if handler.name == "console":  # its log file keeps everything
            handler.setLevel(logging.CRITICAL)


def _cause(error: Exception) -> str:
    """Ray's message, or our own where a worker raised one, which Ray wraps in tracebacks."""
    ours = re.search(r"InputError: (.*)", str(error))
    return ours[1] if ours else str(error)


def _read(batch: Batch, pieces: Sequence[Piece]) -> Iterator[Batch]:
    # Saved chunks pass too: Ray needs a task that it runs again to give the same blocks again.
    for number in batch["item"]:
        for posts in pieces[number](CHUNK_SIZE):
            yield {"posts": [_pack(posts)]}


def _pack(posts: Posts) -> str:
    """All but the input's other columns, which a worker does not need."""
    rest = {name: value for name, value in vars(posts).items() if name != "table"}
    return json.dumps(rest, default=_packed_picture)


def _packed_picture(picture: bytes | Unread | Turn) -> dict[str, Any]:
    return {"bytes": b64encode(picture).decode()} if isinstance(picture, bytes) else vars(picture)


def _unpack(packed: str) -> Posts:
    def picture(own: Any) -> Any:
        if isinstance(own, dict):
            return b64decode(own["bytes"]) if "bytes" in own else Unread(**own)
        return tuple(map(picture, own)) if isinstance(own, list) else own

    def cell(column: str, own: Any) -> Any:
        if column == CONVERSATION and own:
            earlier = ({name: cell(name, c) for name, c in post.items()} for post in own["earlier"])
            return Turn(own["conversation"], tuple(earlier))
        return picture(own) if column in ("image", "video") else own

    posts = Posts(table=pd.DataFrame(), **json.loads(packed))
    for name, cells in posts.inputs.items():
        posts.inputs[name] = [cell(name, own) for own in cells]
    return posts


class _Worker:
    def __init__(
        self,
        start: Callable[[], Job],
        saved: Checkpoints,
        first: Posts,
        first_path: Path,
        directory: Path,
        threads: int,
    ) -> None:
        os.environ["OMP_NUM_THREADS"] = str(max(threads, 1))
        with suppress(OSError):
            os.chdir(directory)  # where the relative paths among the options start
        self.start, self.saved, self.first, self.first_path = start, saved, first, first_path

    @cached_property
    def job(self) -> Job:
        """Started on first use, as Ray prints tracebacks for an error in a constructor."""
        job = self.start()
        if Checkpoints(self.saved.folder, job.fingerprint).path(self.first) != self.first_path:
            raise InputError(
                f"{ray.util.get_node_ip_address()} has other pictures, another model or other "
                "versions than this machine. Put the files on shared storage, under one path."
            )
        return job

    def __call__(self, batch: Batch) -> Iterator[Batch]:
        for packed in batch["posts"]:
            posts = _unpack(packed)
            path, encoded = self.saved.path(posts), b""
            if checkpoints.load(path) is None:
                encoded = checkpoints.encode(self.job.compute(posts, tqdm(disable=True)))
            yield {"name": [path.name], "size": [len(posts)], "data": np.array([encoded], object)}
