"""A table's bytes, whether or not its file is compressed."""

import bz2
import gzip
import lzma
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from ..errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Reddit's dumps are packed with a window of 2 GB.
LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
DAMAGE = (EOFError, BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, zstd.ZstdError)


def _only_file(archive: ZipFile) -> str:
    names = [
        name
        for name in archive.namelist()
        if not (name.endswith("/") or name.startswith("__MACOSX") or Path(name).name[0] == ".")
    ]
    if len(names) != 1:
        raise InputError(f"it holds {len(names):,} files. Unpack it, and name the table in it.")
    return names[0]


def _open_zip(path: Path) -> IO[bytes]:
    with ZipFile(path) as archive:  # the file that is returned keeps it open
        name = _only_file(archive)
        try:
            return archive.open(name)
        except RuntimeError as error:  # a password, or a method that Python lacks
            raise InputError(f"{error}. Unpack it first.") from error


OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: zstd.open(path, options=LONG_WINDOW),
    ".zip": _open_zip,
}


def unpacked_name(path: Path) -> Path:
    """The name that tells the format. A compressed file with no other is taken for JSON."""
    if path.suffix.lower() not in OPENERS:
        return path
    if path.suffix.lower() == ".zip":
        with _plain_errors(), ZipFile(path) as archive:
            return Path(_only_file(archive))
    return Path(path.stem if Path(path.stem).suffix else f"{path.stem}.json")


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of a table's file, which are unpacked as they are read."""
    if (opener := OPENERS.get(path.suffix.lower())) is None:
        with path.open("rb") as file:
            yield file
    else:
        with _plain_errors(), opener(path) as file:
            yield file


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """For formats that are read out of order, which would be slow in a compressed stream."""
    with ExitStack() as stack:
        file = stack.enter_context(open_unpacked(path))
        if path.suffix.lower() in OPENERS:
            shutil.copyfileobj(file, copy := stack.enter_context(TemporaryFile()))
            file = copy
        yield file


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, OSError) as error:
        if getattr(error, "errno", None):  # bz2 raises a bare OSError, and the system numbers its
            raise
        raise InputError(
            f"it is damaged, cut short, or not compressed as its name says ({error})."
        ) from error
