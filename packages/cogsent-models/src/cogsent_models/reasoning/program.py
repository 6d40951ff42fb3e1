"""Read rules, and rewrite them so that the solver records each one that fires."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count
from pathlib import Path

import clingo
from affect_cues import InputError
from clingo import ast

FIXED = Path(__file__).with_name("hourglass.lp").read_text("utf-8")
MOST_CHARACTERS = 100_000
_OTHER_FILES = re.compile(r"#\s*(include|script)")
_QUOTED = re.compile(r'"(?:\\["\\n]|[^"\\\0])*"')


@dataclass(frozen=True)
class Rule:
    """`words` is the comment at its end, in which {X} stands for the value of the variable X."""

    parsed: ast.AST
    source: str
    """"fixed", "learned" or "own"."""
    words: str

    @cached_property
    def text(self) -> str:
        return str(self.parsed)

    def atoms(self) -> Iterator[tuple[str, list[str]]]:
        """Each atom's predicate and arguments, with "" for one that is no plain name."""
        for literal in (self.parsed.head, *self.parsed.body):
            own = _symbol_of(literal)
            if own and own.ast_type is ast.ASTType.Function:
                kinds = ((term, term.ast_type) for term in own.arguments)
                yield own.name, [str(t) * (kind is ast.ASTType.SymbolicTerm) for t, kind in kinds]

    def traced(self, number: int) -> str:
        """A rule that derives fired(number, head, premises, values) whenever this one fires."""
        naming = _Naming()
        body = [naming(own) if _is_atom(own) else own for own in self.parsed.body]
        rule = self.parsed.update(body=body)
        premises = [str(own) for own in rule.body if _is_atom(own)]
        names = {name for own in rule.body if _is_atom(own) for name in _variables(own)}
        values = [f'("{name}", {name})' for name in sorted(names)]
        fired = (
            f"fired({number}, {rule.head}, with({', '.join(premises)}), of({', '.join(values)}))"
        )
        return f"#show {fired} : {'; '.join(map(str, rule.body))}."


def read_rules(text: str, source: str) -> list[Rule]:
    """Only facts and rules with one atom as their head, so that every answer has a derivation."""
    if source == "own" and len(text) > MOST_CHARACTERS:
        raise InputError(f"The rules are longer than the limit of {MOST_CHARACTERS:,} characters.")
    (code, comments), statements, messages = _without_comments(text), list[ast.AST](), list[str]()
    try:
        ast.parse_string(code, statements.append, logger=lambda _, own: messages.append(own))
        rules = [own for own in statements[1:] if _checked(own)]  # the first is "#program base."
        control = clingo.Control(logger=lambda _, own: messages.append(own))
        control.add(code)
        control.ground([])  # finds unsafe variables
    except RuntimeError as error:
        why = re.sub(r"<\w+>:(\d+)\S* error", r"line \1", messages[0])
        why = " ".join(re.sub(r"<\w+>:\S+ note:|\[#inc_base\];?", " ", why).split())
        raise InputError(
            f"The rules have a fault in {why[:300]}. Each rule ends with a full stop, and a word "
            f"with a capital letter is a variable."
        ) from error
    return [
        Rule(part, source, comments.get(own.location.end.line, ""))
        for own in rules
        for part in own.unpool()
    ]


@cache
def fixed_rules() -> list[Rule]:
    return read_rules(FIXED, "fixed")


def term(name: str) -> clingo.Symbol:
    """A class or a table as the rules write it: bare if it is a plain word, and else in quotes."""
    is_plain = re.fullmatch(r"[a-z][a-z0-9_]*", name) and name != "not"
    return clingo.Function(name) if is_plain else clingo.String(name)


def atom(predicate: str, *arguments: str | int) -> clingo.Symbol:
    terms = [term(own) if isinstance(own, str) else clingo.Number(own) for own in arguments]
    return clingo.Function(predicate, terms)


def name_of(symbol: clingo.Symbol) -> str:
    return symbol.string if symbol.type is clingo.SymbolType.String else str(symbol)


def _without_comments(text: str) -> tuple[str, dict[int, str]]:
    """The code, and each line's comment by its number."""
    lines, comments = [], {}
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        bare = _QUOTED.sub(lambda found: " " * len(found[0]), line).partition("%")[0]
        if found := _OTHER_FILES.search(bare):
            raise InputError(f"The rules may not use #{found[1]}. Put them all into one file.")
        if odd := re.search(r"[^\t\r -~]", bare):  # clingo would end the process
            raise InputError(
                f"The rules have {odd[0]!r} in line {number}. Put such a name in straight quotes."
            )
        if line[len(bare) :].startswith("%*"):
            raise InputError(
                f"Line {number} of the rules has %*. Begin each line of a comment with %."
            )
        lines.append(line[: len(bare)])
        comments[number] = line[len(bare) + 1 :].strip()
    return "\n".join(lines), comments


def _checked(statement: ast.AST) -> bool:
    if statement.ast_type is not ast.ASTType.Rule or not _is_atom(statement.head):
        raise InputError(
            f"Line {statement.location.begin.line} of the rules is neither a fact nor a rule with "
            f"one atom before its ':-', such as excluded(joy) :- shows(voice, anger)."
        )
    if any(_is_denied(own) for own in (statement.head, *statement.body)):
        raise InputError(
            f"Line {statement.location.begin.line} of the rules has a minus before an atom. In a "
            f"premise, write 'not' in its place."
        )
    return True


def _symbol_of(literal: ast.AST) -> ast.AST | None:
    return getattr(getattr(literal, "atom", None), "symbol", None)


def _is_denied(literal: ast.AST) -> bool:
    symbol = _symbol_of(literal)
    return bool(symbol and symbol.ast_type is ast.ASTType.UnaryOperation)


def _is_atom(literal: ast.AST) -> bool:
    return (
        literal.ast_type is ast.ASTType.Literal
        and literal.sign == ast.Sign.NoSign
        and literal.atom.ast_type is ast.ASTType.SymbolicAtom
    )


def _variables(literal: ast.AST) -> list[str]:
    return re.findall(r"\b_*[A-Z][\w']*", _QUOTED.sub("", str(literal)))


class _Naming(ast.Transformer):
    """Gives each `_` of a premise a name, so that the record can hold its value."""

    def __init__(self) -> None:
        self.numbers = count()

    def visit_Variable(self, variable: ast.AST) -> ast.AST:
        return (
            variable.update(name=f"_Any{next(self.numbers)}") if variable.name == "_" else variable
        )
