"""Read a table of posts, a chunk at a time."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import cell_text, label_key, post_text
from .conversations import Conversations
from .fields import Field
from .formats import source_of
from .options import CONVERSATION, ReadOptions, listed
from .picture_cells import CLIP_EXTENSIONS
from .picture_paths import is_file, is_web_address
from .picture_sources import PictureSources
from .posts import Posts
from .shards import shard_sources
from .streams import Source
from .suggestions import SAMPLE, Suggestions

CHUNK_SIZE = 512

log = logging.getLogger(__name__)


def read_posts(
    path: str | PathLike[str], *, chunk_size: int = CHUNK_SIZE, **options: Any
) -> Iterator[Posts]:
    """Read a table in chunks of at most `chunk_size` posts.

    It is a CSV, TSV, JSON, JSON Lines, Parquet or Excel file, which may be compressed, or a folder
    of Parquet files. The options are the fields of `ReadOptions`. The call itself does any
    downloading, and raises `InputError` if the table has no posts, lacks a column, or names
    pictures of which none exists.
    """
    table = Table(Path(path), ReadOptions(**options))
    table.prepare()
    return table.posts(chunk_size)


def count_posts(path: str | PathLike[str], *, chunk_size: int = CHUNK_SIZE, **options: Any) -> int:
    """Count the posts that `read_posts` gives. A fault anywhere in the file is raised here."""
    return Table(Path(path), ReadOptions(**options)).count(chunk_size)


class Table:
    """A file or a folder of shards, and which fields hold the inputs and the labels."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.options = path, options
        if not (path.is_dir() or path.is_file()):
            cause = "is a pipe or a device, not a table file" if path.exists() else "does not exist"
            raise InputError(f"{path} {cause}.")
        with self._naming_the_file():
            self.sources: list[Source] = (
                shard_sources(path) if path.is_dir() else [source_of(path.absolute(), options)]
            )
        own_folder = path if path.is_dir() else path.parent
        folder = Path(options.picture_folder or own_folder)
        self.pictures, self.clips = PictureSources(folder, options), PictureSources(folder, options)
        first = next(self._frames(1), None)
        if first is None:
            advice = "It needs a row for each post, below a header unless you pass --no-header."
            raise InputError(f"{path} has no posts. {advice}")
        self.names: list[str] = list(first.columns)
        self.absent: list[str] = []
        fields = {role: self._find(role, names) for role, names in options.inputs.items()}
        self.inputs = {role: own for role, own in fields.items() if own}
        self.label = self._find("label", [options.label_column] if options.label_column else [])
        self._check_texts(first)

    def count(self, size: int = CHUNK_SIZE) -> int:
        return sum(map(len, self._frames(size)))

    def posts(self, size: int, shard: int | None = None) -> Iterator[Posts]:
        """The posts of one shard or of all. No chunk spans two shards."""
        readers = {"text": post_text, "image": self.pictures.cell, "video": self.clips.cell}
        named = self.inputs.get(CONVERSATION)
        frames = self._frames(CHUNK_SIZE, shard) if named else ()
        conversations = Conversations(row[0] for own in frames for row in _rows(own, named or []))
        for frame in self._frames(size, shard):
            inputs: dict[str, list[Any]] = {
                role: list(map(readers.get(role, _first_text), _rows(frame, fields)))
                for role, fields in self.inputs.items()
            }
            if named:
                inputs[CONVERSATION] = conversations.turns(inputs)
            labels = [label_key(row[0]) for row in _rows(frame, self.label)] if self.label else None
            yield Posts(frame.reset_index(drop=True), inputs, labels, frame.index.tolist())

    def prepare(self) -> None:
        """Check that pictures exist, download any, and say if a likely column is left unread."""
        if "image" in self.inputs:
            self._check_pictures()
        if "video" in self.inputs:
            self._check_clips()
        if "image" in self.inputs and self.options.download and self.options.find_pictures:
            self.pictures.download(picture for _, picture in self._each("image"))
        for role in self.absent:
            if role == "image" and self._is_in_clips(self._suggestions.image):
                continue
            if option := self._suggestions.option(role):
                message = f"{self.path} has no column {role!r}. To read one, add {option}"
                if self.options.insist:
                    raise InputError(f'{message}, or else --{role}-column ""')
                log.warning(message)

    @property
    def _contents(self) -> set[str]:
        return self.inputs.keys() - {CONVERSATION}

    @cached_property
    def _suggestions(self) -> Suggestions:
        return Suggestions(next(self._frames(SAMPLE)))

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

    def _each(self, role: str) -> Iterator[tuple[int, Any]]:
        for frame in self._frames(128):
            for row, cells in zip(frame.index, _rows(frame, self.inputs[role]), strict=True):
                yield from ((row, picture) for picture in self.pictures.each(cells))

    def _check_pictures(self) -> None:
        example, is_blank = None, True
        for row, picture in self._each("image"):
            is_blank = False
            if not (self.options.find_pictures and isinstance(picture, str)) or is_file(picture):
                return
            if not is_web_address(picture):
                example = example or f"row {row} leads to {picture[:300]}"
        if example:
            raise InputError(
                f"None of the pictures in {self.path} exists: {example}. Paths start at "
                f"{self.pictures.paths.folder}. Name another folder with --picture-folder, or read "
                'the texts alone with --image-column "".'
            )
        if is_blank and not self.options.keep_blank and len(self._contents) > 1:
            del self.inputs["image"]

    def _check_clips(self) -> None:
        """A column that only happens to be called video, with titles, ids or links, is not read."""
        example = None
        for row, clip in self._each("video"):
            if isinstance(clip, bytes):
                return
            if not isinstance(clip, str) or is_web_address(clip):
                continue
            is_named = clip.lower().endswith((*CLIP_EXTENSIONS, ".gif"))
            if is_file(clip) if self.options.find_pictures else is_named:
                return
            example = example or (is_named and f"row {row} leads to {clip[:300]}")
        if example:
            raise InputError(
                f"None of the clips in {self.path} exists: {example}. Paths start at "
                f"{self.clips.paths.folder}. Name another folder with --picture-folder, or leave "
                'the clips out with --video-column "".'
            )
        if self.options.video_column == ReadOptions.video_column and len(self._contents) > 1:
            if any(self._each("video")):
                log.warning(f"The column 'video' of {self.path} names no files, and is not read.")
            del self.inputs["video"]

    def _is_in_clips(self, name: str | None) -> bool:
        """A clip's bytes look like a picture's."""
        field = self._field(name) if name else None
        return any(field and field.place == own.place for own in self.inputs.get("video", []))

    def _check_texts(self, first: pd.DataFrame) -> None:
        """Raise rather than score pictures without their texts, or JSON in place of words."""
        if not self._contents or ("text" in self.absent and self._suggestions.has_texts):
            error = self._suggestions.no_column(self.path, "'text'", "text", "--text-column")
            advice = 'To read the pictures or clips alone, pass --text-column "".'
            raise InputError(f"{error}\n{advice}") if self._contents else error
        for field in self.inputs.get("text", []):
            if isinstance(cell := field.cells(first)[0], dict) and "text" not in cell:
                advice = self._suggestions.option("text") or "a dotted path into it"
                name = self.names[field.place]
                raise InputError(f"{self.path} has objects in {name!r}, not texts. Try {advice}")

    def _find(self, role: str, names: Sequence[str]) -> list[Field]:
        """Only an input under its own name may be absent. Commas separate names that are none."""
        fields = []
        for name in names:
            if field := self._field(name):
                fields.append(field)
            elif "," in name and role != "label":
                fields += self._find(role, listed([part.strip() for part in name.split(",")]))
            elif list(names) != [role] or role == "label":
                option = f"--{role}-column"
                raise self._suggestions.no_column(self.path, repr(name), role, option)
            elif role == "text" and not self.options.header and self.names == ["1"]:
                fields.append(Field(0))
            elif role not in (*self.options.other_columns, CONVERSATION):
                self.absent.append(role)
        return fields

    def _field(self, name: str) -> Field | None:
        field = Field.named(name, self.names, self.path)
        is_there = field and (not field.keys or any(map(field.is_in, self._frames(128))))
        return field if is_there else None


def _rows(frame: pd.DataFrame, fields: Sequence[Field]) -> Iterator[tuple[Any, ...]]:
    return zip(*(field.cells(frame) for field in fields), strict=True)


def _first_text(cells: Sequence[Any]) -> str:
    return cell_text(cells[0])
