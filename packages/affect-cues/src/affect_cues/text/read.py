"""The one text reader: any cell in, a cleaned text or a status out."""

from dataclasses import dataclass
from numbers import Number

import pandas as pd

from ..tables.cells import joined_pieces
from .clean import PAUSE, clean_typed
from .typed import as_typed

MAX_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Text:
    """A cleaned text, or the reason why there is none.

    Attributes:
        marked: The text, with a mark where the writer paused, or "".
        status: ``"ok"``, or what was wrong.
    """

    marked: str
    status: str = "ok"

    @property
    def plain(self) -> str:
        """What `clean_text` gives."""
        return self.marked.replace(PAUSE, "")


def read_text(cell: object) -> Text:
    """Clean a cell once, for `text_cues` and for any other reader. Never raises for a bad text.

    >>> read_text("@sam so good").plain, read_text("@sam").status
    ('so good', 'no text')
    """
    if isinstance(cell, Text):
        return cell
    text, why_empty = text_of(cell)
    marked = clean_typed(text)
    return Text(marked, "ok" if marked else why_empty)


def text_of(cell: object) -> tuple[str, str]:
    """A cell's text as it was typed, and the status to give if cleaning leaves nothing of it.

    >>> text_of(404), text_of(None), text_of(["hi"])
    (('404', 'no text'), ('', 'no text'), ('', 'not a text but list'))
    """
    if pd.isna(cell) is True:
        return "", "no text"
    if (joined := joined_pieces(cell)) is not None:
        cell = joined
    if not isinstance(cell, str | Number):  # pandas reads the post "404" as a number
        return "", f"not a text but {type(cell).__name__}"
    if len(str(cell)) > MAX_CHARACTERS:
        return "", f"text over {MAX_CHARACTERS:,} characters"
    return as_typed(str(cell)), "no text"
