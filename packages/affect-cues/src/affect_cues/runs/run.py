"""Stream posts through a job and into a table, keeping what is done until the table is whole."""

import errno
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from ..errors import InputError
from ..tables.formats import format_of
from ..tables.inputs import Input, open_input
from ..tables.posts import Posts
from ..tables.writer import TableWriter
from . import checkpoints, cluster
from .checkpoints import CHUNK_SIZE, Checkpoints
from .job import Job

log = logging.getLogger(__name__)


def run_job(
    start: Callable[[], Job],
    posts: str | PathLike[str],
    out: str | PathLike[str] | None,
    *,
    ray: str | None = None,
    workers: int | None = None,
    quiet: bool = False,
    **options: Any,
) -> Counter[str]:
    """Write each post with its results, and count the statuses.

    A call that follows one that was stopped goes on from the results in ``<out>.unfinished``.

    Args:
        start: Makes the job. It is called here, and once in each of Ray's workers.
        posts: A table, a folder of Parquet shards, or a folder of pictures.
        out: The file to write. None or ``"-"`` writes CSV to standard output, and keeps nothing.
        ray: The address of a Ray cluster to compute on, or ``"local"`` to start one.
        workers: The number of Ray's workers. The default is as many as the cluster has room for.
        quiet: Show no progress.
        options: The fields of `ReadOptions`.
    """
    source = Path(posts)
    if workers and not ray:
        raise InputError("--workers needs --ray. Without it, one process uses all the cores.")
    if out is None or str(out) == "-":
        if ray:
            raise InputError("--ray needs a results file. Name one with -o.")
        given = open_input(source, None, progress=not quiet, **options)
        return _write(given, TableWriter(None), start().compute, quiet)

    target = Path(out)
    folder = Path(f"{target.resolve()}.unfinished")
    writer = TableWriter(target, source=source, drafts=folder)
    if ray:
        cluster.check(ray)
    with checkpoints.hold(folder), _explaining_a_stop(target, folder):
        given = open_input(source, target, progress=not quiet, **options)
        format_of(target).check_room(given.total)
        job = start()
        saved = Checkpoints(folder, job.fingerprint)
        if checkpoints.has_results(folder):
            log.warning(f"Going on from {folder.name}. Whatever has changed since is done again.")
        if ray:
            with cluster.connect(ray), _progress(given, "Computing", quiet) as bar:
                from .ray_data import compute_all

                compute_all(start, job, given, saved, workers, bar)
        results = partial(_results, saved, _missing if ray else job.compute)
        return _write(given, writer, results, quiet, "Writing" if ray else None)


def _results(
    saved: Checkpoints, compute: Callable[..., pd.DataFrame], posts: Posts, bar: "tqdm[Any]"
) -> pd.DataFrame:
    path = saved.path(posts)
    while (results := checkpoints.load(path)) is None:  # read back, so a resumed run cannot differ
        checkpoints.save(path, checkpoints.encode(compute(posts, bar)))
    return results


def _missing(posts: Posts, bar: "tqdm[Any]") -> pd.DataFrame:
    raise InputError(
        f"The posts or pictures in rows {posts.rows[0]:,} to {posts.rows[-1]:,} changed during the "
        "run, or are not the same on every machine. Put them on shared storage."
    )


def _write(
    given: Input,
    writer: TableWriter,
    results_of: Callable[[Posts, "tqdm[Any]"], pd.DataFrame],
    quiet: bool,
    title: str | None = None,
) -> Counter[str]:
    statuses: Counter[str] = Counter()
    with writer, _progress(given, title, quiet) as bar:
        for piece in given.pieces:
            for posts in piece(CHUNK_SIZE):
                results = results_of(posts, bar)
                writer.write(posts.table, results)
                statuses.update(results["status"].tolist())
                bar.update(statuses.total() - bar.n)
        if statuses.total() != given.total:
            raise InputError(
                f"The input changed during the run, from {given.total:,} posts to "
                f"{statuses.total():,}."
            )
    return statuses


def _progress(given: Input, title: str | None, quiet: bool) -> "tqdm[Any]":
    return tqdm(desc=title, total=given.total, unit="post", delay=1, disable=quiet)


@contextmanager
def _explaining_a_stop(target: Path, folder: Path) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OSError, InputError) as error:
        if checkpoints.has_results(folder):
            log.warning(f"What is done is kept in {folder}. The same command goes on from there.")
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InputError(f"The disk is full, so {target} is not written. Make room.") from error
        raise
