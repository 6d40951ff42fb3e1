"""A table, a folder of pictures or a single post, each as chunks of posts."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..errors import InputError
from .reader import Posts, count_posts, read_posts

PICTURE_EXTENSIONS = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".avif"),
    *(".heic", ".heif", ".tif", ".tiff", ".bmp", ".ppm", ".jp2"),
)


class Input(NamedTuple):
    total: int
    read: Callable[[int], Iterable[Posts]]  # takes the chunk size


def table_input(path: Path, **options: Any) -> Input:
    if path.suffix.lower() in PICTURE_EXTENSIONS:
        raise InputError(f"{path} is a picture, not a table. Pass it with --image.")
    total = count_posts(path, **options)
    return Input(total, lambda size: read_posts(path, chunk_size=size, **options))


def folder_input(folder: Path) -> Input:
    """The pictures in a folder and below it, sorted by path. Hidden files are left out."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    names = sorted(
        path.as_posix()
        for path in paths
        if path.suffix.lower() in PICTURE_EXTENSIONS
        and not any(part.startswith(".") for part in path.parts)
    )
    if not names:
        raise InputError(f"{folder} has no pictures ({', '.join(PICTURE_EXTENSIONS)}).")

    def read(size: int) -> Iterator[Posts]:
        for start in range(0, len(names), size):
            chunk = names[start : start + size]
            yield Posts(
                table=pd.DataFrame({"image": [_storable(name) for name in chunk]}),
                texts=[""] * len(chunk),
                images=[str(folder.absolute() / name) for name in chunk],
                labels=None,
                rows=list(range(start + 1, start + 1 + len(chunk))),
                has_text=False,
            )

    return Input(len(names), read)


def single_input(text: str | None, image: str | None) -> Input:
    given = {"text": text, "image": image}
    cells = {name: [_storable(cell)] for name, cell in given.items() if cell is not None}
    posts = Posts(
        table=pd.DataFrame(cells),
        texts=cells.get("text", [""]),
        images=[image],
        labels=None,
        rows=[1],
        has_text=text is not None,
        has_image=image is not None,
    )
    return Input(1, lambda size: [posts])


def _storable(text: str) -> str:
    """File names and arguments may hold bytes that are no text, which no table can store."""
    return text.encode(errors="replace").decode()
