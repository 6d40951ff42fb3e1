"""The colours of classes, which colour-blind people can tell apart."""

from collections.abc import Sequence
from itertools import cycle

ORANGE, GREY, BLUE, PURPLE = "#d55e00", "#767676", "#0072b2", "#7b3294"
SENTIMENTS = {"negative": ORANGE, "neutral": GREY, "positive": BLUE}
EMOTIONS = {"anger": ORANGE, "disgust": "#009e73", "fear": PURPLE, "joy": "#e69f00"}
EMOTIONS |= {"sadness": BLUE, "surprise": "#cc79a7"}
OTHERS = ("#009e73", "#e69f00", "#56b4e9", "#cc79a7", "#bfb500", "#222222")  # after Okabe and Ito


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    """Sentiments and emotions have their own. Other names take other colours in turn."""
    named = EMOTIONS | SENTIMENTS if EMOTIONS.keys() <= {*classes} else SENTIMENTS
    others = cycle(OTHERS)
    return {name: named.get(name) or next(others) for name in classes}


def colour_against(name: str) -> str:
    """The colour of what speaks against a class."""
    return {"negative": BLUE, "positive": ORANGE, "fear": ORANGE}.get(name, PURPLE)
