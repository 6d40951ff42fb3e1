"""Cues and frozen features on disk, keyed by content and by all that changes their values.

Each entry is a file with a checksum. That needs no lock, so it is safe on a network drive too.
"""

import logging
import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from affect_cues import InputError, cache_folder, downloads_folder, sealed, unsealed
from pydantic import TypeAdapter
from safetensors.numpy import load, save

from cogsent_models.encoders.checksums import checked_folder
from cogsent_models.encoders.conversions import conversions
from cogsent_models.notes import Note
from cogsent_models.streams.stream import Reading

GIGABYTES = 8
SHELVES = 256
"""The first two digits of a key name its folder, and each folder keeps to its share of the size."""
SHELF = "[0-9a-f][0-9a-f]"
REST: TypeAdapter[Any] = TypeAdapter(tuple[tuple[Note, ...], str, dict[str, str]])
"""What a reading holds beside its arrays."""

log = logging.getLogger(__name__)


def size_limit() -> int:
    """In bytes: the gigabytes that COGSENT_CACHE_GB names, or else `GIGABYTES`."""
    asked = os.environ.get("COGSENT_CACHE_GB") or str(GIGABYTES)
    if not asked.replace(".", "", 1).isdecimal():
        raise InputError(f"COGSENT_CACHE_GB is {asked!r}. Give a number of gigabytes, such as 2.5.")
    return int(float(asked) * 10**9)


def checkpoint(key: str) -> Path:
    """The file that an unfinished training goes on from."""
    return cache_folder() / "checkpoints" / f"{key}.safetensors"


def checkpoints() -> list[Path]:
    pattern = checkpoint("*")
    return list(pattern.parent.glob(pattern.name))


def empty() -> None:
    """Delete what we put in the cache folder, and nothing else that is there."""
    features = FeatureCache()
    features.clear()
    for path in (*checkpoints(), *features.folder.glob("cache.db*")):
        path.unlink(missing_ok=True)
    for folder in (*downloads_folder().glob(SHELF), *conversions()):
        shutil.rmtree(folder)
    for marker in checked_folder().glob("[0-9a-f]" * 32):
        marker.unlink()


def store(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, in a folder that only this user can read.

    Unlike `atomic_path`, it does not wait for the disk: the checksum shows what a power cut left.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_suffix(f".{secrets.token_hex(8)}")
    try:
        draft.write_bytes(sealed(content))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def stored(path: Path) -> bytes | None:
    """What `store` wrote, or None if it is not there or is damaged."""
    with suppress(OSError):
        return unsealed(path.read_bytes())
    return None


def to_bytes(reading: Reading) -> bytes:
    cues, tokens, *rest = reading
    arrays = {"cues": cues, "tokens": tokens, "rest": np.frombuffer(REST.dump_json((*rest,)), "u1")}
    # safetensors writes an array's memory as it lies, whatever its strides.
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def from_bytes(data: bytes) -> Reading:
    arrays = load(data)
    return Reading(arrays["cues"], arrays["tokens"], *REST.validate_json(arrays["rest"].tobytes()))


class FeatureCache:
    """Safe to share between processes, and to kill. Past its size limit, the oldest entries go.

    Keys are digests. If the folder cannot be written, the work goes on without it.
    """

    def __init__(self) -> None:
        self.folder, self.room = cache_folder() / "features", size_limit() // SHELVES
        self.writable = self.room > 0

    def read(self, keys: Iterable[str]) -> dict[str, Reading]:
        """The readings that are stored under any of these keys."""
        found = {key: stored(self._path(key)) for key in keys}
        return {key: from_bytes(data) for key, data in found.items() if data}

    def write(self, readings: Mapping[str, Reading]) -> None:
        try:
            for key, reading in readings.items() if self.writable else ():
                store(path := self._path(key), data := to_bytes(reading))
                # By the key's chance, a folder is measured each time that it has grown a twentieth.
                if int(key[-8:], 16) / 16**8 < 20 * len(data) / self.room:
                    self._trim(path.parent)
        except OSError as error:
            self.writable = False
            log.warning(f"Going on without the cache ({error}). COGSENT_CACHE names its folder.")

    def entries(self) -> list[Path]:
        return list(self.folder.glob(f"{SHELF}/*"))

    def clear(self) -> None:
        for shelf in self.folder.glob(SHELF):
            shutil.rmtree(shelf, ignore_errors=True)  # a run may be adding to it

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / key[2:]

    def _trim(self, shelf: Path) -> None:
        with suppress(FileNotFoundError):  # another process is at it too
            files = [(path.stat(), path) for path in shelf.iterdir()]
            left = self.room
            for status, path in sorted(files, key=lambda own: -own[0].st_mtime_ns):
                if (left := left - status.st_size) < 0:
                    path.unlink()
