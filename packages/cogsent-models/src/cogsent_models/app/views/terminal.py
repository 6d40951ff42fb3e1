"""An explanation for a terminal."""

import io
from collections.abc import Iterable, Iterator

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from cogsent_models.app.views.tables import plain
from cogsent_models.app.views.wording import CUES_NOTE, FUSION_NOTE, Wording, points, short
from cogsent_models.explanation.findings import Findings

BAR = 12


def layout(explanation: Findings) -> Group:
    shown = Wording(explanation)
    shares = ", ".join(f"{name} {share:.0%}" for name, share in shown.shares)
    answer = f"{explanation.prediction} {explanation.confidence:.0%}"
    lines: list[RenderableType] = [
        plain(answer, f"bold {shown.colour(1)}") + plain(f"  ({shares})")
    ]
    lines += map(plain, shown.notes)
    for title, *rows in _sections(shown):
        lines += [Text(f"\n{title}", "bold"), Padding(Group(*rows), (0, 0, 0, 2), expand=False)]
    return Group(*lines)


def as_text(explanation: Findings) -> str:
    file = io.StringIO()
    Console(file=file, width=80, color_system=None, force_jupyter=False).print(layout(explanation))
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def _sections(shown: Wording) -> Iterator[list[RenderableType]]:
    """Each section's title and rows."""
    explanation = shown.explanation
    bars = [(plain(label), _points(shown, size), _bar(shown, size)) for label, size in shown.bars]
    yield ["What moved the answer", _grid(bars), plain(shown.baseline, "dim")]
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
        words = [(plain(short(w.text)), _points(shown, w.weight)) for w in shown.words]
        yield ["Words that mattered", text, _grid(words), plain(shown.words_note, "dim")]
    if explanation.picture is not None:
        lines = (plain(line) for line in (shown.places, shown.regions_note, shown.faces) if line)
        yield ["Regions that mattered", *lines]
    if shown.sides:
        sides = [plain(f"{side}: ") + plain(own, shown.colours[own]) for side, own in shown.sides]
        yield ["Each side alone", *sides]
    if shown.cues:
        cues = [plain(cue) + plain(f" ({numbers})", "dim") for cue, numbers in shown.cues]
        yield ["Cues that stand out", *cues, plain(CUES_NOTE, "dim")]
    if shown.fusion:
        yield ["Attention", plain(shown.fusion), plain(FUSION_NOTE, "dim")]


def _grid(rows: Iterable[tuple[Text, ...]]) -> Table:
    table = Table.grid(Column(), Column(justify="right", no_wrap=True), padding=(0, 2))
    for row in rows:
        table.add_row(*row)
    return table


def _points(shown: Wording, effect: float) -> Text:
    return Text(points(effect), shown.colour(effect))


def _bar(shown: Wording, effect: float) -> Text:
    bar = "█" * round(BAR * abs(effect) / shown.widest)
    left, right = ("", bar) if effect >= 0 else (bar, "")
    colour = shown.colour(effect)
    return Text.assemble((left.rjust(BAR), colour), ("│", "dim"), (right, colour), no_wrap=True)
