"""An explanation as a picture."""

import numpy as np
from matplotlib import style
from matplotlib.collections import LineCollection
from matplotlib.patches import Ellipse
from PIL import Image

from cogsent_models.app.views import wording
from cogsent_models.app.views.glyphs import Glyphs
from cogsent_models.app.views.sheet import FAINT, MARGIN, SCALE, WIDTH, Run, Sheet
from cogsent_models.app.views.wording import Wording
from cogsent_models.explanation.findings import Findings

COLUMN = 410


@style.context("default")
def draw(explanation: Findings) -> Image.Image:
    shown = Wording(explanation)
    texts = [*explanation.probabilities, *(text for text, _ in [*shown.spans(), *shown.cues])]
    sheet = Sheet(Glyphs(" ".join([*texts, explanation.status])))
    _answer(sheet, shown)
    top, sheet.width = sheet.y, COLUMN
    if explanation.words:
        _words(sheet, shown)
    if explanation.picture is not None:
        _picture(sheet, shown, explanation.picture)
    left_end, sheet.x, sheet.y = sheet.y, WIDTH - MARGIN - COLUMN, top
    _parts(sheet, shown)
    _details(sheet, shown)
    sheet.y = max(left_end, sheet.y)
    return sheet.picture()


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
        runs.append(Run(f"{wording.points(effect)}    ", shown.colour(effect), glued=True))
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
    sheet.y = bottom + 4
    sheet.small(shown.regions_note)
    sheet.write([Run(shown.faces)])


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
            sheet.write([Run(description)], most_lines=2, width=COLUMN - 130)
        sheet.small(wording.CUES_NOTE)
    if shown.fusion:
        sheet.heading("Attention")
        sheet.write([Run(shown.fusion)])
        sheet.small(wording.FUSION_NOTE)
