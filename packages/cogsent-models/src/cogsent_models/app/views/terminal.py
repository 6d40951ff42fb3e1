"""An explanation for a terminal."""

import io
from collections.abc import Iterable, Iterator

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from cogsent_models.app.views.hourglass import Drawing, Level
from cogsent_models.app.views.tables import plain
from cogsent_models.app.views.wording import CUES_NOTE, EXPERTS, FUSION_NOTE, Wording, short
from cogsent_models.explanation.findings import Findings

BAR, WIDEST_LEVEL = 12, 18


def layout(explanation: Findings) -> Group:
    shown = Wording(explanation)
    shares = ", ".join(f"{name} {share:.0%}" for name, share in shown.shares)
    answer = f"{shown.answer} {shown.detail}".rstrip()
    lines: list[RenderableType] = [
        plain(answer, f"bold {shown.colour(1)}") + plain(f"  ({shares})" * bool(shares))
    ]
    lines += [plain(shown.verdict), *map(plain, shown.notes), *_titled(_sections(shown))]
    return Group(*lines, Text(f"\n── {EXPERTS} ──", "dim"), *_titled(_for_experts(shown)))


def _titled(sections: Iterable[list[RenderableType]]) -> Iterator[RenderableType]:
    for title, *rows in sections:
        yield Text(f"\n{title}", "bold")
        yield Padding(Group(*rows), (0, 0, 0, 2), expand=False)


def as_text(explanation: Findings) -> str:
    file = io.StringIO()
    Console(file=file, width=80, color_system=None, force_jupyter=False).print(layout(explanation))
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def _sections(shown: Wording) -> Iterator[list[RenderableType]]:
    """Each section's title and rows."""
    explanation = shown.explanation
    if shown.hourglass:
        yield ["The Hourglass", *_hourglass(shown.hourglass)]
    if shown.proof:
        yield ["Proof", *map(plain, shown.proof[0]), plain(shown.proof[1], "dim")]
    if shown.course or shown.speaker:
        table = Table.grid(Column(no_wrap=True), Column(no_wrap=True), Column(), padding=(0, 2))
        for own in shown.course:
            verdict = plain(f"{own.prediction} {own.confidence}", shown.colours[own.prediction])
            manner = plain(f"({own.manner})" * bool(own.manner), "dim")
            table.add_row(own.time, verdict, plain(f"{own.words} ".lstrip()) + manner)
        yield ["Over time", table, *[plain(shown.speaker)] * bool(shown.speaker)]
    if explanation.words:
        text = Text().join(
            plain(span.text, f"bold {shown.colour(span.strength)}" if span.strength else "")
            for span in shown.spans()
        )
        words = [
            (plain(short(w.text)), Text(shown.units.weight(w.weight), shown.colour(w.weight)))
            for w in shown.words
        ]
        yield ["Words that mattered", text, _grid(words), plain(shown.words_note, "dim")]
    if explanation.picture is not None:
        lines = (plain(line) for line in (shown.places, shown.regions_note, shown.faces) if line)
        yield ["Regions that mattered", *lines]
    if shown.sides:
        sides = [plain(f"{side}: ") + plain(own, shown.colours[own]) for side, own in shown.sides]
        yield ["Each side alone", *sides]


def _for_experts(shown: Wording) -> Iterator[list[RenderableType]]:
    bars = [(plain(label), _points(shown, size), _bar(shown, size)) for label, size in shown.bars]
    yield ["What moved the answer", _grid(bars), plain(shown.baseline, "dim")]
    if shown.cues:
        cues = [plain(cue) + plain(f" ({numbers})", "dim") for cue, numbers in shown.cues]
        yield ["Cues that stand out", *cues, plain(CUES_NOTE, "dim")]
    if shown.fusion:
        yield ["Attention", plain(shown.fusion), plain(FUSION_NOTE, "dim")]


def _hourglass(drawing: Drawing) -> Iterator[Text]:
    def row(cells: Iterable[tuple[str, str]], width: int, left: str, right: str) -> Text:
        middle = ((name.center(width), style) for name, style in cells)
        indent = " " * 2 * (WIDEST_LEVEL - width)
        return Text.assemble(indent, (left, "dim"), *middle, (right, "dim"), no_wrap=True)

    def half(rows: list[tuple[float, list[Level]]], left: str, right: str) -> Iterator[Text]:
        for share, levels in rows:
            cells = (
                (f"[{name}]", f"bold {colour}") if reached else (name, "dim")
                for name, colour, reached in levels
            )
            yield row(cells, WIDEST_LEVEL - round(9 * (1 - share)), left, right)

    yield from half(drawing.upper, "╲", "╱")
    for part in (0, 1):
        yield row(((own[part], own[2]) for own in drawing.waist), WIDEST_LEVEL - 3, "│", "│")
    yield from half(drawing.lower, "╱", "╲")
    yield plain(drawing.caption, "dim")


def _grid(rows: Iterable[tuple[Text, ...]]) -> Table:
    table = Table.grid(Column(), Column(justify="right", no_wrap=True), padding=(0, 2))
    for row in rows:
        table.add_row(*row)
    return table


def _points(shown: Wording, effect: float) -> Text:
    return Text(shown.units.change(effect), shown.colour(effect))


def _bar(shown: Wording, effect: float) -> Text:
    bar = "█" * round(BAR * abs(effect) / shown.widest)
    left, right = ("", bar) if effect >= 0 else (bar, "")
    colour = shown.colour(effect)
    return Text.assemble((left.rjust(BAR), colour), ("│", "dim"), (right, colour), no_wrap=True)
