"""The table formats, by file extension."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ..errors import InputError
from . import delimited, excel, json_files, json_lines, parquet
from .compression import OPENERS, unpacked_name
from .options import ReadOptions
from .streams import Sink, Source

Open = Callable[[Path, ReadOptions], Source]


class Format(NamedTuple):
    open: Open
    write: Callable[[Path], AbstractContextManager[Sink]]
    check_room: Callable[[int], None] = lambda posts: None


def _each_time(read: Callable[[Path, ReadOptions, int], Iterator[pd.DataFrame]]) -> Open:
    return lambda path, options: partial(read, path, options)


TSV = Format(_each_time(delimited.read), partial(delimited.write, separator="\t"))
JSON = Format(json_files.source, json_files.write)
JSON_LINES = Format(json_lines.source, json_lines.write)
FORMATS = {
    ".csv": Format(_each_time(delimited.read), delimited.write),
    ".tsv": TSV,
    ".txt": TSV,
    ".json": JSON,
    ".jsonl": JSON_LINES,
    ".ndjson": JSON_LINES,
    ".parquet": Format(_each_time(parquet.read), parquet.write),
    ".xlsx": Format(_each_time(excel.read), excel.write, excel.check_room),
}
READABLE = FORMATS | {".js": JSON} | dict.fromkeys(parquet.EXTENSIONS, FORMATS[".parquet"])
TABLE_EXTENSIONS = (*READABLE, *OPENERS)
"""What the name of a table to read may end in."""


def source_of(path: Path, options: ReadOptions) -> Source:
    if (extension := unpacked_name(path).suffix.lower()) not in READABLE:
        raise InputError(
            f"a table's name must end in one of {', '.join(READABLE)}, and then perhaps in one of "
            f"{', '.join(OPENERS)}."
        )
    return READABLE[extension].open(path, options)


def format_of(path: Path) -> Format:
    """For a file to write."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]
