"""Excel workbooks."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
import pandas as pd
from openpyxl.utils.escape import unescape

from ..errors import InputError
from .cells import cell_text, is_missing
from .compression import open_seekable
from .excel_overflow import SHEET, Overflow, overflow_of, text_cell, whole
from .grid import header_of, in_frames, records_below
from .options import ReadOptions
from .streams import Sink, rows_of

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
MOST_PACKING = 150  # a sheet's XML shrinks 10 to 30 times, and one huge cell 1,000 times
EXACT_BELOW = 10**15  # Excel keeps 15 digits of a number


def read(path: Path, options: ReadOptions, size: int) -> Iterator[pd.DataFrame]:
    try:
        with _open(path, data_only=True) as values, _open(path, data_only=False) as formulas:
            headers = {
                name: header_of(_rows(values[name], formulas[name]), options)
                for name in _sheet_names(values, options.sheet)
            }
            name = max(headers, key=lambda name: headers[name].matches)
            header = headers[name]
            rivals = [other for other in headers if headers[other].matches == header.matches]
            if header.matches and len(rivals) > 1:
                raise InputError(f"the sheets {rivals} all hold posts. Choose one with --sheet.")
            rests = overflow_of(values)
            rows = ([whole(c, rests) for c in row] for row in _rows(values[name], formulas[name]))
            advice = "Give each column a name, or clear the cells beside the table."
            yield from in_frames(
                header.names, records_below(header, rows, advice), size, has_header=options.header
            )
    except (InputError, PermissionError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl share no class
        raise InputError(
            f"it is damaged, has a password, or is no workbook ({error}). Save it again as .xlsx."
        ) from error


@contextmanager
def _open(path: Path, data_only: bool) -> Iterator[Any]:
    with open_seekable(path) as file:
        for part in ZipFile(file).infolist():
            if part.file_size > max(20 * 10**6, MOST_PACKING * part.compress_size):
                raise InputError(
                    f"a part of it unpacks to {part.file_size // 10**6:,} MB, over {MOST_PACKING} "
                    "times its size, so it holds a huge cell. Save it as CSV."
                )
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=data_only)
        with closing(workbook):
            yield workbook


def _sheet_names(workbook: Any, chosen: str | None) -> list[str]:
    names = [sheet.title for sheet in workbook.worksheets if sheet.title != SHEET]
    if chosen is None:
        return [name for name in names if workbook[name].sheet_state == "visible"] or names
    if chosen not in names:
        raise InputError(f"it has no sheet {chosen!r}. Its sheets are {names}.")
    return [chosen]


def _rows(values: Any, formulas: Any) -> Iterator[list[Any]]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table
    for cells, typed in zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
        yield [_value(*pair) for pair in zip(cells, typed, strict=True)]


def _value(cell: Any, typed: Any) -> Any:
    """What the user sees in the cell."""
    value = cell.value
    is_uncalculated = value is None and cell.data_type == "n"
    if isinstance(typed, str) and (is_uncalculated or value == "#NAME?"):
        value = typed  # a post such as "=) hi" that was saved as a formula
    if isinstance(value, str):
        return unescape(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return value


def check_room(posts: int) -> None:
    if posts >= MAX_ROWS:  # the header takes a row
        raise InputError(f"A worksheet holds {MAX_ROWS:,} rows. Write .parquet or .csv.")


@contextmanager
def write(path: Path) -> Iterator[Sink]:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("posts")
    sheet.freeze_panes = "A2"
    written, overflow = 0, Overflow(workbook)

    def append(frame: pd.DataFrame) -> None:
        nonlocal written
        if frame.shape[1] > MAX_COLUMNS:
            raise InputError(f"A worksheet holds {MAX_COLUMNS:,} columns. Write .parquet or .csv.")
        header = [] if written else [tuple(frame.columns)]
        for row in [*header, *rows_of(frame)]:
            written += 1
            check_room(written - 1)
            sheet.append([_cell(sheet, value, overflow) for value in row])

    try:
        yield append
    finally:
        for own in workbook.worksheets:
            own.close()
    workbook.save(path)


def _cell(sheet: Any, value: Any, overflow: Overflow) -> Any:
    if is_missing(value):
        return None
    if isinstance(value, int | float) and abs(value) < EXACT_BELOW:
        return value
    if isinstance(value, datetime.date) and getattr(value, "tzinfo", None) is None:
        return value
    return text_cell(sheet, overflow.start_of(cell_text(value)))
