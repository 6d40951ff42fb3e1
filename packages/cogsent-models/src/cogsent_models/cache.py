"""Cues and frozen features on disk, keyed by content and by all that changes their values."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import diskcache
import numpy as np
from affect_cues import InputError
from platformdirs import user_cache_path
from safetensors import SafetensorError

from cogsent_models.batches import Side

GIGABYTES = 8


def cache_folder() -> Path:
    """The folder that COGSENT_CACHE names, or else the platform's usual one."""
    return Path(os.environ.get("COGSENT_CACHE") or user_cache_path("cogsent"))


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


def checkpoints() -> list[Path]:
    """The files that unfinished trainings go on from."""
    return list((cache_folder() / "checkpoints").glob("*.safetensors"))


@using_cache()
def empty() -> None:
    """Delete what we put in the cache folder, and nothing else that is there."""
    for path in checkpoints():
        path.unlink(missing_ok=True)
    try:
        FeatureCache().store.clear(retry=True)  # safe beside a run that is using it
    except (InputError, sqlite3.DatabaseError):
        for path in (cache_folder() / "features").glob("cache.db*"):
            path.unlink()


def digest(*parts: object) -> str:
    """A key for arrays, and for values whose `repr` says all about them."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hashed.update(np.ascontiguousarray(part).data)
            part = (part.shape, part.dtype)
        hashed.update(f"{part!a}\0".encode())
    return hashed.hexdigest()[:32]


class FeatureCache:
    """Safe to share between processes, and to kill. Past its size limit, the oldest entries go."""

    @using_cache()
    def __init__(self) -> None:
        self.store = diskcache.Cache(
            cache_folder() / "features", size_limit=size_limit(), disk_min_file_size=2**20
        )

    @using_cache()
    def read(self, keys: Iterable[str]) -> dict[str, Side]:
        """The sides that are stored under any of these keys."""
        stored = {key: self.store.get(key, retry=True) for key in keys}
        return {key: Side.from_bytes(data) for key, data in stored.items() if data}

    @using_cache()
    def write(self, sides: Mapping[str, Side]) -> None:
        with self.store.transact(retry=True):
            for key, side in sides.items():
                self.store[key] = side.to_bytes()
