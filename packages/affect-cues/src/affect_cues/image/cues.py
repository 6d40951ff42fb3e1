"""Many pictures in, one table of cues out."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..columns import Groups, chosen_groups
from ..errors import InputError
from ..runtime import in_threads
from ..sources import Sources
from ..tables.picture_cells import pictures_in
from . import colour, face, structure
from .pixels import Pixels
from .read import PictureSource, read_picture
from .square import Square

IMAGE_GROUPS = {
    group: tuple(cue.name for cue in module.CUES)
    for group, module in {"face": face, "chr": colour, "str": structure}.items()
}
Row = tuple[np.ndarray, str]


def image_cues(
    images: Iterable[Any] | PictureSource,
    *,
    groups: Iterable[str] | None = None,
    sources: Sources = Sources(),
) -> pd.DataFrame:
    """The cues of each picture, as a table with one row per item.

    Args:
        images: A list, Series or generator of anything that `read_picture` reads. A Series keeps
            its index. A missing or unreadable picture has missing values, and one with no face
            has them in that group. An item may hold a post's several pictures, whose cues are
            averaged and whose faces are taken together.
        groups: Any of ``"face"``, ``"chr"`` and ``"str"``; all by default. Only these are computed.
        sources: The expression model to use.

    Returns:
        The groups' columns, then `n_faces` (with the group ``"face"``) and `status`: "ok", or what
        was wrong with the picture.

    >>> image_cues([None], groups=["chr"]).loc[0, "status"]
    'no picture'
    """
    chosen = chosen_groups(groups, IMAGE_GROUPS, "picture")
    columns = [*chain(*chosen.values())]
    finder = face.load_finder(sources) if "face" in chosen else None
    columns += ["n_faces"] if finder else []

    def row(pictures: list[PictureSource]) -> Row:
        found, statuses, faces = [], [], list[face.Face]()
        for picture in map(read_picture, pictures):
            statuses.append(picture.status)
            if picture.pixels is not None:
                found.append(_cues_of_pixels(picture.pixels, chosen))
                faces += face.faces_of_pixels(picture.pixels, finder) if finder else []
        status = "; ".join(picture_notes(statuses)) or "ok"
        if not found:
            return np.full(len(columns), np.nan), status
        cues = {name: math.fsum(own[name] for own in found) / len(found) for name in found[0]}
        cues |= face.mean_emotions(faces) | {"n_faces": len(faces)}
        return np.array([cues[name] for name in columns]), status

    rows = list(in_threads(row, _each(images)))
    values = np.reshape([cues for cues, _ in rows], (len(rows), len(columns)))
    table = pd.DataFrame(values, images.index if isinstance(images, pd.Series) else None, columns)
    table["status"] = pd.array([status for _, status in rows], dtype="str")
    return table


def picture_notes(statuses: Sequence[str]) -> list[str]:
    """What was wrong with a post's pictures, from the status of each.

    >>> picture_notes(["ok", "picture not found"])
    ['picture not found (1 of 2)']
    """
    counts = Counter(status for status in statuses if status != "ok")
    return [
        status if count == len(statuses) else f"{status} ({count} of {len(statuses)})"
        for status, count in sorted(counts.items())
    ]


def _cues_of_pixels(pixels: Pixels, groups: Groups) -> dict[str, float]:
    if not groups.keys() & {"chr", "str"}:
        return {}
    square = Square.of(pixels)
    cues = colour.chr_of_square(square) if "chr" in groups else {}
    return cues | (structure.str_of_square(square) if "str" in groups else {})


def _each(images: Iterable[Any] | PictureSource) -> Iterator[list[PictureSource]]:
    if isinstance(images, pd.DataFrame):
        raise InputError("image_cues takes one column of pictures, such as table['image'].")
    one_array = isinstance(images, np.ndarray) and images.ndim in {2, 3}
    if one_array or isinstance(images, str | bytes) or not isinstance(images, Iterable):
        images = [images]
    for cell in images:
        # An image or array is read at once, as a generator may close or overwrite it next.
        yield [
            own if isinstance(own, str | bytes | os.PathLike) else read_picture(own)
            for own in pictures_in(cell) or [None]
        ]
