"""The output columns, and the choice among their groups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .errors import InputError

Groups = Mapping[str, tuple[str, ...]]
"""The names of the cues in each group."""


@dataclass(frozen=True)
class Cue:
    """A column's name and its entry on the reference page."""

    name: str
    meaning: str
    range: str
    source: str


def chosen_groups(asked: Iterable[str] | None, known: Groups, kind: str) -> Groups:
    """Those that are asked for, or else all, in column order. The error names their `kind`."""
    names = {*known} if asked is None else {asked} if isinstance(asked, str) else {*asked}
    if unknown := sorted(names - known.keys()):
        raise InputError(
            f"Unknown {kind} cue group {unknown[0]!r}. Choose from {', '.join(known)}."
        )
    return {group: cues for group, cues in known.items() if group in names}
