"""From a cell of the image column to a file on this machine."""

import os
import re
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import urlsplit
from urllib.request import url2pathname

from .cells import fold

WEB_ADDRESS = re.compile(r"\s*(?!file:)[a-z][a-z0-9+]+://", re.IGNORECASE)


def is_file(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path.is_file raises on a name that is too long


def is_web_address(picture: object) -> bool:
    return isinstance(picture, str) and bool(WEB_ADDRESS.match(picture))


class PicturePaths:
    """Resolves paths against one folder, also those written on another system."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._listings: dict[Path, dict[str, str | None]] = {}

    def resolve(self, cell: str) -> str | None:
        """The file's path; None for a blank cell. What is not found keeps its plain reading."""
        name = cell.strip().strip('"')  # Windows' "Copy as path" adds the quotes
        if name.lower().startswith("file:///"):
            name = url2pathname(urlsplit(name).path)
        if not name:
            return None
        if WEB_ADDRESS.match(name):
            return self._archived.get(name.rpartition("/")[2], name)
        plain = self.folder / os.path.expanduser(name)  # noqa: PTH111  Path's raises on "~x.jpg"
        if is_file(plain):
            return str(plain)
        written = PureWindowsPath(name)
        if written.drive and not Path(name).is_absolute():
            # That drive is not on this system: look for the path's end, longest first.
            readings = [written.parts[start:] for start in range(1, len(written.parts))]
        else:
            # Mastodon's archive starts its own paths with a slash, and at times with more folders.
            inside = re.sub(r"^/(.*/(?=media_attachments/))?", "", name)
            readings = [Path(own.replace("\\", "/")).parts for own in (name, inside)]
        return str(next(filter(None, map(self._find, readings)), plain))

    @cached_property
    def _archived(self) -> dict[str, str]:
        """An X archive keeps each picture as the tweet's id and the end of its web address."""
        files = (self.folder / "tweets_media").glob("*-*")
        return {file.name.partition("-")[2]: str(file) for file in files}

    def _find(self, parts: tuple[str, ...]) -> Path | None:
        """Follow the parts as Windows and macOS do, blind to case and Unicode form."""
        path = self.folder
        for part in parts:
            if os.path.exists(path / part):  # noqa: PTH110  as in is_file
                path /= part
            elif actual := self._listing(path).get(fold(part)):
                path /= actual
            else:
                return None
        return path if is_file(path) else None

    def _listing(self, folder: Path) -> dict[str, str | None]:
        """Folded names to real ones, or to None where two files share a folded name."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for entry in folder.glob("*"):
                key = fold(entry.name)
                listing[key] = None if key in listing else entry.name
        return self._listings[folder]
