"""JSON Lines files: one object per line."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import cell_text, is_missing
from .grid import in_frames
from .options import ReadOptions
from .streams import Sink, open_text, rows_of

HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read(path: Path, options: ReadOptions, size: int) -> Iterator[pd.DataFrame]:
    # A key may first appear on the last line, so the columns take a pass of their own.
    names = list(dict.fromkeys(key for _, post in _objects(path, options) for key in post))
    records = ((line, [post.get(name) for name in names]) for line, post in _objects(path, options))
    return in_frames(names, records, size)


def _objects(path: Path, options: ReadOptions) -> Iterator[tuple[int, dict[str, Any]]]:
    with open_text(path, options.encoding) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            advice = "JSON Lines has one whole {...} on each line."
            try:
                post = json.loads(line, strict=False)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise InputError(f"line {number} is not JSON ({cause}). {advice}") from error
            if not isinstance(post, dict):
                raise InputError(f"line {number} is not a JSON object. {advice}")
            if "\\ud" in line.lower():
                # A post cut in the middle of an emoji has a half that no other format can hold.
                post = json.loads(HALF_CHARACTER.sub("\ufffd", cell_text(post)))
            yield number, post


@contextmanager
def write(path: Path) -> Iterator[Sink]:
    with path.open("w", encoding="utf-8", newline="") as file:

        def append(frame: pd.DataFrame) -> None:
            names = list(frame.columns)
            for row in rows_of(frame):
                cells = (None if is_missing(cell) else cell for cell in row)
                file.write(cell_text(dict(zip(names, cells, strict=True))) + "\n")

        yield append
