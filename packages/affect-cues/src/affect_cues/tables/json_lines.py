"""JSON Lines files, with one object on each line, and what they share with other JSON files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import cell_text, is_missing
from .fields import dig
from .grid import in_frames
from .json_cursor import DECODER, mended
from .options import ReadOptions
from .streams import Sink, Source, open_text, rows_of

MOST_KEYS = 10_000

Items = Callable[[], Iterator[tuple[int, Any]]]  # reads a file's posts anew, with their numbers


def source(path: Path, options: ReadOptions) -> Source:
    return source_of(partial(_lines, path, options), options.posts_keys)


def source_of(items: Items, keys: tuple[str, ...]) -> Source:
    # A key may first appear in the last post, so the columns take a pass of their own.
    names: dict[str, Any] = {}
    for _, post in _objects(items):
        names |= post
        if len(names) > MOST_KEYS:
            raise InputError(f"it has over {MOST_KEYS:,} columns. Save the posts as a JSON list.")
    if keys and not names:
        raise InputError(f"it has no posts under the key {'.'.join(keys)!r}.")
    return partial(_frames, items, list(names), keys)


def _frames(
    items: Items, names: list[str], keys: tuple[str, ...], size: int
) -> Iterator[pd.DataFrame]:
    records = ((number, list(map(post.get, names))) for number, post in _objects(items))
    return in_frames(names, records, size, posts_keys=keys)


def _objects(items: Items) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, item in items():
        if not isinstance(item, dict | str | None):
            raise InputError(f"post {number:,} is neither a {{...}} nor a text.")
        yield number, {"text": item} if isinstance(item, str) else item or {}


def _lines(path: Path, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    advice = "JSON Lines has one whole {...} on each line. The name of other JSON ends in .json."
    keys = options.posts_keys
    with open_text(path, options.encoding) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                post = mended(DECODER.decode(line), line)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise InputError(f"line {number} is not JSON ({cause}). {advice}") from error
            if not isinstance(post, dict):
                raise InputError(f"line {number} is not a JSON object. {advice}")
            if (found := dig(post, keys)) is not None:
                yield from (
                    (number, own) for own in (found if isinstance(found, list) else [found])
                )


def lines_of(frame: pd.DataFrame) -> Iterator[str]:
    names = list(frame.columns)
    for row in rows_of(frame):
        cells = (None if is_missing(cell) else cell for cell in row)
        yield cell_text(dict(zip(names, cells, strict=True)))


@contextmanager
def write(path: Path) -> Iterator[Sink]:
    with path.open("w", encoding="utf-8", newline="") as file:
        yield lambda frame: file.writelines(f"{line}\n" for line in lines_of(frame))
