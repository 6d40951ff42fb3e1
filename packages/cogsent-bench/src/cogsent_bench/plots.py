"""A summary's plots, in Okabe and Ito's colours, which stay apart for colour-blind readers."""

from collections.abc import Sequence
from io import BytesIO
from math import ceil, isqrt
from pathlib import Path
from typing import Any

import numpy as np
from affect_cues import IMAGE_GROUPS, TEXT_GROUPS
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from PIL import Image

from cogsent_bench.claims import key
from cogsent_bench.experiments import CUE_GROUPS, NETWORK, variant_named
from cogsent_bench.published import published

BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#999999"
WIDTH, DPI = 7.5, 110
FIGURE_NAMES = {"accuracy": "accuracy", "weighted_f1": "weighted F1"}


def save(figure: Figure, path: Path) -> None:
    """With a palette, which makes the file a third of the size."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.open(buffer).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )


def scores(summary: dict[str, Any], names: Sequence[str]) -> Figure | None:
    """Accuracy and weighted F1, each with its interval."""
    if not (names := [name for name in names if name in summary["rows"]]):
        return None
    paper = published(summary["study"]["dataset"])
    figure = _figure(1.3 + 0.24 * len(names))
    for axes, (name, label) in zip(
        figure.subplots(1, 2, sharey=True), FIGURE_NAMES.items(), strict=True
    ):
        ours = [summary["rows"][row][name] for row in names]
        points = [(np.mean(own["values"]), *own["interval"]) for own in ours]
        _dots(axes, names, points, [paper.get(row, {}).get(name) for row in names])
        axes.set_xlabel(f"{label}, %")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False
    )
    return figure


def gains(summary: dict[str, Any], names: Sequence[str]) -> Figure | None:
    """What the network gains over each variant."""
    found = {name: gain for name in names if (gain := summary["gains"].get(key(NETWORK, name)))}
    if not found:
        return None
    figure = _figure(1.3 + 0.24 * len(found))
    axes = figure.subplots()
    axes.axvline(0, color=GREY, linewidth=1)
    points = [
        (gain["weighted_f1"]["mean"], *gain["weighted_f1"]["interval"]) for gain in found.values()
    ]
    _dots(axes, list(found), points, [gain["paper"] for gain in found.values()])
    axes.set_xlabel("the whole network's gain in weighted F1, points")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def correlations(seen: dict[str, Any]) -> Figure:
    figure = _figure(3.8, 4.8)
    image = _heat(figure.subplots(), seen["cue_correlations"], CUE_GROUPS, CUE_GROUPS, numbers=True)
    figure.colorbar(image, label="mean absolute correlation")
    return figure


def heads(seen: dict[str, Any]) -> Figure:
    rows = ceil(len(seen["dc2f"]) / 4)
    figure = _figure(0.5 + 1.6 * rows)
    for number, head in enumerate(seen["dc2f"], start=1):
        axes = figure.add_subplot(rows, min(len(seen["dc2f"]), 4), number)
        sides = ("text", "picture")
        _heat(axes, head, sides if number % 4 == 1 else ("", ""), sides, top=1, numbers=True)
        axes.set_title(f"head {number}", fontsize=10)
    figure.supxlabel("key", fontsize=10)
    figure.supylabel("query", fontsize=10)
    return figure


def text_attention(seen: dict[str, Any]) -> Figure:
    figure = _figure(2.3)
    axes = figure.subplots()
    image = _heat(axes, seen["text"]["example"], list(TEXT_GROUPS), seen["tokens"])
    axes.set_xticklabels(seen["tokens"], rotation=45, ha="right", rotation_mode="anchor")
    figure.colorbar(image, label="weight")
    return figure


def picture_attention(seen: dict[str, Any]) -> Figure:
    """The first token sums the picture up, and the others are a square grid of regions."""
    weights = np.array(seen["image"]["example"])
    figure, side = _figure(2.6), isqrt(weights.shape[1] - 1)
    panels = figure.subplots(1, len(weights))
    for axes, group, row in zip(panels, IMAGE_GROUPS, weights, strict=True):
        grid = row[-(side**2) :].reshape(side, side)
        image = _heat(axes, grid, (), (), top=weights[:, 1:].max(), numbers=side <= 4)
        axes.set_title(f"{group} (summary token: {row[0]:.2f})", fontsize=10)
    figure.colorbar(image, ax=panels, label="weight")
    return figure


def _figure(height: float, width: float = WIDTH) -> Figure:
    return Figure((width, height), layout="constrained")


def _dots(
    axes: Axes, names: Sequence[str], points: list[tuple[Any, ...]], paper: list[float | None]
) -> None:
    """`points` are a mean and the ends of its interval, as shares."""
    places, (mean, low, high) = np.arange(len(names)), 100 * np.array(points).T
    axes.hlines(places, low, high, color=BLUE)
    axes.plot(mean, places, "o", color=BLUE, label="ours, with its 95% interval", zorder=3)
    if any(value is not None for value in paper):
        theirs = 100 * np.array(paper, dtype=float)
        axes.plot(theirs, places, "D", color=ORANGE, markersize=4, label="the paper's", zorder=4)
    axes.set_yticks(places, [variant_named(name).title for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(color="#E8E8E8")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def _heat(
    axes: Axes,
    values: Any,
    rows: Sequence[str],
    columns: Sequence[str],
    top: float | None = None,
    numbers: bool = False,
) -> AxesImage:
    top = top or np.max(values)
    image = axes.imshow(values, "viridis", vmin=0, vmax=top, aspect="auto")
    axes.set_yticks(range(len(rows)), rows)
    axes.set_xticks(range(len(columns)), columns)
    for (row, column), value in np.ndenumerate(values) if numbers else ():
        colour = "black" if value > top / 2 else "white"
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour, fontsize=9)
    return image
