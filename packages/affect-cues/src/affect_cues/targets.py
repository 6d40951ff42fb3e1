"""The file that a command writes: checked before the work, and replaced whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import InputError

DRAFT_PREFIX = ".draft-"

Inputs = str | PathLike[str] | list[str] | None


def check_target(path: Path, source: Inputs) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Make it, or write elsewhere.")
    for own in source if isinstance(source, list) else filter(None, [source]):
        if path.exists() and os.path.exists(own) and path.samefile(own):  # noqa: PTH110
            raise InputError(f"{path} is the input. Write the results to another file.")


@contextmanager
def atomic_path(
    path: str | PathLike[str],
    *,
    source: Inputs = None,
    drafts: Path | None = None,
) -> Iterator[Path]:
    """Give a path to write to. That file becomes `path` if the block ends without an error.

    Args:
        path: The file to make or replace.
        source: The file or files being read, which `path` must not replace.
        drafts: A folder on the same disk for the unfinished file. The default is that of `path`.
    """
    check_target(Path(path), source)
    target = Path(path).resolve()
    with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=drafts or target.parent) as folder:
        draft = Path(folder, Path(path).name)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        draft.replace(target)
