"""Spread decoding and cues over all cores, and keep them going while an encoder runs."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from affect_cues import thread_count
from joblib import Parallel, delayed, parallel_config

from cogsent_models.arrays import chunks

FEWEST_CORES, CORES_OF_A_WORKER = 8, 2
"""Threads fill fewer cores by themselves. On more, they would wait for Python's one lock."""
FEWEST_ITEMS = 100
"""Fewer are done before a worker has started."""
PART = 32

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[list[Item]], list[Result]]


def spread(work: Work[Item, Result], items: Sequence[Item], *, light: bool) -> Iterator[Result]:
    """The result for each item, in order. `work` gets them in parts, and may use threads.

    Work that is `light` loads only small models, so that each of several processes can hold them.
    """
    if light and len(items) >= FEWEST_ITEMS and thread_count() >= FEWEST_CORES:
        parts = _in_workers(work, items)
    elif len(items) > PART:
        parts = _in_a_thread(work, items)
    else:
        parts = iter([work([*items])])
    return (result for part in parts for result in part)


def _in_a_thread(work: Work[Item, Result], items: Sequence[Item]) -> Iterator[list[Result]]:
    with ThreadPoolExecutor(1) as thread:
        yield from thread.map(work, chunks(items, PART))


def _in_workers(work: Work[Item, Result], items: Sequence[Item]) -> Iterator[list[Result]]:
    """joblib keeps its processes for the next call, and ends them when they have long been idle."""
    workers = thread_count() // CORES_OF_A_WORKER
    parts = chunks(items, min(PART, math.ceil(len(items) / workers / 2)))
    with parallel_config("loky", inner_max_num_threads=CORES_OF_A_WORKER, max_nbytes=None):
        pool = Parallel(workers, return_as="generator", batch_size=1)
        return pool(delayed(_from_folder)(Path.cwd(), work, part) for part in parts)


def _from_folder(folder: Path, work: Work[Item, Result], part: list[Item]) -> list[Result]:
    os.chdir(folder)  # paths may be relative, and the program may have moved since the last call
    return work(part)
