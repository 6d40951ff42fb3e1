"""Uploaded pictures and clips. A name in a request only ever picks among them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from typing import Any

from affect_cues import InputError, Unread, label_key, pictures_in
from fastapi import UploadFile
from PIL import Image

from cogsent_models.app.server.limits import Limits

NOT_UPLOADED = Unread("picture not uploaded")
AMBIGUOUS = Unread("picture name ambiguous: upload the whole folder")
MAX_DEPTH = 16

Source = UploadFile | bytes | Unread
Parts = tuple[str, ...]


def contents(posts: Sequence[Sequence[Source]], limits: Limits) -> list[list[bytes | Unread]]:
    """What the model reads of each post's files. One that many posts name is held once."""
    read = {
        own: own if isinstance(own, Unread) else _checked(_bytes(own), limits)
        for own in {own for post in posts for own in post}
    }
    return [[read[own] for own in post] for post in posts]


def _bytes(source: UploadFile | bytes) -> bytes:
    if isinstance(source, bytes):
        return source
    source.file.seek(0)
    return source.file.read()


def _checked(data: bytes, limits: Limits) -> bytes | Unread:
    """A picture that is too large is known from its header."""
    too_large = Unread(f"picture over the limit of {limits.megapixels} megapixels")
    with suppress(Exception):  # the model's status names any other fault
        try:
            with Image.open(BytesIO(data)) as image:
                return too_large if image.width * image.height > limits.megapixels * 10**6 else data
        except Image.DecompressionBombError:
            return too_large
    return data


def match(
    cells: Sequence[Any], uploads: Sequence[UploadFile], noun: str = "pictures"
) -> list[list[Source]]:
    """Each post's pictures. A name finds the upload with its path, or with the end of its path.

    Browsers send a file without its folders, so `img/a.jpg` finds `a.jpg`, unless the posts also
    name `old/a.jpg`. A chosen folder comes with its own name, so it also finds `all/img/a.jpg`.
    """
    whole, endings = defaultdict(list), defaultdict(list)
    for upload in uploads:
        path = _parts((upload.filename or "").replace("%22", '"'))  # as forms escape a quote
        whole[path].append(upload)
        for ending in _endings(path):
            endings[ending].append(upload)
    tops = {path[:1] for path in whole}
    # An X archive keeps each picture as the tweet's id and the end of its web address.
    archived = {re.sub(r"^\d+-", "", path[-1]): own for path, own in whole.items() if path}
    folder = tops.pop() if len(tops) == 1 else ()

    def candidates(path: Parts) -> list[UploadFile]:
        shorter = (whole[ending] for ending in _endings(path) if ending in whole)
        in_folder = whole.get(folder + path)
        of_address = archived.get(path[-1], []) if path[:1] == ("https:",) else []
        return whole.get(path) or in_folder or endings.get(path) or next(shorter, of_address)

    def exists(name: str) -> bool:
        """Of "img/a.jpg;img/b.jpg", the end "b.jpg" is too little."""
        return any(
            len(pictures_in("/".join(own), lambda name: False)) > 1 and own in endings
            for own in _endings(_parts(name))
        )

    posts = [pictures_in(cell, exists) for cell in cells]
    paths = {own: _parts(own) for post in posts for own in post if isinstance(own, str)}
    found = {path: candidates(path) for path in paths.values()}
    if found and not any(found.values()):
        example = next(iter(paths))
        raise InputError(
            f"None of the {noun} that the posts name was uploaded, such as {example!r:.200}. "
            "Upload them too, or score the texts alone: the server opens no path or address."
        )
    claims = Counter(own[0] for own in found.values() if len(own) == 1)

    def choose(picture: Any) -> Source:
        if not isinstance(picture, str):
            return picture if isinstance(picture, bytes | Unread) else NOT_UPLOADED
        own = found[path := paths[picture]]
        if len(own) == 1 and (path in whole or claims[own[0]] == 1):
            return own[0]
        return AMBIGUOUS if own else NOT_UPLOADED

    return [list(map(choose, post)) for post in posts]


def _parts(name: str) -> Parts:
    parts = label_key(name).strip('"').replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".", ".."))[-MAX_DEPTH:]


def _endings(path: Parts) -> list[Parts]:
    """Longest first."""
    return [path[start:] for start in range(len(path))]
