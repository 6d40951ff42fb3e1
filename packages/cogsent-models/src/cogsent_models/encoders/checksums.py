"""Find damage anywhere in an encoder's weights, without reading them whole at every start."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from affect_cues import cache_folder

from cogsent_models.arrays import digest, sha256_of


def checked_folder() -> Path:
    return cache_folder() / "checked"


def record_checksum(path: Path) -> None:
    path.with_suffix(".sha256").write_text(sha256_of(path))


def is_intact(path: Path) -> bool:
    """By the checksum beside it, or the one after which the hub's cache names the file.

    A file with neither is the user's own, and passes.
    """
    wanted = path.resolve().name
    with suppress(OSError):
        wanted = path.with_suffix(".sha256").read_text(errors="replace")
    if not re.fullmatch("[0-9a-f]{64}", wanted):
        return True
    status = path.stat()
    return _matches(path.resolve(), wanted, status.st_size, status.st_mtime_ns)


@cache
def _matches(path: Path, wanted: str, *stamp: int) -> bool:
    """An empty file in the cache says that it was checked, until the weights are written to."""
    checked = checked_folder() / digest(str(path), wanted, stamp)
    with suppress(OSError):
        if checked.exists():
            return True
    if sha256_of(path) != wanted:
        return False
    with suppress(OSError):
        checked.parent.mkdir(parents=True, exist_ok=True)
        checked.touch()
    return True
