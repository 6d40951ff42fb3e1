"""The pictures that one cell holds: a list, names joined in a text, or the files' own bytes."""

import base64
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import regex

from .cells import bytes_text, is_missing, parsed
from .picture_paths import WEB_ADDRESS, is_file

PICTURE_EXTENSIONS = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".avif"),
    *(".heic", ".heif", ".tif", ".tiff", ".bmp", ".ppm", ".jp2"),
)
CLIP_EXTENSIONS = (
    *(".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".3gp", ".flv", ".wmv", ".mpg", ".mpeg"),
    *(".ts", ".mts", ".m2ts", ".ogv", ".qt", ".wma", ".weba", ".m4b", ".aif"),
    *(".mp3", ".m4a", ".wav", ".ogg", ".oga", ".opus", ".flac", ".aac", ".aiff", ".caf", ".amr"),
)
MOST_PICTURES = 100
LONGEST_LIST = 1_000_000  # characters
KEYS = ("bytes", "path", "fullsize", "media_url_https", "url", "uri", "src")
"""Where an object has its picture. The first two are those of Hugging Face's data sets."""

_ENDING = "|".join(map(regex.escape, (*PICTURE_EXTENSIONS, *CLIP_EXTENSIONS)))
_BETWEEN_ADDRESSES = regex.compile(
    rf"(?<![\s;,|])[\s;,|]++(?=https?://|$)|(?<={_ENDING})[;|](?![\w-]{{1,30}}=)", regex.I
)
_BETWEEN_PATHS = regex.compile(rf"[;|\n]|(?<={_ENDING})[\s,]++|[\s,](?=https?://)", regex.I)
_QUOTED_LIST = regex.compile(r"""(?:\[|c\()(?:[\s,]*+(?:'([^']*)'|"([^"]*)"))*+\s*[\])]""")
_DATA = regex.compile(r"data:[\w/+.-]*;base64,")


@dataclass(frozen=True)
class Unread:
    """Stands for a picture that could not be had. `read_picture` gives its `status`."""

    status: str
    name: str = ""


def pictures_in(cell: Any, exists: Callable[[str], bool] = is_file) -> list[Any]:
    """Each different picture of a post's cell. A name that `exists` is never split.

    >>> pictures_in("a.jpg; b.jpg"), pictures_in(["a.jpg", None]), pictures_in("")
    (['a.jpg', 'b.jpg'], ['a.jpg'], [])
    """
    found = _flat(cell, exists)
    distinct = {
        own if isinstance(own, str | bytes | os.PathLike) else id(own): own for own in found
    }
    if len(distinct) > MOST_PICTURES:
        return [Unread(f"over {MOST_PICTURES} pictures in one post")]
    return list(distinct.values())


def picture_name(picture: Any) -> str:
    """What to call one of a post's pictures: the end of its path or address, or else ""."""
    name = picture.name if isinstance(picture, Unread) else picture
    return PureWindowsPath(name).name if isinstance(name, str | os.PathLike) else ""


def as_cell(pictures: list[Any]) -> Any:
    """None for no picture, a picture for one, and a tuple for several."""
    return tuple(pictures) if len(pictures) > 1 else next(iter(pictures), None)


def _flat(cell: Any, exists: Callable[[str], bool], depth: int = 0) -> list[Any]:
    if isinstance(cell, str):
        return _in_text(cell, exists, depth)
    is_list = isinstance(cell, list | tuple) or (
        isinstance(cell, np.ndarray) and cell.ndim == 1 and cell.dtype.kind in "OU"
    )
    if is_list and depth < 4:
        return [picture for item in cell for picture in _flat(item, exists, depth + 1)]
    if isinstance(cell, dict) and depth < 4 and (keys := [key for key in KEYS if key in cell]):
        return next(filter(None, (_flat(cell[key], exists, depth + 1) for key in keys)), [])
    return [] if is_missing(cell) else [cell]


def _in_text(cell: str, exists: Callable[[str], bool], depth: int) -> list[Any]:
    text = cell.strip()
    if data := _DATA.match(text):
        with suppress(ValueError):
            return [base64.b64decode(text[data.end() :])]
        return [Unread("picture damaged")]
    if isinstance(nested := parsed(text), list | dict):
        return [cell] if exists(cell) else _flat(nested, exists, depth + 1)
    if len(text) > LONGEST_LIST:
        return [cell]
    if listed := _QUOTED_LIST.fullmatch(text):  # as NumPy and R print one
        parts = listed.captures(1) + listed.captures(2)
    else:
        parts = (_BETWEEN_ADDRESSES if WEB_ADDRESS.match(text) else _BETWEEN_PATHS).split(text)
    if text and (parts == [text] or exists(cell)):
        return [cell]
    return [name for part in parts if (name := part.strip(" \t\r,"))]


def stored_picture(cell: Any) -> Any:
    """A table's cell, in which a number is a file's name and bytes may be one."""
    if isinstance(cell, bytes) and len(cell) < 4096:
        return bytes_text(cell)
    return str(cell) if isinstance(cell, int | float) and not is_missing(cell) else cell
