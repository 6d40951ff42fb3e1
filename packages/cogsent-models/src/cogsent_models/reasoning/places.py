"""Where a table's classes lie in the Hourglass, as the fixed rules describe it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from cogsent_models.labels import SPELLINGS
from cogsent_models.reasoning.program import Rule, fixed_rules, name_of
from cogsent_models.reasoning.solver import Solver
from cogsent_models.results.conflict import polarity
from cogsent_models.results.feelings import DIMENSIONS

STEPS = (3, 2, 1, -1, -2, -3)
NEUTRAL, SIGNS = "neutral", {1: "positive", -1: "negative"}

Tables = Mapping[str, Sequence[str]]
"""The classes of each table, by its name."""


@cache
def levels() -> dict[str, tuple[int, int]]:
    """Each level's dimension and step, by dimension and from +3 down."""
    shown = Solver([*(own.text for own in fixed_rules()), "#show level/2."]).solve(())
    places = {
        (DIMENSIONS.index(dimension.name), level.arguments[1].number): level.arguments[0].name
        for dimension, level in (own.arguments for own in shown)
    }
    return {places[n, step]: (n, step) for n in range(len(DIMENSIONS)) for step in STEPS}


def nearest_step(value: float) -> int:
    """From -3 to 3, where 0 is no level."""
    return int(np.sign(value) * np.floor(abs(value) + 0.5))


def mixes(own: Iterable[Rule] = ()) -> dict[str, list[str]]:
    """The levels that form each compound, with those of a user's `own` rules."""
    shows = (f"#show mix/{size}." for size in (3, 4, 5))
    shown = Solver([*(rule.text for rule in (*fixed_rules(), *own)), *shows]).solve(())
    named = ([*map(name_of, atom.arguments)] for atom in sorted(shown))
    return {name: parts for name, *parts in named if {*parts} <= levels().keys()}


class Places:
    """A class has a place if it is named like a level, a compound or neutral.

    Attributes:
        anchors: The four values of each level and compound, and of neutral.
        meanings: For each table, the class that each of those counts as, and each sign.
        has_levels: Whether the labels say anything about the four values.
        has_polarity: Whether they say anything about their mean.
    """

    def __init__(self, tables: Tables, own: Iterable[Rule] = ()) -> None:
        self.tables, self.mixes = tables, mixes(own)
        rows = np.eye(len(DIMENSIONS))
        self.anchors = {name: step * rows[n] for name, (n, step) in levels().items()}
        for name, parts in self.mixes.items():
            self.anchors[name] = np.sum([self.anchors[part] for part in parts], 0).clip(-3, 3)
        self.anchors[NEUTRAL] = np.zeros(len(DIMENSIONS))
        self.meanings = {table: self._meanings(classes) for table, classes in tables.items()}
        meant = {name for own in self.meanings.values() for name in own}
        self.has_levels = bool(meant & levels().keys())
        self.has_polarity = self.has_levels or bool(meant & {*SIGNS.values()})

    def place(self, name: str) -> str | None:
        return own if (own := SPELLINGS.get(name, name)) in self.anchors else None

    def family(self, table: str, name: str) -> list[str]:
        """All that counts as this class."""
        return [own for own, meant in self.meanings[table].items() if meant == name]

    def aims(self, table: str, name: str) -> list[str]:
        """Where a post of this class may lie: at its place, or at one that another table has for
        a kind of it. So joy does not pull a post away from contentment."""
        named = {self.place(own) for classes in self.tables.values() for own in classes}
        return [own for own in self.family(table, name) if own in named and self.place(name)]

    def sign(self, table: str, name: str) -> int:
        """1 for a positive class, -1 for a negative one, and else 0."""
        if place := self.place(name):
            return int(np.sign(self.anchors[place].sum()))
        return next((n for n, own in SIGNS.items() if self.meanings[table].get(own) == name), 0)

    def _meanings(self, classes: Sequence[str]) -> dict[str, str]:
        """A level counts as the nearest class on its side, and a positive one else as joy."""
        named = {place: name for name in reversed(classes) if (place := self.place(name))}
        meanings = {}
        for level, (dimension, step) in levels().items():
            side = [
                (abs(s - step), own)
                for own, (n, s) in levels().items()
                if n == dimension and s * step > 0
            ]
            nearest = [own for _, own in sorted(side)] + ["joy"] * (step > 0)
            meanings[level] = next((named[own] for own in nearest if own in named), "")
        meanings |= {name: meanings[parts[0]] for name, parts in self.mixes.items()}
        poles = {SIGNS[sign]: name for name in classes if (sign := polarity(name))}
        if len(poles) == len(SIGNS) == sum(map(abs, map(polarity, classes))):
            meanings |= poles
        return {name: own for name, own in (meanings | named).items() if own}
