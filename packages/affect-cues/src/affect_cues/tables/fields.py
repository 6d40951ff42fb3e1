"""Find what an option names: a column, or a field inside one by a dotted path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import fold, parsed

MOST_DEPTH = 8


@dataclass(frozen=True)
class Field:
    """A column's position, and the keys that lead on from its cells."""

    place: int
    keys: tuple[str, ...] = ()

    @classmethod
    def named(cls, name: str, columns: Sequence[str], table: object) -> "Field | None":
        """A column whose own name has dots comes before a path."""
        parts = name.split(".")
        for count in range(len(parts), 0, -1):
            start = ".".join(parts[:count])
            exact = [place for place, other in enumerate(columns) if other == start]
            places = exact or [n for n, other in enumerate(columns) if fold(other) == fold(start)]
            if len(places) > 1:
                raise InputError(
                    f"{table} has {len(places)} columns named {start!r}. Rename all but one."
                )
            if places:
                return cls(places[0], tuple(parts[count:]))
        return None

    def cells(self, frame: pd.DataFrame) -> list[Any]:
        cells = frame.iloc[:, self.place].tolist()
        return [dig(parsed(cell), self.keys) for cell in cells] if self.keys else cells

    def is_in(self, frame: pd.DataFrame) -> bool:
        return not self.keys or any(cell is not None for cell in self.cells(frame))


def dig(value: Any, keys: Sequence[str]) -> Any:
    """What the keys lead to, or None. In a list, a number picks an item, and a name goes into all.

    >>> dig({"media": [{"uri": "a.jpg"}, {"uri": "b.jpg"}]}, ["media", "uri"])
    ['a.jpg', 'b.jpg']
    """
    if not keys:
        return value
    if isinstance(value, dict):
        return dig(value.get(keys[0]), keys[1:])
    if not isinstance(value, list):
        return None
    if keys[0].isdecimal():
        return dig(value[int(keys[0])], keys[1:]) if int(keys[0]) < len(value) else None
    found = [
        own for item in value if isinstance(item, dict) and (own := dig(item, keys)) is not None
    ]
    return [item for own in found for item in (own if isinstance(own, list) else [own])] or None


def leaves(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each plain value in a cell, with its dotted path."""
    if depth > MOST_DEPTH:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(f"{name}.{key}", inner, depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(name, item, depth + 1)
    else:
        yield name, value
