"""Cues and frozen features on disk, keyed by content and by all that changes their values."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
from affect_cues import InputError, cache_folder, downloads_folder
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.numpy import load, save

from cogsent_models.notes import Note
from cogsent_models.streams.stream import Reading

GIGABYTES = 8
REST: TypeAdapter[Any] = TypeAdapter(tuple[tuple[Note, ...], str, dict[str, str]])
"""What a reading holds beside its arrays."""


def size_limit() -> int:
    """In bytes: the gigabytes that COGSENT_CACHE_GB names, or else `GIGABYTES`."""
    asked = os.environ.get("COGSENT_CACHE_GB") or str(GIGABYTES)
    if not asked.replace(".", "", 1).isdecimal():
        raise InputError(f"COGSENT_CACHE_GB is {asked!r}. Give a number of gigabytes, such as 2.5.")
    return int(float(asked) * 10**9)


@contextmanager
def using_cache() -> Iterator[None]:
    """Turn a fault of the cache's files into an error that names the fix."""
    try:
        yield
    except (OSError, sqlite3.Error, SafetensorError) as error:
        raise InputError(
            f"The cache in {cache_folder()} is damaged, full or not writable ({error}). Empty it "
            f"with `cogsent cache --clear`, or name another folder in COGSENT_CACHE."
        ) from error


def checkpoint(key: str) -> Path:
    """The file that an unfinished training goes on from."""
    return cache_folder() / "checkpoints" / f"{key}.safetensors"


def checkpoints() -> list[Path]:
    pattern = checkpoint("*")
    return list(pattern.parent.glob(pattern.name))


@using_cache()
def empty() -> None:
    """Delete what we put in the cache folder, and nothing else that is there."""
    for path in checkpoints():
        path.unlink(missing_ok=True)
    for folder in downloads_folder().glob("[0-9a-f][0-9a-f]"):
        shutil.rmtree(folder)
    try:
        FeatureCache().store.clear(retry=True)  # safe beside a run that is using it
    except (InputError, sqlite3.DatabaseError):
        for path in (cache_folder() / "features").glob("cache.db*"):
            path.unlink()


def to_bytes(reading: Reading) -> bytes:
    cues, tokens, *rest = reading
    arrays = {"cues": cues, "tokens": tokens, "rest": np.frombuffer(REST.dump_json((*rest,)), "u1")}
    # safetensors writes an array's memory as it lies, whatever its strides.
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def from_bytes(data: bytes) -> Reading:
    arrays = load(data)
    return Reading(arrays["cues"], arrays["tokens"], *REST.validate_json(arrays["rest"].tobytes()))


class FeatureCache:
    """Safe to share between processes, and to kill. Past its size limit, the oldest entries go."""

    @using_cache()
    def __init__(self) -> None:
        self.store = diskcache.Cache(
            cache_folder() / "features", size_limit=size_limit(), disk_min_file_size=2**20
        )

    @using_cache()
    def read(self, keys: Iterable[str]) -> dict[str, Reading]:
        """The readings that are stored under any of these keys."""
        stored = {key: self.store.get(key, retry=True) for key in keys}
        return {key: from_bytes(data) for key, data in stored.items() if data}

    @using_cache()
    def write(self, readings: Mapping[str, Reading]) -> None:
        with self.store.transact(retry=True):
            for key, reading in readings.items():
                self.store[key] = to_bytes(reading)
