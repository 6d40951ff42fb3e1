"""What a cell says, whichever format it came from."""

import datetime
import json
import re
import unicodedata
from typing import Any

import pandas as pd

WHOLE_NUMBER = re.compile(r"([-+]?\d{1,30})(?:\.0+|,00?)?")
NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def is_missing(cell: Any) -> bool:
    return not isinstance(cell, str) and pd.isna(cell) is True


def cell_text(cell: Any) -> str:
    """The cell as text: empty if missing, JSON if nested, ISO 8601 if a date."""
    if isinstance(cell, str):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, bytes):  # some programs store Parquet's texts as plain binary
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=cell_text)
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return str(cell)


def fold(text: str) -> str:
    """Remove the differences that people do not see or mean: case, spacing, Unicode form."""
    visible = re.sub("[\ufeff\u200b]", "", unicodedata.normalize("NFKC", text))
    return " ".join(visible.lower().split())


def label_key(label: Any) -> str:
    """The one spelling of a class label. A blank or missing label gives ``""``.

    >>> label_key("Positive "), label_key(1.0), label_key("1"), label_key(None)
    ('positive', '1', '1', '')
    """
    key = fold(cell_text(label)).replace("\N{MINUS SIGN}", "-").removesuffix(".")
    number = WHOLE_NUMBER.fullmatch(key)
    return str(int(number[1])) if number else key


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _needs_guard(text) else text


def unguard_formula(text: str) -> str:
    """Undo `guard_formula`."""
    return text[1:] if text.startswith("'") and _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    # Looking past apostrophes makes the guard reversible for text that already has one.
    body = text.lstrip("'")
    return body.startswith(FORMULA_STARTS) and not NUMBER.fullmatch(body)
