"""A post's feeling and its proof, from what the network and the solver gave."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogsent_models.reasoning.places import Places, levels
from cogsent_models.reasoning.program import atom, name_of
from cogsent_models.reasoning.proof import Fact, Feeling, Proof, Reasons
from cogsent_models.reasoning.reasoner import Reasoner, Vocabulary, shown
from cogsent_models.reasoning.solver import Facts
from cogsent_models.results.feelings import COLUMNS, DIMENSIONS, EMOTION, POLARITY, PROOF, signed


def reasons_for(
    vocabulary: Vocabulary,
    table: str,
    shares: tuple[list[float], list[float]],
    values: list[float] | None,
    solved: tuple[Reasoner, Facts] | None,
) -> Reasons:
    """
    Args:
        shares: The probabilities of the table's classes, with the solver's answer and without.
        values: The four values and the polarity.
    """
    places, number = vocabulary.places, int(np.argmax(shares[0]))
    predicted, named, proof = places.tables[table][number], None, None
    if solved:
        reasoner, facts = solved
        used, steps = reasoner.derive(facts, table)
        atoms = [vocabulary.facts[n] for n in used]
        conclusion, named = reasoner.conclusion(facts, table), reasoner.answer(facts).emotion
        words = {
            own: _in_words(own.name, [*map(name_of, own.arguments)], values or []) for own in atoms
        }
        repeated = {
            atom("feels", own.arguments[0].name) for own in atoms if own.name == "strongest"
        }
        proof = Proof(
            [Fact(str(own), said * (own not in repeated)) for own, said in words.items()],
            steps,
            conclusion,
            conclusion == predicted,
            round(shares[0][number] - shares[1][number], 6),
            [
                own[1]
                for n in reasoner.answer(facts).barred
                if (own := vocabulary.classes[n])[0] == table
            ],
        )
    if not (values and places.has_levels):
        return Reasons(None, proof)
    *four, polarity = (round(own, 4) + 0.0 for own in values)
    name = _name(places, table, predicted, named, four)
    return Reasons(Feeling(name, dict(zip(DIMENSIONS, four, strict=True)), polarity), proof)


def _name(
    places: Places, table: str, predicted: str, named: str | None, values: list[float]
) -> str:
    """The rules' emotion if it is a kind of the class, and else the class's nearest level."""
    family = places.family(table, predicted)
    if named in family:
        return str(named)
    own = [name for name in family if name in levels()]
    return min(
        own, key=lambda name: np.square(places.anchors[name] - values).sum(), default=predicted
    )


def _in_words(predicate: str, names: list[str], values: list[float]) -> str:
    if predicate == "shows":
        return f"T{shown(*names)[1:]}."
    number = -1 if predicate == "leans" else levels()[names[0]][0]
    value = signed(values[number])
    subject = (*DIMENSIONS, "the polarity")[number].capitalize()
    if predicate == "strongest":
        return f"{subject} has the strongest value, {value}, which is {names[0]}."
    return f"{subject} is {value}, which is {names[0]}."


def columns_of(reasons: Sequence[Reasons | None], feelings: bool, proofs: bool) -> dict[str, Any]:
    """For the results table. A proof that does not support the prediction is left blank."""
    rows = []
    for feeling, proof in (own or (None, None) for own in reasons):
        row = (
            {EMOTION: feeling.name, **feeling.values, POLARITY: feeling.polarity} if feeling else {}
        )
        rows.append(row | ({PROOF: " ".join(proof.sentences)} if proof and proof.supports else {}))
    names = [*COLUMNS[:-1] * feelings, *[PROOF] * proofs]
    return {
        name: [row.get(name, pd.NA if name in (EMOTION, PROOF) else np.nan) for row in rows]
        for name in names
    }
