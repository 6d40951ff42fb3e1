"""What the machine gives: cores, with one thread for each post, and a folder for the cache."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from joblib import cpu_count
from platformdirs import user_cache_path

from .errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """All cores, unless OMP_NUM_THREADS sets a number, as joblib does in its workers."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() and int(limit) else cpu_count()


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like Executor.map, but takes only a few items ahead, so that memory stays level."""
    threads = thread_count()
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > 4 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)


def cache_folder() -> Path:
    """The folder that COGSENT_CACHE names, or else the platform's usual one."""
    return Path(os.environ.get("COGSENT_CACHE") or user_cache_path("cogsent"))


def open_onnx(path: Path, threads: int = 1) -> Any:
    """An ONNX Runtime session on the CPU, which sends no telemetry."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # frees idle cores
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(
        path,
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # its kernel is slower than the two it joins
    )


def open_model(path: Path) -> Any:
    """A session of a model that ships in this package or in a dependency."""
    try:
        return open_onnx(path)
    except Exception as error:  # onnxruntime's errors share no narrower class
        raise InputError(f"{path} is missing or damaged. Reinstall affect-cues.") from error
