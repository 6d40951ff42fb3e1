"""Uploaded pictures. A name in a request only ever picks among them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO

from affect_cues import InputError, Picture, label_key
from fastapi import UploadFile
from PIL import Image

from cogsent_models.app.server.limits import Limits

NOT_UPLOADED = Picture(None, "picture not uploaded")
AMBIGUOUS = Picture(None, "picture name ambiguous: upload the whole folder")
MAX_DEPTH = 16

Source = UploadFile | Picture | None
Parts = tuple[str, ...]


def content(source: Source, limits: Limits) -> bytes | Picture | None:
    """What the model reads. A picture that is too large is known from its header."""
    if source is None or isinstance(source, Picture):
        return source
    source.file.seek(0)
    data = source.file.read()
    too_large = Picture(None, f"picture over the limit of {limits.megapixels} megapixels")
    with suppress(Exception):  # the model's status names any other fault
        try:
            with Image.open(BytesIO(data)) as image:
                return too_large if image.width * image.height > limits.megapixels * 10**6 else data
        except Image.DecompressionBombError:
            return too_large
    return data


def match(names: Sequence[str | None], uploads: Sequence[UploadFile]) -> list[Source]:
    """Each name's upload: the one with the same path, or else whose path ends as the name does.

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
    folder = tops.pop() if len(tops) == 1 else ()

    def candidates(path: Parts) -> list[UploadFile]:
        shorter = (whole[ending] for ending in _endings(path) if ending in whole)
        in_folder = whole.get(folder + path)
        return whole.get(path) or in_folder or endings.get(path) or next(shorter, [])

    paths = [_parts(name or "") for name in names]
    found = {path: candidates(path) for path in paths if path}
    if found and not any(found.values()):
        example = next(name for name, path in zip(names, paths, strict=True) if path)
        raise InputError(
            f"None of the pictures that the posts name was uploaded, such as {example!r:.200}. "
            "Upload them too, or score the texts alone: the server opens no path or address."
        )
    claims = Counter(own[0] for own in found.values() if len(own) == 1)

    def choose(path: Parts) -> Source:
        own = found[path]
        if len(own) == 1 and (path in whole or claims[own[0]] == 1):
            return own[0]
        return AMBIGUOUS if own else NOT_UPLOADED

    return [choose(path) if path else None for path in paths]


def _parts(name: str) -> Parts:
    parts = label_key(name).strip('"').replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".", ".."))[-MAX_DEPTH:]


def _endings(path: Parts) -> list[Parts]:
    """Longest first."""
    return [path[start:] for start in range(len(path))]
