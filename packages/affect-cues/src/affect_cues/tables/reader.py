"""Read a table of posts, a chunk at a time."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import cell_text, fold, label_key
from .formats import format_of
from .options import ReadOptions
from .picture_paths import WEB_ADDRESS, PicturePaths, is_file
from .shards import shard_sources
from .streams import Source

CHUNK_SIZE = 512

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Posts:
    """A chunk of a table. Each list has one item per row of `table`.

    Attributes:
        table: The input's columns as they came.
        inputs: The cells of "text", "image" and any `other_columns`, for those that the table has.
        labels: The labels by `label_key`, with ``""`` for none. None without a label column.
        rows: The row numbers that a spreadsheet shows, or the line numbers in JSON Lines.
    """

    table: pd.DataFrame
    inputs: dict[str, list[Any]]
    labels: list[str] | None
    rows: list[int]

    @classmethod
    def join(cls, chunks: Iterable["Posts"]) -> "Posts":
        """The chunks of one table as one."""
        first, *_ = parts = list(chunks)
        return cls(
            pd.concat([part.table for part in parts], ignore_index=True),
            {name: [cell for part in parts for cell in part.inputs[name]] for name in first.inputs},
            first.labels and [label for part in parts for label in part.labels or []],
            [row for part in parts for row in part.rows],
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def texts(self) -> list[str]:
        """The texts, with ``""`` for none."""
        return self.inputs.get("text") or [""] * len(self)

    @property
    def images(self) -> list[str | None]:
        """The pictures' absolute paths or web addresses, with None for none."""
        return self.inputs.get("image") or [None] * len(self)

    @property
    def has_text(self) -> bool:
        return "text" in self.inputs

    @property
    def has_image(self) -> bool:
        return "image" in self.inputs

    @property
    def sides(self) -> tuple[list[str] | None, list[str | None] | None]:
        """The texts and the pictures, with None for a column that the table lacks."""
        return self.inputs.get("text"), self.inputs.get("image")

    def column(self, name: str, option: str) -> list[str]:
        """Another column's cells as text. If there is none, the error points to `option`."""
        names = list(self.table.columns)
        place = _place(names, name, "The table")
        if place is None:
            raise _no_column(names, repr(name), "The table", option)
        return _texts(self.table, place)


def read_posts(
    path: str | PathLike[str], *, chunk_size: int = CHUNK_SIZE, **options: Any
) -> Iterator[Posts]:
    """Read a table in chunks of at most `chunk_size` posts.

    It is a CSV, TSV, JSON Lines, Parquet or Excel file, or a folder of Parquet files. The options
    are the fields of `ReadOptions`. The call itself raises `InputError` if the table has no posts,
    lacks a column, or names pictures of which none exists.
    """
    table = Table(Path(path), ReadOptions(**options))
    table.check()
    return table.posts(chunk_size)


def count_posts(path: str | PathLike[str], *, chunk_size: int = CHUNK_SIZE, **options: Any) -> int:
    """Count the posts that `read_posts` gives. A fault anywhere in the file is raised here."""
    return Table(Path(path), ReadOptions(**options)).count(chunk_size)


class Table:
    """A file or a folder of shards, and which columns hold the inputs and the labels."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.options = path, options
        self.sources: list[Source]
        if path.is_dir():
            with self._naming_the_file():
                self.sources = shard_sources(path)
        elif path.is_file():
            self.sources = [partial(format_of(path).read, path.absolute(), options)]
        else:
            cause = "is a pipe or a device, not a table file" if path.exists() else "does not exist"
            raise InputError(f"{path} {cause}.")
        own_folder = path if path.is_dir() else path.parent
        self.pictures = PicturePaths(Path(options.picture_folder or own_folder))
        first = next(self._frames(1), None)
        if first is None:
            raise InputError(f"{path} has no posts. It needs a header, then a row for each post.")
        self.names: list[str] = list(first.columns)
        self.absent: list[str] = []
        places = {role: self._find(role, name) for role, name in options.inputs.items()}
        self.inputs = {role: place for role, place in places.items() if place is not None}
        self.label = self._find("label", options.label_column)
        if not self.inputs:
            raise _no_column(
                self.names, "'text' or 'image'", path, "--text-column or --image-column"
            )

    def count(self, size: int = CHUNK_SIZE) -> int:
        return sum(map(len, self._frames(size)))

    def posts(self, size: int, shard: int | None = None) -> Iterator[Posts]:
        """The posts of one shard or of all. No chunk spans two shards."""
        for frame in self._frames(size, shard):
            inputs: dict[str, list[Any]] = {r: _texts(frame, n) for r, n in self.inputs.items()}
            if "image" in inputs:
                inputs["image"] = list(map(self._picture, inputs["image"]))
            labels = None if self.label is None else list(map(label_key, _texts(frame, self.label)))
            yield Posts(frame.reset_index(drop=True), inputs, labels, frame.index.tolist())

    def check(self) -> None:
        """Raise if none of the pictures exists, and say if the texts or pictures are absent."""
        if "image" in self.inputs and self.options.find_pictures:
            self._check_pictures()
        for role in self.absent:
            log.warning(
                f"{self.path} has no column {role!r}, so its posts have no {role}. If one of "
                f"{self.names} holds it, name that with --{role}-column."
            )

    def _picture(self, cell: str) -> str | None:
        if self.options.find_pictures:
            return self.pictures.resolve(cell)
        return cell if cell.strip() else None

    def _frames(self, size: int, shard: int | None = None) -> Iterator[pd.DataFrame]:
        with self._naming_the_file():
            for source in self.sources if shard is None else [self.sources[shard]]:
                yield from source(size)

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error

    def _check_pictures(self) -> None:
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
        """The column's position. Only an input under its own name may be absent."""
        if not name:
            return None
        place = _place(self.names, name, self.path)
        if place is None:
            if name != role or role == "label":
                raise _no_column(self.names, repr(name), self.path, f"--{role}-column")
            if role not in self.options.other_columns:
                self.absent.append(role)
        return place


def _place(names: list[str], name: str, table: Path | str) -> int | None:
    exact = [place for place, other in enumerate(names) if other == name]
    places = exact or [place for place, other in enumerate(names) if fold(other) == fold(name)]
    if len(places) > 1:
        raise InputError(f"{table} has {len(places)} columns named {name!r}. Rename all but one.")
    return places[0] if places else None


def _no_column(names: list[str], name: str, table: Path | str, option: str) -> InputError:
    columns = ", ".join(repr(other[:60]) for other in names)
    return InputError(
        f"{table} has no column {name}. Its columns are {columns}. Choose one with {option}. If "
        "those look wrong, check the header row, --separator and --encoding."
    )


def _texts(frame: pd.DataFrame, place: int) -> list[str]:
    return [cell_text(cell) for cell in frame.iloc[:, place].tolist()]
