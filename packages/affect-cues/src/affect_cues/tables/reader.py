"""Read a table of posts, a chunk at a time."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import cell_text, fold, label_key
from .formats import format_of
from .options import ReadOptions
from .picture_paths import WEB_ADDRESS, PicturePaths, is_file

CHUNK_SIZE = 512

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Posts:
    """A chunk of a table. Each list has one item per row of `table`.

    Attributes:
        table: The input's columns as they came.
        texts: The texts, with ``""`` for none.
        images: The pictures' absolute paths or web addresses, with None for none.
        labels: The labels by `label_key`, with ``""`` for none. None without a label column.
        rows: The row numbers that a spreadsheet shows, or the line numbers in JSON Lines.
        has_text: Whether the table has a text column.
        has_image: Whether the table has an image column.
    """

    table: pd.DataFrame
    texts: list[str]
    images: list[str | None]
    labels: list[str] | None
    rows: list[int]
    has_text: bool = True
    has_image: bool = True

    def __len__(self) -> int:
        return len(self.rows)


def read_posts(
    path: str | PathLike[str], *, chunk_size: int = CHUNK_SIZE, **options: Any
) -> Iterator[Posts]:
    """Read a CSV, TSV, JSON Lines, Parquet or Excel file in chunks of `chunk_size` posts.

    The options are the fields of `ReadOptions`. The call itself raises `InputError` if the file
    has no posts, lacks a column, or names pictures of which none exists.
    """
    table = _Table(Path(path), ReadOptions(**options))
    table.check_pictures()
    for role in table.absent:
        log.warning(
            f"{path} has no column {role!r}, so its posts have no {role}. If one of "
            f"{table.names} holds it, name that with --{role}-column."
        )
    return table.posts(chunk_size)


def count_posts(path: str | PathLike[str], *, chunk_size: int = CHUNK_SIZE, **options: Any) -> int:
    """Count the posts that `read_posts` gives. A fault anywhere in the file is raised here."""
    return sum(map(len, _Table(Path(path), ReadOptions(**options)).frames(chunk_size)))


class _Table:
    """A file, and which of its columns hold the texts, pictures and labels."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        if not path.is_file():
            cause = "is a folder or a pipe, not a table file" if path.exists() else "does not exist"
            raise InputError(f"{path} {cause}.")
        self.path, self.options, self.format = path, options, format_of(path)
        self.pictures = PicturePaths(Path(options.picture_folder or path.parent))
        first = next(self.frames(1), None)
        if first is None:
            raise InputError(f"{path} has no posts. It needs a header, then a row for each post.")
        self.names: list[str] = list(first.columns)
        self.absent: list[str] = []
        self.text = self._find("text", options.text_column)
        self.image = self._find("image", options.image_column)
        self.label = self._find("label", options.label_column)
        if self.text is None and self.image is None:
            raise self._no_column("'text' or 'image'", "--text-column or --image-column")

    def frames(self, size: int) -> Iterator[pd.DataFrame]:
        try:
            yield from self.format.read(self.path, self.options, size)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error

    def posts(self, size: int) -> Iterator[Posts]:
        for frame in self.frames(size):
            labels = [label_key(cell) for cell in _texts(frame, self.label)]
            yield Posts(
                table=frame.reset_index(drop=True),
                texts=_texts(frame, self.text),
                images=[self.pictures.resolve(cell) for cell in _texts(frame, self.image)],
                labels=None if self.label is None else labels,
                rows=frame.index.tolist(),
                has_text=self.text is not None,
                has_image=self.image is not None,
            )

    def check_pictures(self) -> None:
        """Raise if the table names picture files and none of them exists."""
        if self.image is None:
            return
        example = None
        for posts in self.posts(64):
            for row, image in zip(posts.rows, posts.images, strict=True):
                if image and not WEB_ADDRESS.match(image):
                    if is_file(image):
                        return
                    example = example or f"row {row} leads to {image[:300]}"
        if example:
            raise InputError(
                f"None of the pictures in {self.path} exists: {example}. Paths start at "
                f"{self.pictures.folder}. Name another folder with --picture-folder, or read the "
                'texts alone with --image-column "".'
            )

    def _find(self, role: str, name: str | None) -> int | None:
        """The column's position. Only "text" and "image" under those names may be absent."""
        if not name:
            return None
        exact = [place for place, other in enumerate(self.names) if other == name]
        alike = [place for place, other in enumerate(self.names) if fold(other) == fold(name)]
        places = exact or alike
        if len(places) > 1:
            raise InputError(
                f"{self.path} has {len(places)} columns named {name!r}. Rename all but one."
            )
        if places:
            return places[0]
        if name != role or role == "label":
            raise self._no_column(repr(name), f"--{role}-column")
        self.absent.append(role)
        return None

    def _no_column(self, name: str, option: str) -> InputError:
        columns = ", ".join(repr(other[:60]) for other in self.names)
        return InputError(
            f"{self.path} has no column {name}. Its columns are {columns}. Choose one with "
            f"{option}. If those look wrong, check the header row, --separator and --encoding."
        )


def _texts(frame: pd.DataFrame, place: int | None) -> list[str]:
    if place is None:
        return [""] * len(frame)
    return [cell_text(cell) for cell in frame.iloc[:, place].tolist()]
