"""Find a data set's files in a folder or an archive, and read them."""

import re
import shutil
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

from affect_cues import InputError
from platformdirs import user_cache_path


def folder_of(path: str | PathLike[str]) -> Path:
    """The folder itself, or the one that a zip archive unpacks to."""
    return _unpacked(Path(path)) if Path(path).is_file() else Path(path)


def find(path: str | PathLike[str], name: str, title: str, where_to_get: str) -> Path:
    """The file `name`, at most two folders below a folder or within a zip archive."""
    folder = folder_of(path)
    for depth in ("", "*/", "*/*/"):
        found = sorted(folder.glob(depth + name))
        if len(found) > 1:
            raise InputError(f"{path} has both {found[0]} and {found[1]}. Name one's folder.")
        if found:
            return found[0].resolve()
    raise InputError(f"There is no {title} in {path}: it lacks {name}. {where_to_get}")


def label_lines(path: Path, pattern: str, example: str, title: str) -> Iterator[re.Match[str]]:
    """Match each line after the header."""
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines[1:], start=2):
        if found := re.fullmatch(pattern, line.strip()):
            yield found
        elif line.strip():
            raise wrong_line(path, number, line, example, title)


def wrong_line(path: Path, number: int, line: str, example: str, title: str) -> InputError:
    return InputError(
        f"{path}, line {number}: expected a line such as {example!r}, but found {line[:60]!r}. "
        f"Is this {title}?"
    )


def text_in(path: Path, encoding: str) -> str:
    """A post's text, which is empty if its file is not there."""
    return path.read_text(encoding, errors="replace").strip() if path.is_file() else ""


def _unpacked(archive: Path) -> Path:
    """Unpack into the user's cache folder, once."""
    stat = archive.stat()
    home = user_cache_path("cogsent-bench", ensure_exists=True)
    folder = home / f"{archive.stem}-{stat.st_size}-{stat.st_mtime_ns}"
    if not folder.exists():
        with TemporaryDirectory(dir=home) as temporary:
            try:
                shutil.unpack_archive(archive, Path(temporary, "files"), "zip")
            except (shutil.ReadError, BadZipFile) as error:
                raise InputError(
                    f"{archive} is not a whole zip archive. Unpack it, and name the folder."
                ) from error
            Path(temporary, "files").rename(folder)
    return folder
