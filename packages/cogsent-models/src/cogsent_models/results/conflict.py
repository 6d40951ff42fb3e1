"""Whether two of a post's streams say opposite things."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

NEGATIVE = re.compile(r"\bneg(ative)?\b|^-\d")
POSITIVE = re.compile(r"\bpos(itive)?\b|^[1-9]\d*$")


def conflicts(streams: Sequence[np.ndarray], classes: Sequence[str]) -> pd.arrays.BooleanArray:
    """For each stream's class numbers, with -1 where it is missing.

    Classes are opposite if there are only two, or if their names are negative and positive, in
    words or as numbers. Where no two classes are, the answer is blank.
    """
    signs = [-1, 1] if len(classes) == 2 else [polarity(name) for name in classes]
    said = np.array([*signs, 0])[np.array(streams)]
    unknown = not {-1, 1} <= set(signs)
    return pd.arrays.BooleanArray(said.min(0) * said.max(0) < 0, np.full(said.shape[1], unknown))


def polarity(name: str) -> int:
    """-1 for the name of a negative class, 1 for a positive one, and else 0."""
    words = name.replace("_", " ")
    return -1 if NEGATIVE.search(words) else int(bool(POSITIVE.search(words)))
