"""CSV and TSV files."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd

from ..errors import InputError
from .cells import cell_text, guard_formula, unguard_formula
from .grid import HEADER_SEARCH_ROWS, Header, header_of, in_frames, records_below, unbroken
from .options import ReadOptions
from .streams import Sink, open_text, rows_of

SEPARATORS = (",", ";", "\t", "|")
NO_SEPARATOR = "\N{INFORMATION SEPARATOR ONE}"
MAX_CELL_LENGTH = 2**31 - 1  # the csv module's default is 131,072, less than a long post


def read(path: Path, options: ReadOptions, size: int) -> Iterator[pd.DataFrame]:
    csv.field_size_limit(MAX_CELL_LENGTH)
    separators = _separators(options) if options.header else _steady_separator(path, options)
    headers = {sep: _header(path, options, sep) for sep in separators}
    separator = max(headers, key=lambda sep: (headers[sep].matches, _rank(headers[sep])))
    header = headers[separator]
    if len(header.names) == 1:
        separator = NO_SEPARATOR  # with one column, a comma can only be part of the post
    # In a file typed as "id, text, image", the space belongs to the separator.
    spaced = len(header.names) > 1 and all(name.startswith(" ") for name in header.names[1:])
    if spaced:
        header = _header(path, options, separator, spaced)
    advice = f"Put double quotes around a cell that holds {separator!r}."
    mend = f"Put double quotes around a cell with a line break, or add the missing {separator!r}."
    if not header.matches:
        advice = mend = f"If the first row is a post, use --no-header. {advice}"
    rows = unbroken(_rows(path, options, separator, spaced), header, mend)
    return in_frames(
        header.names, records_below(header, rows, advice), size, has_header=options.header
    )


def _separators(options: ReadOptions) -> tuple[str, ...]:
    if options.separator is None:
        return SEPARATORS
    separator = "\t" if options.separator in ("tab", "\\t") else options.separator
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"--separator takes one character or 'tab', not {separator!r}.")
    return (separator,)


def _steady_separator(path: Path, options: ReadOptions) -> tuple[str]:
    """With no header to go by, the one that gives most of the first rows one number of cells."""

    def steadiness(separator: str) -> float:
        rows = filter(None, _rows(path, options, separator, spaced=False, strict=False))
        widths = Counter(map(len, islice(rows, HEADER_SEARCH_ROWS)))
        return max((n / widths.total() for width, n in widths.items() if width > 1), default=0)

    best = max(reversed(_separators(options)), key=steadiness)  # a comma is the likeliest in a text
    return (best if options.separator or steadiness(best) > 0.7 else NO_SEPARATOR,)


def _rank(header: Header) -> tuple[int, int]:
    """Among equal matches, prefer a header of several columns, then an early one."""
    return min(len(header.names), 2), -header.row


def _header(path: Path, options: ReadOptions, separator: str, spaced: bool = False) -> Header:
    return header_of(_rows(path, options, separator, spaced, strict=False), options)


def _rows(
    path: Path, options: ReadOptions, separator: str, spaced: bool, strict: bool = True
) -> Iterator[list[str]]:
    with open_text(path, options.encoding) as file:
        reader = csv.reader(
            file,
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if options.quotes else csv.QUOTE_NONE,
            skipinitialspace=spaced,
            strict=strict,  # or else one stray quote swallows the posts after it
        )
        line = 1
        try:
            for cells in reader:
                yield [unguard_formula(cell) for cell in cells]
                line = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"the row that starts on line {line} has a double quote that does not enclose "
                f"its cell ({error}). Mend it, or pass --no-quotes if quotes in this file are "
                "ordinary characters."
            ) from error


@contextmanager
def write(path: Path, separator: str = ",") -> Iterator[Sink]:
    # Excel takes a file without the byte-order mark for the local code page, and garbles accents.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        yield sink(file, separator)


def sink(file: TextIO, separator: str = ",") -> Sink:
    writer = csv.writer(file, delimiter=separator)
    started = False

    def append(frame: pd.DataFrame) -> None:
        nonlocal started
        if not started:
            writer.writerow(map(guard_formula, frame.columns))
            started = True
        writer.writerows([guard_formula(cell_text(cell)) for cell in row] for row in rows_of(frame))

    return append
