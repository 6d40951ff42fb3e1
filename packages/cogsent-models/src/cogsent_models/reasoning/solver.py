"""Solve one program for many posts' facts."""

from collections.abc import Iterable, Sequence
from threading import Lock

import clingo
from affect_cues import InputError
from clingo import Symbol

Facts = tuple[int, ...]
"""The numbers of the facts that hold."""


class Solver:
    """Grounds the program once, with every fact that a post may have left open."""

    def __init__(self, program: Iterable[str], facts: Sequence[Symbol] = ()) -> None:
        # If a user's rules allow several answer sets, only what holds in all of them counts.
        self.control = clingo.Control(["--enum-mode=cautious", "--warn=none", "0"])
        self.control.add("\n".join([*program, *(f"#external {own}. [free]" for own in facts)]))
        self.control.ground()
        atoms = (self.control.symbolic_atoms[own] for own in facts)
        self.literals, self.lock = [own.literal for own in atoms if own], Lock()

    def solve(self, facts: Facts) -> Sequence[Symbol]:
        """The atoms that the program shows."""
        assumed, shown = [-literal for literal in self.literals], None
        for number in facts:
            assumed[number] *= -1
        with self.lock, self.control.solve(assumed, yield_=True) as models:
            for model in models:
                shown = list(model.symbols(shown=True))
        if shown is None:
            raise InputError(
                "The rules contradict themselves. Look for one whose conclusion depends, through "
                "'not', on itself."
            )
        return shown
