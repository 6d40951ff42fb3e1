"""Refuse a user's rules that could never do anything, as nobody would notice that they do not."""

from collections.abc import Sequence

from affect_cues import InputError

from cogsent_models.reasoning.places import SIGNS, levels
from cogsent_models.reasoning.program import Rule, fixed_rules, term

GIVEN = {"feels/1", "strongest/1", "leans/1", "shows/2", "class/2", "means/3"}


def check_rules(
    own: Sequence[Rule], answers: Sequence[str], names: Sequence[str], streams: Sequence[str]
) -> None:
    """`answers` are the classes that may be decided, and `names` all that a stream may show."""
    rules = [[f"{name}/{len(terms)}" for name, terms in r.atoms()] for r in (*own, *fixed_rules())]
    derived = GIVEN | {head for head, *_ in rules}
    used = {atom for _, *body in rules for atom in body}
    for rule, (head, *body) in zip(own, rules, strict=False):
        if unknown := {*body} - derived:
            raise InputError(
                f"Nothing gives {min(unknown)} in the rule {rule.text} The facts are feels(Level), "
                f"strongest(Level), leans(Sign) and shows(Stream, Class)."
            )
        if head not in used:
            raise InputError(
                f"Nothing uses {head} in the rule {rule.text} A rule counts if it leads to "
                f"decided(Class), excluded(Class), or a mix of a name and two to four levels."
            )
    classes, shown = ([str(term(name)) for name in part] for part in (answers, names))
    steps = [*levels()]
    choices = {"decided": [classes], "excluded": [classes], "shows": [[*streams], shown]}
    choices |= {"feels": [steps], "strongest": [steps], "leans": [[*SIGNS.values()]]}
    choices["mix"] = [[], *[steps] * 4]
    for predicate, terms in (atom for rule in own for atom in rule.atoms()):
        for name, known in zip(terms, choices.get(predicate, []), strict=False):
            if name and known and name not in known:
                raise InputError(
                    f"The rules have {name} in {predicate}. Write one of these just as it stands "
                    f"here: {', '.join(known)}."
                )
