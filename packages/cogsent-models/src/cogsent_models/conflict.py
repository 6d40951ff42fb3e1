"""Whether a post's text and picture say opposite things."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

NEGATIVE = re.compile(r"\bneg(ative)?\b|^-\d")
POSITIVE = re.compile(r"\bpos(itive)?\b|^[1-9]\d*$")


def conflicts(
    text: np.ndarray, image: np.ndarray, classes: Sequence[str]
) -> pd.arrays.BooleanArray:
    """For the sides' class numbers, with -1 for a missing side.

    Classes are opposite if there are only two, or if their names are negative and positive, in
    words or as numbers. Where no two classes are, the answer is blank.
    """
    signs = [-1, 1] if len(classes) == 2 else [polarity(name) for name in classes]
    sign = np.array([*signs, 0])
    unknown = not {-1, 1} <= set(signs)
    return pd.arrays.BooleanArray(sign[text] * sign[image] < 0, np.full(len(text), unknown))


def polarity(name: str) -> int:
    """-1 for the name of a negative class, 1 for a positive one, and else 0."""
    words = name.replace("_", " ")
    return -1 if NEGATIVE.search(words) else int(bool(POSITIVE.search(words)))
