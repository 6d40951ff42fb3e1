"""Many pictures in, one table of cues out."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pandas as pd

from ..errors import InputError
from ..runtime import thread_count
from ..sources import Sources
from . import colour, face, structure
from .read import PictureSource, read_picture
from .square import Square

IMAGE_GROUPS = {
    group: tuple(cue.name for cue in module.CUES)
    for group, module in {"face": face, "chr": colour, "str": structure}.items()
}
Row = tuple[np.ndarray, str]


def image_cues(
    images: Iterable[PictureSource] | PictureSource,
    *,
    groups: Iterable[str] | None = None,
    sources: Sources = Sources(),
) -> pd.DataFrame:
    """The cues of each picture, as a table with one row per picture.

    Args:
        images: A list, Series or generator of anything that `read_picture` reads. A Series keeps
            its index. A missing or unreadable picture gets zero cues.
        groups: Any of ``"face"``, ``"chr"`` and ``"str"``; all by default. Only these are computed.
        sources: The expression model to use.

    Returns:
        The groups' columns, then `n_faces` (with the group ``"face"``) and `status`: "ok", or what
        was wrong with the picture.

    >>> image_cues([None], groups=["chr"]).loc[0, "status"]
    'no picture'
    """
    asked = IMAGE_GROUPS if groups is None else [groups] if isinstance(groups, str) else groups
    chosen = set(asked)
    if unknown := sorted(chosen - IMAGE_GROUPS.keys()):
        raise InputError(
            f"Unknown picture cue group {unknown[0]!r}. Choose from {', '.join(IMAGE_GROUPS)}."
        )
    columns = [name for group in IMAGE_GROUPS if group in chosen for name in IMAGE_GROUPS[group]]
    finder = face.load_finder(sources.face) if "face" in chosen else None
    columns += ["n_faces"] if finder else []

    def row(source: PictureSource) -> Row:
        picture = read_picture(source)
        if picture.pixels is None:
            return np.zeros(len(columns)), picture.status
        cues: dict[str, float] = {}
        if finder:
            faces = face.faces_of_pixels(picture.pixels, finder)
            cues |= face.mean_emotions(faces) | {"n_faces": len(faces)}
        if chosen & {"chr", "str"}:
            square = Square.of(picture.pixels)
            cues |= colour.chr_of_square(square) if "chr" in chosen else {}
            cues |= structure.str_of_square(square) if "str" in chosen else {}
        return np.array([cues[name] for name in columns]), picture.status

    rows = list(_in_threads(row, _each(images)))
    values = np.reshape([cues for cues, _ in rows], (len(rows), len(columns)))
    table = pd.DataFrame(values, images.index if isinstance(images, pd.Series) else None, columns)
    table["status"] = pd.array([status for _, status in rows], dtype="str")
    return table.astype({"n_faces": int}) if finder else table


def _each(images: Iterable[PictureSource] | PictureSource) -> Iterator[PictureSource]:
    if isinstance(images, pd.DataFrame):
        raise InputError("image_cues takes one column of pictures, such as table['image'].")
    one_array = isinstance(images, np.ndarray) and images.ndim in {2, 3}
    if one_array or isinstance(images, str | bytes) or not isinstance(images, Iterable):
        images = [images]  # type: ignore[list-item]
    for source in images:
        # An image or array is read at once, as a generator may close or overwrite it next.
        yield source if isinstance(source, str | bytes | os.PathLike) else read_picture(source)


def _in_threads(
    row: Callable[[PictureSource], Row], pictures: Iterable[PictureSource]
) -> Iterator[Row]:
    """Like Executor.map, but takes only a few pictures ahead, so that memory stays level."""
    threads = thread_count()
    waiting: deque[Future[Row]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for picture in pictures:
            waiting.append(pool.submit(row, picture))
            if len(waiting) > 4 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
