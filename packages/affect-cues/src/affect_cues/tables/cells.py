"""What a cell says, whichever format it came from."""

import ast
import base64
import datetime
import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pandas as pd

WHOLE_NUMBER = re.compile(r"([-+]?\d{1,30})(?:\.0+|,00?)?")
NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
BINARY = re.compile(rb"[\x00-\x08]")
LONGEST_LITERAL = 100_000  # Python's own parser takes much memory


def is_missing(cell: Any) -> bool:
    return not isinstance(cell, str) and pd.isna(cell) is True


def cell_text(cell: Any) -> str:
    """The cell as text: empty if missing, JSON if nested, ISO 8601 if a date."""
    if isinstance(cell, str):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, bytes):
        return bytes_text(cell)
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=cell_text)
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return str(cell)


def bytes_text(cell: bytes) -> str:
    """Some programs store Parquet's texts as bytes. A picture's bytes become a data address."""
    if BINARY.search(cell):
        return f"data:;base64,{base64.b64encode(cell).decode()}"
    return cell.decode(errors="backslashreplace")


def parsed(cell: Any) -> Any:
    """A list or an object that was written into a cell as text, by JSON or by Python."""
    if isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        if "{'" in cell and len(cell) <= LONGEST_LITERAL:
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return ast.literal_eval(cell)
    return cell


def joined_pieces(cell: Any) -> str | None:
    """The text of Telegram's list of pieces, or of one such piece. None for any other cell.

    >>> joined_pieces(["so ", {"type": "bold", "text": "good"}])
    'so good'
    """
    pieces = cell if isinstance(cell, list) else [cell]
    if not any(isinstance(piece, dict) for piece in pieces):
        return None
    texts = [piece.get("text") if isinstance(piece, dict) else piece for piece in pieces]
    return "".join(texts) if all(isinstance(text, str) for text in texts) else None  # type: ignore[arg-type]


def post_text(cells: Iterable[Any]) -> str:
    """One post's cells of text, a paragraph for each. One that repeats another is left out."""
    texts: list[str] = []
    for cell in cells:
        if (joined := joined_pieces(parsed(cell))) is not None:
            texts.append(joined)
        else:
            texts += map(cell_text, cell if isinstance(cell, list) else [cell])
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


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
