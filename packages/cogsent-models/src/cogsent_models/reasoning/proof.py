"""What a model that reasons says about one post, and how a derivation is put into words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clingo import Symbol

from cogsent_models.reasoning.program import Rule, name_of


@dataclass(frozen=True)
class Fact:
    atom: str
    words: str


@dataclass(frozen=True)
class Step:
    """A rule that fired. One that only keeps the books has no `words`."""

    rule: str
    source: str
    """"fixed", "learned" or "own"."""
    premises: list[str]
    conclusion: str
    words: str


@dataclass(frozen=True)
class Proof:
    """The solver's derivation. Its facts alone give its conclusion."""

    facts: list[Fact]
    steps: list[Step]
    conclusion: str | None
    """The class that the rules give, if they give one."""
    supports: bool
    """Whether that is the predicted class. If not, the proof is no reason for the answer."""
    effect: float
    """How far the predicted class's probability falls without the solver's answer."""
    barred: list[str]
    """The classes that a user's rules have left no chance."""

    @property
    def sentences(self) -> list[str]:
        """The reason for the answer in plain words. None if the proof does not support it."""
        parts: list[Fact | Step] = [*self.facts, *self.steps]
        said = [own.words for own in parts if own.words]
        return [*said, f"So the answer is {self.conclusion}."] if self.supports else []


@dataclass(frozen=True)
class Feeling:
    """A post's place in the Hourglass of Emotions."""

    name: str
    """The level or the compound, which is always a kind of the predicted class, or that class."""
    values: dict[str, float]
    """From -3 to 3, for introspection, temper, attitude and sensitivity."""
    polarity: float


class Reasons(NamedTuple):
    """What the labels cannot have taught, or what the settings leave out, is None."""

    feeling: Feeling | None
    proof: Proof | None


def derivation(
    fired: Sequence[Symbol], rules: Sequence[Rule], given: set[Symbol]
) -> dict[Symbol, tuple[Step, list[Symbol]]]:
    """The first step that derives each atom from the `given` ones, with its premises.

    `fired` has the solver's records. The result is in an order in which the steps can be taken.
    """
    records, steps = (
        [own.arguments for own in sorted(fired)],
        dict[Symbol, tuple[Step, list[Symbol]]](),
    )
    while True:
        before = len(steps)
        for number, head, body, pairs in records:
            premises = body.arguments
            if (
                head in steps
                or head in given
                or not all(p in given or p in steps for p in premises)
            ):
                continue
            values = {own.arguments[0].string: name_of(own.arguments[1]) for own in pairs.arguments}
            rule = rules[number.number]
            step = Step(
                rule.text, rule.source, [*map(str, premises)], str(head), _words(rule, values)
            )
            steps[head] = step, premises
        if len(steps) == before:
            return steps


def _words(rule: Rule, values: Mapping[str, str]) -> str:
    words = re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), rule.words)
    if rule.source == "own":
        return f"Your rule applies: {(words or rule.text).removesuffix('.')}."
    return words[:1].upper() + words[1:]
