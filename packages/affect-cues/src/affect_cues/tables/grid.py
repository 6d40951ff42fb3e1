"""Find the header and the records in rows of cells, as CSV files and worksheets have them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import cell_text, fold
from .options import ReadOptions

HEADER_SEARCH_ROWS = 50

Record = tuple[int, Sequence[Any]]  # the row number that the user sees, and the cells


@dataclass(frozen=True)
class Header:
    row: int
    names: list[str]
    matches: int  # how many of the wanted columns it has


def header_of(rows: Iterable[Sequence[Any]], options: ReadOptions) -> Header:
    """Without a header, columns are numbered, and any rows count as one match."""
    if options.header:
        return _find_header(rows, options.wanted)
    width = max(map(len, islice(rows, HEADER_SEARCH_ROWS)), default=0)
    return Header(0, [str(number + 1) for number in range(width)], min(width, 1))


def _find_header(rows: Iterable[Sequence[Any]], wanted: Collection[str]) -> Header:
    """The first row that names a wanted column. If none does, the first of the widest rows.

    "text" and "image" are also common values. So a row counts only if the rows above look like a
    title, being lone cells or narrower than it, or if it has nothing but wanted names.
    """
    keys = {fold(name) for name in wanted}
    best, widest = Header(0, [], 0), 0
    for number, cells in enumerate(islice(rows, HEADER_SEARCH_ROWS), 1):
        names = [cell_text(cell) for cell in cells]
        width = max((place for place, name in enumerate(names, 1) if name.strip()), default=0)
        matches = len(keys.intersection(map(fold, names)))
        if widest >= max(width, 2) and matches < max(width, 2):
            matches = 0
        if matches and width > 1 and matches > best.matches:
            return Header(number, names, matches)
        if not best.matches and (matches or width > widest):
            best = Header(number, names, matches)
        widest = max(widest, width)
    return best


def records_below(header: Header, rows: Iterable[Sequence[Any]], advice: str) -> Iterator[Record]:
    """The rows under the header, at its width, without empty rows and repeats of the header."""
    width = len(header.names)
    for number, cells in islice(enumerate(rows, 1), header.row, None):
        texts = [cell_text(cell) for cell in cells]
        is_empty_post = width == 1 and list(cells) == [""]  # written as "", unlike an empty line
        if not is_empty_post and not any(text.strip() for text in texts):
            continue
        if header.row and width > 1 and texts == header.names:
            continue
        if number <= header.row + 2 and _is_survey_heading(header, texts):
            continue
        if any(text.strip() for text in texts[width:]):
            raise InputError(
                f"row {number} has {len(cells)} cells, but the table has {width} columns. {advice}"
            )
        yield number, [*cells[:width], *[None] * (width - len(cells))]


def _is_survey_heading(header: Header, texts: Sequence[str]) -> bool:
    """Under its header, Qualtrics writes a row with the questions, and one with their ids."""
    response = dict(zip(header.names, texts, strict=False)).get("ResponseId")
    return response in ("Response ID", '{"ImportId":"_recordId"}')


def unbroken(rows: Iterable[list[str]], header: Header, advice: str) -> Iterator[list[str]]:
    """Raise where a line break may have cut a row in two. Others may lack their last cells."""
    width, before = len(header.names), 0
    for number, cells in enumerate(rows, 1):
        if number > header.row and any(map(str.strip, cells)):
            if len(cells) < width and (len(cells) == 1 or before + len(cells) == width + 1):
                raise InputError(
                    f"row {number} has {len(cells)} of the table's {width} cells. {advice}"
                )
            before = len(cells)
        yield cells


def in_frames(
    names: list[str], records: Iterable[Record], size: int, **layout: Any
) -> Iterator[pd.DataFrame]:
    """Chunks of records, indexed by row number. No cell's type or value is changed.

    `layout` says how the file was read, for the advice in an error.
    """
    remaining = iter(records)
    while chunk := list(islice(remaining, size)):
        numbers, cells = zip(*chunk, strict=True)
        frame = pd.DataFrame(list(cells), index=list(numbers), columns=names, dtype=object)
        frame.attrs = layout
        yield frame
