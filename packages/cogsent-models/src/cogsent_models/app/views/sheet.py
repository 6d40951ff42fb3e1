"""A page of wrapped, styled text on a matplotlib figure."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from PIL import Image

from cogsent_models.app.views.glyphs import FAMILY, Glyphs

WIDTH, MARGIN, TALLEST, SCALE = 920, 28, 1400, 1.5
INK, FAINT = "#1c2128", "#57606a"


class Run(NamedTuple):
    """Some text in one style."""

    text: str
    colour: str = INK
    bold: bool = False
    behind: str | None = None
    glued: bool = False
    """Whether it stays on the line of the word before it."""


Line = list[tuple[Run, float, float]]
"""Words, each with the gap before it and its width."""


def _runs_leftwards(text: str) -> bool | None:
    """By its first letter. None if it has no letter."""
    kinds = map(unicodedata.bidirectional, text)
    return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), None)


def _in_drawing_order(line: Line, leftwards: bool) -> Line:
    """Words in a script that runs against the paragraph's keep their own direction."""
    ordered: Line = []
    for against, group in groupby(line, lambda w: _runs_leftwards(w[0].text) is (not leftwards)):
        words = list(group)
        gaps = [gap for _, gap, _ in words]
        if against:
            words, gaps = words[::-1], gaps[:1] + gaps[:0:-1]
        ordered += [(run, gap, width) for (run, _, width), gap in zip(words, gaps, strict=True)]
    return ordered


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

    def write(
        self, runs: Iterable[Run], size: float = 14, most_lines: int = 4, width: float | None = None
    ) -> None:
        """A paragraph, wrapped at spaces."""
        runs = [run._replace(text=self.glyphs.drawable(run.text)) for run in runs]
        lines = self._wrap(runs, size, width or self.width)
        if len(lines) > most_lines:
            lines[most_lines - 1 :] = [[*lines[most_lines - 1], (Run("…"), 0, size)]]
        leftwards = bool(_runs_leftwards("".join(run.text for run in runs)))
        for line in (_in_drawing_order(line, leftwards) for line in lines):
            used = 0.0
            for run, gap, length in line:
                x = self.x + (self.width - used - gap - length if leftwards else used + gap)
                if run.behind:
                    self.box(x - 2, self.y + 0.1 * size, length + 4, 1.25 * size, run.behind)
                    self.box(x - 2, self.y + 1.3 * size, length + 4, 2, run.behind[:7])
                self.put(x, self.y + 1.05 * size, run, size)
                used += gap + length
            self.y += 1.55 * size

    def heading(self, title: str) -> None:
        self.y += 18
        self.write([Run(title.upper(), FAINT, True)], 11.5)
        self.y += 4

    def small(self, note: str) -> None:
        self.y += 2
        self.write([Run(note, FAINT)], 11.5)

    def picture(self) -> Image.Image:
        """All that lies above `y`."""
        self.canvas.draw()
        height = round(SCALE * (self.y + MARGIN))
        return Image.fromarray(np.asarray(self.canvas.buffer_rgba())[:height, :, :3])

    def _wrap(self, runs: Sequence[Run], size: float, room: float) -> list[Line]:
        lines: list[Line] = [[]]
        used = gap = 0.0
        for run in runs:
            for piece in re.findall(r"\s+|\S{1,22}", run.text):
                if piece.isspace():
                    gap = 0.34 * size * min(len(piece), 4)
                    continue
                renderer, font = self.canvas.get_renderer(), self._font(run, size)
                width = renderer.get_text_width_height_descent(piece, font, False)[0] / SCALE
                if used and used + gap + width > room:
                    carried = [lines[-1].pop()] if run.glued and len(lines[-1]) > 1 else []
                    lines.append([(word, 0, length) for word, _, length in carried])
                    used = sum(length for _, _, length in carried)
                lines[-1].append((run._replace(text=piece), gap if used else 0, width))
                used, gap = used + sum(lines[-1][-1][1:]), 0
        return lines if lines[0] else []

    def _font(self, run: Run, size: float) -> FontProperties:
        if run.bold and self.glyphs.has_bold(run.text):
            return FontProperties(family=[FAMILY], weight="bold", size=size)
        return FontProperties(family=self.glyphs.families, size=size)
