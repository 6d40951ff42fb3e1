"""The colours of classes, which colour-blind people can tell apart."""

from collections.abc import Sequence
from itertools import cycle

ORANGE, GREY, BLUE, PURPLE = "#d55e00", "#767676", "#0072b2", "#7b3294"
SENTIMENTS = {"negative": ORANGE, "neutral": GREY, "positive": BLUE}
OTHERS = ("#009e73", "#e69f00", "#56b4e9", "#cc79a7", "#bfb500", "#222222")  # after Okabe and Ito


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    """Orange negative, grey neutral and blue positive. Other names take other colours in turn."""
    others = cycle(OTHERS)
    return {name: SENTIMENTS.get(name) or next(others) for name in classes}


def colour_against(name: str) -> str:
    """The colour of what speaks against a class."""
    return {"negative": BLUE, "positive": ORANGE}.get(name, PURPLE)
