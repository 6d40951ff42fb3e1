"""What a post's `status` says. Notes become that text here, and nowhere else."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import NamedTuple

OK, SEPARATOR = "ok", "; "


class Kind(StrEnum):
    MISSING = auto()
    UNREADABLE = auto()
    CUT = auto()
    FOREIGN = auto()
    IGNORED = auto()


class Note(NamedTuple):
    kind: Kind
    words: str


def status_of(notes: Iterable[Note]) -> str:
    return SEPARATOR.join(note.words for note in notes) or OK


def notes_in(status: str) -> list[str]:
    """The words of each note, for a results table, which keeps no more of them."""
    return [words for words in status.split(SEPARATOR) if words not in (OK, "")]
