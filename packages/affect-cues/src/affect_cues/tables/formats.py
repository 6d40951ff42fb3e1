"""The table formats, by file extension."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..errors import InputError
from . import delimited, excel, json_lines, parquet
from .options import ReadOptions
from .streams import Sink


class Format(NamedTuple):
    read: Callable[[Path, ReadOptions, int], Iterator[pd.DataFrame]]
    write: Callable[[Path], AbstractContextManager[Sink]]
    check_room: Callable[[int], None] = lambda posts: None


TSV = Format(delimited.read, partial(delimited.write, separator="\t"))
JSON_LINES = Format(json_lines.read, json_lines.write)
FORMATS = {
    ".csv": Format(delimited.read, delimited.write),
    ".tsv": TSV,
    ".txt": TSV,
    ".jsonl": JSON_LINES,
    ".ndjson": JSON_LINES,
    ".parquet": Format(parquet.read, parquet.write),
    ".xlsx": Format(excel.read, excel.write, excel.check_room),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]
