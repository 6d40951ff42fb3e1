"""The Hourglass and the proof, as the terminal, the HTML and the PNG all show them."""

from typing import NamedTuple

from cogsent_models.reasoning.places import STEPS, levels, nearest_step
from cogsent_models.reasoning.proof import Feeling, Proof
from cogsent_models.results.feelings import signed

COLOURS = ("#b07800", "#d55e00", "#007d5b", "#7b3294")
"""Of the four dimensions."""
WIDTHS = {3: 1.0, 2: 0.89, 1: 0.78}


class Level(NamedTuple):
    name: str
    colour: str
    reached: bool


class Drawing(NamedTuple):
    """Each row has its share of the width, and a level of each dimension. `waist` has the name,
    the value and the colour of each dimension."""

    upper: list[tuple[float, list[Level]]]
    waist: list[tuple[str, str, str]]
    lower: list[tuple[float, list[Level]]]
    caption: str


def drawing(feeling: Feeling) -> Drawing:
    reached = list(map(nearest_step, feeling.values.values()))
    rows = [
        (
            WIDTHS[abs(step)],
            [
                Level(name, COLOURS[n], reached[n] == s)
                for name, (n, s) in levels().items()
                if s == step
            ],
        )
        for step in STEPS
    ]
    waist = list(zip(feeling.values, map(signed, feeling.values.values()), COLOURS, strict=True))
    caption = f"Values run from −3 to +3. The polarity is {signed(feeling.polarity)}."
    return Drawing(rows[:3], waist, rows[3:], caption)


def proof_lines(proof: Proof, prediction: str) -> tuple[list[str], str]:
    """Its sentences, and a note on what it is worth."""
    own = f"Your rules leave no chance to {', '.join(proof.barred)}. " * bool(proof.barred)
    if not proof.supports:
        given = f"give {proof.conclusion}" if proof.conclusion else "give no one class"
        lines = [f"There is no proof of {prediction}: the rules {given} here."]
        return lines, f"{own}The network chose the answer."
    verb = "raise" if proof.effect > 0 else "lower"
    size = f"{verb} its probability by {abs(100 * proof.effect):.0f} points"
    effect = size if abs(proof.effect) >= 0.02 else "hardly change its probability"
    return proof.sentences, f"{own}The network gives the facts and the answer. The rules {effect}."
