"""One model's whole program: the fixed rules, its tables, its learned rules and the user's own."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from clingo import Symbol

from cogsent_models.labels import SPELLINGS
from cogsent_models.reasoning.checks import check_rules
from cogsent_models.reasoning.mining import FIXED_WEIGHT, Implication
from cogsent_models.reasoning.places import NEUTRAL, SIGNS, Places, Tables, levels
from cogsent_models.reasoning.program import atom, fixed_rules, name_of, read_rules, term
from cogsent_models.reasoning.proof import Step, derivation
from cogsent_models.reasoning.solver import Facts, Solver
from cogsent_models.streams.stream import STREAMS

SHOWN = ("emotion/1", "answer/2", "decided/1", "excluded/1", "suggests/3")


class Vocabulary:
    """All that can be said of a post. A class of a table goes by its number in `classes`."""

    def __init__(self, tables: Tables, streams: Sequence[str], own: str = "") -> None:
        self.own = read_rules(own, "own")
        self.places = Places(tables, self.own)
        self.classes = [(table, name) for table, names in tables.items() for name in names]
        self.names = list(dict.fromkeys(name for _, name in self.classes))
        self.facts = [atom(kind, level) for kind in ("feels", "strongest") for level in levels()]
        self.facts += [atom("leans", sign) for sign in SIGNS.values()]
        self.facts += [atom("shows", stream, name) for stream in streams for name in self.names]
        self.background = [atom("class", *own) for own in self.classes] + [
            atom("means", table, name, meant)
            for table, meanings in self.places.meanings.items()
            for name, meant in meanings.items()
        ]
        check_rules(self.own, self.names, self.names, streams)

    def written(self, rule: Implication) -> str:
        table, name = map(term, self.classes[rule.label])
        body = ", ".join(str(self.facts[number]) for number in rule.facts)
        where = " and ".join(_clause(self.facts[number]) for number in rule.facts)
        return (
            f"suggests({table}, {name}, {rule.precision}) :- {body}.  % Of {rule.posts:,} training "
            f"posts in which {where}, {rule.right / rule.posts:.0%} were {name_of(name)}."
        )


def _clause(fact: Symbol) -> str:
    *stream, name = map(name_of, fact.arguments)
    if stream:
        return shown(stream[0], name)
    clauses = {
        "feels": "a value is at {}",
        "strongest": "{} is strongest",
        "leans": "the polarity is {}",
    }
    return clauses[fact.name].format(name)


def shown(stream: str, name: str) -> str:
    noun = SPELLINGS.get(name, name)
    return f"the {STREAMS[stream].noun()} alone shows {'no emotion' if noun == NEUTRAL else noun}"


class Answer(NamedTuple):
    """What an answer set holds. Classes go by their numbers."""

    emotion: str | None
    classes: list[int]
    """The answers of all tables."""
    by_fixed_rules: list[int]
    barred: list[int]
    """Those that a user's rules leave no chance."""


class Reasoner:
    """Few distinct sets of facts occur, so it remembers their answers."""

    def __init__(self, vocabulary: Vocabulary, learned: Sequence[Implication]) -> None:
        self.vocabulary = vocabulary
        self.text = "".join(f"{vocabulary.written(own)}\n" for own in learned)
        self.rules = [*fixed_rules(), *read_rules(self.text, "learned"), *vocabulary.own]
        self.program = [own.text for own in self.rules] + [f"{a}." for a in vocabulary.background]
        self.solver = Solver([*self.program, *(f"#show {own}." for own in SHOWN)], vocabulary.facts)
        self.answer = lru_cache(2**16)(self._answer)
        self.derive = lru_cache(2**12)(self._derive)
        self._read = lru_cache(None)(self._parts)

    def _parts(self, symbol: Symbol) -> tuple[str, ...]:
        return symbol.name, *map(name_of, symbol.arguments)

    def _answer(self, facts: Facts) -> Answer:
        atoms = set(map(self._read, self.solver.solve(facts)))
        classes = self.vocabulary.classes
        atoms -= {("decided", own[1]) for own in atoms if own[0] == "excluded"}
        decided = {table for table, name in classes if ("decided", name) in atoms}
        return Answer(
            min((own[1] for own in atoms if own[0] == "emotion"), default=None),
            [n for n, own in enumerate(classes) if ("answer", *own) in atoms],
            [n for n, own in enumerate(classes) if ("suggests", *own, str(FIXED_WEIGHT)) in atoms],
            [
                n
                for n, (table, name) in enumerate(classes)
                if ("excluded", name) in atoms
                or (table in decided and ("decided", name) not in atoms)
            ],
        )

    def conclusion(self, facts: Facts, table: str) -> str | None:
        """None if no rule suggests a class, or if two weigh the same."""
        answers = (self.vocabulary.classes[n] for n in self.answer(facts).classes)
        names = [name for own, name in answers if own == table]
        return names[0] if len(names) == 1 else None

    @cached_property
    def _tracer(self) -> tuple[Solver, set[Symbol]]:
        """A solver that shows each rule that fires, and the atoms that hold for every post."""
        traced = (own.traced(n) for n, own in enumerate(self.rules) if own.parsed.body)
        solver = Solver([*self.program, "#show.", *traced], self.vocabulary.facts)
        stated = [own.text for own in self.rules if not own.parsed.body]
        return solver, {*self.vocabulary.background, *Solver(stated).solve(())}

    def _derive(self, facts: Facts, table: str) -> tuple[Facts, list[Step]]:
        """The facts and the steps that lead to the conclusion."""
        if (name := self.conclusion(facts, table)) is None:
            return facts, []
        (solver, stated), atoms = self._tracer, {self.vocabulary.facts[n]: n for n in facts}
        steps = derivation(solver.solve(facts), self.rules, stated | atoms.keys())
        exclusions = [own for own in steps if own.name == "excluded"]

        def behind(*goals: Symbol) -> tuple[Facts, list[Step]]:
            needed, waiting = set(), [*goals, *exclusions]
            while waiting:
                if (goal := waiting.pop()) not in needed:
                    needed.add(goal)
                    waiting += steps[goal][1] if goal in steps else []
            used = tuple(number for own, number in atoms.items() if own in needed)
            return used, [step for own, (step, _) in steps.items() if own in needed]

        # Where the Hourglass is enough, a learned rule that agrees adds nothing for a reader.
        if (by_hourglass := atom("suggests", table, name, FIXED_WEIGHT)) in steps:
            fewer = behind(by_hourglass)[0]
            if fewer != facts and self.conclusion(fewer, table) == name:
                return self.derive(fewer, table)
        used, taken = behind(atom("answer", table, name))
        # A fact may count only by keeping another rule from firing. Then all are listed.
        return used if self.conclusion(used, table) == name else facts, taken
