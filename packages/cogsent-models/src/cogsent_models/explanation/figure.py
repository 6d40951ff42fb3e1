"""An explanation as a picture."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Ellipse, Rectangle
from PIL import Image

from cogsent_models.explanation import wording
from cogsent_models.explanation.explanation import Explanation
from cogsent_models.explanation.glyphs import Glyphs
from cogsent_models.explanation.wording import Wording

WIDTH, MARGIN, COLUMN, TALLEST, SCALE = 920, 28, 410, 1400, 1.5
INK, FAINT = "#1c2128", "#57606a"


class Run(NamedTuple):
    """Some text in one style."""

    text: str
    colour: str = INK
    bold: bool = False
    behind: str | None = None


class Sheet:
    """A page on which things are laid from the top down. Its unit is a point."""

    def __init__(self, glyphs: Glyphs) -> None:
        self.glyphs = glyphs
        self.figure = Figure((WIDTH / 72, TALLEST / 72), 72 * SCALE)
        self.canvas = FigureCanvasAgg(self.figure)
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(TALLEST, 0))
        self.axes.set_axis_off()
        self.x, self.y, self.width = float(MARGIN), float(MARGIN), WIDTH - 2.0 * MARGIN

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self.axes.add_patch(Rectangle((x, y), width, height, facecolor=colour))

    def put(self, x: float, y: float, run: Run, size: float, **options: Any) -> None:
        font = self._font(run, size)
        self.axes.text(x, y, run.text, color=run.colour, font=font, parse_math=False, **options)

    def write(self, runs: Iterable[Run], size: float = 14, most_lines: int = 4) -> None:
        """A paragraph, wrapped at spaces."""
        runs = [run._replace(text=self.glyphs.drawable(run.text)) for run in runs]
        lines = self._wrap(runs, size)
        if len(lines) > most_lines:
            lines[most_lines - 1 :] = [[*lines[most_lines - 1], (Run("…"), 0, size)]]
        kinds = (unicodedata.bidirectional(c) for run in runs for c in run.text)
        leftwards = next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"
        for line in lines:
            used = 0.0
            for run, gap, width in line:
                x = self.x + (self.width - used - gap - width if leftwards else used + gap)
                if run.behind:
                    self.box(x - 2, self.y + 0.1 * size, width + 4, 1.25 * size, run.behind)
                    self.box(x - 2, self.y + 1.3 * size, width + 4, 2, run.behind[:7])
                self.put(x, self.y + 1.05 * size, run, size)
                used += gap + width
            self.y += 1.55 * size

    def heading(self, title: str) -> None:
        self.y += 18
        self.write([Run(title.upper(), FAINT, True)], 11.5)
        self.y += 4

    def small(self, note: str) -> None:
        self.y += 2
        self.write([Run(note, FAINT)], 11.5)

    def _wrap(self, runs: Sequence[Run], size: float) -> list[list[tuple[Run, float, float]]]:
        """Lines of words, each with the gap before it and its width."""
        lines: list[list[tuple[Run, float, float]]] = [[]]
        used = gap = 0.0
        for run in runs:
            for piece in re.findall(r"\s+|\S{1,22}", run.text):
                if piece.isspace():
                    gap = 0.34 * size * min(len(piece), 4)
                    continue
                renderer, font = self.canvas.get_renderer(), self._font(run, size)
                width = renderer.get_text_width_height_descent(piece, font, False)[0] / SCALE
                if used and used + gap + width > self.width:
                    lines.append([])
                    used = 0
                lines[-1].append((run._replace(text=piece), gap if used else 0, width))
                used, gap = used + sum(lines[-1][-1][1:]), 0
        return lines if lines[0] else []

    def _font(self, run: Run, size: float) -> FontProperties:
        # Fonts for other scripts may have no bold.
        bold = run.bold and run.text.isascii()
        families = self.glyphs.families[:1] if bold else self.glyphs.families
        return FontProperties(families, weight="bold" if bold else "normal", size=size)


@style.context("default")
def draw(explanation: Explanation) -> Image.Image:
    shown = Wording(explanation)
    texts = [*explanation.probabilities, *(word.text for word in explanation.words)]
    sheet = Sheet(Glyphs("".join(texts)))
    _answer(sheet, shown)
    top, sheet.width = sheet.y, COLUMN
    if explanation.words:
        _words(sheet, shown)
    if explanation.picture is not None:
        _picture(sheet, shown, explanation.picture)
    left_end, sheet.x, sheet.y = sheet.y, WIDTH - MARGIN - COLUMN, top
    _parts(sheet, shown)
    _details(sheet, shown)
    sheet.canvas.draw()
    height = round(SCALE * (max(left_end, sheet.y) + MARGIN))
    return Image.fromarray(np.asarray(sheet.canvas.buffer_rgba())[:height, :, :3])


def _answer(sheet: Sheet, shown: Wording) -> None:
    explanation, colour = shown.explanation, shown.colour(1)
    sheet.y -= 10
    name = Run(explanation.prediction, colour, True)
    sheet.write([name, Run(f" {explanation.confidence:.0%}", colour)], 28, 1)
    x = sheet.x
    for own, share in explanation.probabilities.items():
        sheet.box(x, sheet.y, max(share * sheet.width - 2, 0), 10, shown.colours[own])
        x += share * sheet.width
    sheet.y += 15
    sheet.write(run for own, p in shown.shares for run in _keyed(shown, own, f"{own} {p:.0%}"))
    for note in shown.notes:
        sheet.write([Run(note, bold=True)], most_lines=2)


def _keyed(shown: Wording, name: str, label: str) -> list[Run]:
    return [Run("● ", shown.colours[name]), Run(f"{label}    ")]


def _words(sheet: Sheet, shown: Wording) -> None:
    sheet.heading("Words that mattered")
    runs = [
        Run(text, behind=wording.tint(shown.colour(strength), strength) if strength else None)
        for text, strength in shown.spans()
    ]
    sheet.write(runs, 17, 9)
    sheet.y += 6
    runs = []
    for word in shown.words:
        effect = word.effect or 0
        runs.append(Run(f"{wording.short(word.text)} "))
        runs.append(Run(f"{wording.points(effect)}    ", shown.colour(effect)))
    sheet.write(runs)
    sheet.small(shown.words_note)


def _picture(sheet: Sheet, shown: Wording, pixels: np.ndarray) -> None:
    sheet.heading("Regions that mattered")
    size = np.array(pixels.shape[1::-1], float)
    size = (size * min(COLUMN / size[0], 290 / size[1])).clip(24)
    corner = np.array([sheet.x, sheet.y])
    right, bottom = corner + size
    shape = (SCALE * size).round().astype(int)
    picture = Image.fromarray(pixels).resize(tuple(shape))
    veil = Image.new("L", picture.size, round(255 * wording.VEIL) if shown.regions else 0)
    for region in shown.regions:
        veil.paste(0, tuple((np.tile(shape, 2) * region.box).round().astype(int)))
    picture.paste("white", mask=veil)
    sheet.axes.imshow(picture, aspect="auto", extent=(sheet.x, right, bottom, sheet.y))

    edges = list(corner + size * np.reshape(shown.outline, (-1, 2, 2)))
    for colour, width in (("white", 5), (shown.colour(1), 3)):
        lines = LineCollection(edges, colors=colour, linewidths=width, capstyle="projecting")
        sheet.axes.add_collection(lines)
    for face in shown.explanation.faces:
        start, end = corner + size * np.reshape(face.box, (2, 2))
        for colour, thickness in (("#000000aa", 3), ("white", 1.5)):
            ring = Ellipse((start + end) / 2, *(end - start), fill=False, zorder=3)
            sheet.axes.add_patch(ring).set(color=colour, linewidth=thickness)
    sheet.y = bottom + 6
    sheet.write([Run(shown.faces)])
    sheet.small(shown.regions_note)


def _parts(sheet: Sheet, shown: Wording) -> None:
    sheet.heading("What moved the answer")
    zero, top = sheet.x + 270, sheet.y
    for label, effect in shown.bars:
        sheet.box(zero, sheet.y + 4, 88 * effect / shown.widest, 13, shown.colour(effect))
        sheet.put(sheet.x + COLUMN, sheet.y + 14.7, Run(wording.points(effect)), 14, ha="right")
        sheet.write([Run(label)])
        sheet.y += 3
    sheet.box(zero - 0.5, top, 1, sheet.y - top - 3, "#afb8c1")
    sheet.small(shown.baseline)


def _details(sheet: Sheet, shown: Wording) -> None:
    if shown.sides:
        sheet.heading("Each side alone")
        sheet.write(r for side, own in shown.sides for r in _keyed(shown, own, f"{side}: {own}"))
    if shown.cues:
        sheet.heading("Cues that stand out")
        for description, numbers in shown.cues:
            sheet.put(sheet.x + COLUMN, sheet.y + 14.7, Run(numbers, FAINT), 11.5, ha="right")
            sheet.write([Run(description)])
        sheet.small(wording.CUES_NOTE)
    if shown.fusion:
        sheet.heading("Attention")
        sheet.write([Run(shown.fusion)])
        sheet.small(wording.FUSION_NOTE)
