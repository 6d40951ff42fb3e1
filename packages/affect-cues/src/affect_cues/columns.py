"""The definition of one output column."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cue:
    """A column's name and its entry on the reference page."""

    name: str
    meaning: str
    range: str
    source: str
