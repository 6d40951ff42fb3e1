"""The results of an unfinished run, in a file for each chunk of posts.

A file is named by a digest of all that its values depend on, so it can never be stale: other
posts, pictures, options or models have other names.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
from filelock import FileLock, Timeout

from ..checksums import sealed, unsealed
from ..errors import InputError
from ..tables.picture_cells import Unread
from ..tables.posts import Posts
from ..targets import DRAFT_PREFIX, atomic_path

CHUNK_SIZE = 128  # seconds of work on a laptop, and the same everywhere, so that any run resumes
SUFFIX = ".chunk"


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    fingerprint: str

    def path(self, posts: Posts) -> Path:
        cells = [*posts.images, *posts.videos]
        each = (own for cell in cells for own in (cell if type(cell) is tuple else [cell]))
        stamps = [_stamp(picture) for picture in each if isinstance(picture, str)]
        about = json.dumps([self.fingerprint, posts.inputs, stamps], default=_described)
        return self.folder / (hashlib.sha256(about.encode()).hexdigest()[:32] + SUFFIX)


def _described(picture: bytes | Unread) -> str:
    return hashlib.sha256(picture).hexdigest() if isinstance(picture, bytes) else repr(picture)


def _stamp(image: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(image)  # noqa: PTH116  a Path would take as long as the call
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_mode


def encode(results: pd.DataFrame) -> bytes:
    table, sink = pa.Table.from_pandas(results, preserve_index=False), pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def save(path: Path, encoded: bytes) -> None:
    with atomic_path(path) as draft:
        draft.write_bytes(sealed(encoded))


def load(path: Path) -> pd.DataFrame | None:
    """None if the chunk is not there or is damaged, so that it is computed again."""
    encoded = unsealed(path.read_bytes()) if path.exists() else None
    return None if encoded is None else pa.ipc.open_file(encoded).read_pandas()


def has_results(folder: Path) -> bool:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        return any(entry.name.endswith(SUFFIX) for entry in entries)
    return False


@contextmanager
def hold(folder: Path) -> Iterator[None]:
    """Keep other runs out of the folder. It goes at the end, unless a failure leaves results."""
    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is writing {folder.with_suffix('')}. Wait for it, or write elsewhere."
        ) from None
    try:
        for draft in folder.glob(f"{DRAFT_PREFIX}*"):  # left by a run that was killed
            shutil.rmtree(draft)
        yield
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(SUFFIX):
                    Path(entry).unlink()
    finally:
        lock.release()
        if not has_results(folder):
            with suppress(OSError):  # the folder holds a file that is not ours
                Path(lock.lock_file).unlink(missing_ok=True)
                folder.rmdir()
