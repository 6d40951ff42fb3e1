"""What a command is given: a table, a folder of shards, pictures or clips, or a single post."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..errors import InputError
from .options import ReadOptions, listed
from .picture_cells import CLIP_EXTENSIONS, PICTURE_EXTENSIONS, as_cell, pictures_in
from .picture_paths import is_web_address
from .picture_sources import PictureSources
from .posts import Posts
from .reader import Table
from .shards import find_shards

Piece = Callable[[int], Iterable[Posts]]  # takes the chunk size


class Input(NamedTuple):
    """The number of posts, and the pieces that hold them. Each piece can be read on its own."""

    total: int
    pieces: list[Piece]


def open_input(path: Path, out: Path | None, **options: Any) -> Input:
    """Check all of the posts at `path`, for a run that writes `out`."""
    if (role := _role(path)) and not path.is_dir():
        noun = "picture" if role == "image" else "clip"
        raise InputError(f"{path} is a {noun}, not a table. Pass it with --{role}.")
    if path.is_dir() and not _holds_shards(path, out, options.get("picture_folder")):
        return _files(path, with_clips=bool(options.get("video_column", True)))
    table = Table(path, ReadOptions(**options))
    total = table.count()
    table.prepare()
    return Input(total, [partial(table.posts, shard=n) for n in range(len(table.sources))])


def _role(path: Path) -> str | None:
    suffix = path.suffix.lower()
    return (
        "image" if suffix in PICTURE_EXTENSIONS else "video" if suffix in CLIP_EXTENSIONS else None
    )


def _holds_shards(folder: Path, out: Path | None, picture_folder: Path | None) -> bool:
    target = out and out.resolve()
    shards = [path for path in find_shards(folder) if path.resolve() != target]
    if not shards:
        return False
    if target and target.is_relative_to(folder.resolve()) and target.suffix.lower() == ".parquet":
        raise InputError(f"{out} would be one of the input's shards. Write to another folder.")
    if picture_folder is None and any(map(_role, folder.iterdir())):
        raise InputError(
            f"{folder} holds both pictures and Parquet files, such as {shards[0].name}. If those "
            f"are the posts, add --picture-folder {folder}. If not, move them away."
        )
    return True


def _files(folder: Path, with_clips: bool) -> Input:
    """The pictures and clips in a folder and below it, sorted by path, without hidden files."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    roles = {
        path.as_posix(): role
        for path in paths
        if (role := _role(path)) == "image" or (role and with_clips)
        if not any(part.startswith(".") for part in path.parts)
    }
    if not roles:
        raise InputError(
            f"{folder} has no Parquet files, no pictures ({', '.join(PICTURE_EXTENSIONS)}) and "
            "no clips."
        )
    names, columns, start_folder = sorted(roles), sorted({*roles.values()}), folder.absolute()

    def read(size: int) -> Iterator[Posts]:
        for start in range(0, len(names), size):
            chunk = names[start : start + size]
            cells = {own: [name * (roles[name] == own) for name in chunk] for own in columns}
            yield Posts(
                table=pd.DataFrame(cells).map(_storable),
                inputs={
                    column: [str(start_folder / name) if name else None for name in own]
                    for column, own in cells.items()
                },
                labels=None,
                rows=list(range(start + 1, start + 1 + len(chunk))),
            )

    return Input(len(names), [read])


def single_post(
    text: str | None, image: str | Sequence[str] | None, video: str | None = None, **options: Any
) -> Posts:
    """A post from the command line. Of the options, only those on downloading count."""
    shown: dict[str, list[Any]] = {} if text is None else {"text": [_storable(text)]}
    inputs = dict(shown)
    if images := listed(image):
        shown["image"] = [as_cell([_storable(name) for name in images])]
        inputs["image"] = [as_cell(images)]
        if options.get("download"):
            inputs["image"] = download_pictures(inputs["image"], options.get("allow_hosts", ()))
    if video:
        shown["video"], inputs["video"] = [_storable(video)], [video]
    return Posts(pd.DataFrame(shown), inputs, None, [1])


def download_pictures(
    images: Iterable[Any], allow_hosts: Sequence[str] = (), *, progress: bool = False
) -> list[Any]:
    """The same cells of pictures, with a downloaded file in place of each web address.

    One that cannot be fetched becomes an `Unread`, which gives its post a note.

    Args:
        allow_hosts: Hosts to fetch from even if their address is not public.
    """
    sources = PictureSources(Path(), ReadOptions(allow_hosts=allow_hosts, progress=progress))
    posts = [
        [own.strip() if is_web_address(own) else own for own in pictures_in(c)] for c in images
    ]
    sources.download(picture for post in posts for picture in post)
    return [as_cell([sources.downloaded(picture) for picture in post]) for post in posts]


def _storable(text: str) -> str:
    """File names and arguments may hold bytes that are no text, which no table can store."""
    return text.encode(errors="replace").decode()
