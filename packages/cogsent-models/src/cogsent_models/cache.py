"""Cues and frozen features on disk, keyed by content and by all that changes their values."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import diskcache
import numpy as np
from affect_cues import InputError
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load, save

SIZE_LIMIT = 8 * 2**30

Item = TypeVar("Item")


def cache_folder() -> Path:
    """The folder that COGSENT_CACHE names, or else the platform's usual one."""
    return Path(os.environ.get("COGSENT_CACHE") or user_cache_path("cogsent"))


@contextmanager
def using_cache() -> Iterator[None]:
    """Turn a fault of the cache's files into an error that names the fix."""
    try:
        yield
    except (OSError, sqlite3.Error, SafetensorError) as error:
        raise InputError(
            f"The cache in {cache_folder()} is damaged, full or not writable ({error}). Delete it, "
            f"or name another folder in the variable COGSENT_CACHE."
        ) from error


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
    """Safe to share between processes. Past `SIZE_LIMIT`, the oldest entries go."""

    @using_cache()
    def __init__(self) -> None:
        self.store = diskcache.Cache(
            cache_folder() / "features", size_limit=SIZE_LIMIT, disk_min_file_size=2**20
        )

    def map(
        self,
        compute: Callable[[list[Item]], Sequence[np.ndarray] | np.ndarray],
        items: Sequence[Item],
        version: str,
    ) -> list[np.ndarray]:
        """`compute(items)`, computing each distinct item that is not stored yet once."""
        keys = [digest(version, item) for item in items]
        with using_cache():
            found = {key: load(data)["value"] for key in keys if (data := self.store.get(key))}
        if new := {key: item for key, item in zip(keys, items, strict=True) if key not in found}:
            values = compute(list(new.values()))
            with using_cache(), self.store.transact():
                for key, value in zip(new, values, strict=True):
                    found[key] = np.ascontiguousarray(value)
                    self.store[key] = save({"value": found[key]})
        return [found[key] for key in keys]
