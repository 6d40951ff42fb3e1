"""The results table: a row for each post, whatever was wrong with it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogsent_models.results.conflict import conflicts
from cogsent_models.streams.stream import POST


def results_table(
    probabilities: Mapping[str, np.ndarray], classes: Sequence[str], statuses: Sequence[str]
) -> pd.DataFrame:
    """From the (posts, classes) of the post and of each judged stream, NaN where it is missing."""
    numbers = {n: np.where(np.isnan(p[:, 0]), -1, p.argmax(1)) for n, p in probabilities.items()}
    names = np.array([*classes, None], dtype=object)
    post, shares = numbers.pop(POST), probabilities[POST].round(6)
    blank = dict.fromkeys(("text", "image"), np.full(len(post), -1))  # these always have columns
    columns = {
        "prediction": pd.array(names[post], "string"),
        "confidence": shares.max(1),
        **dict(zip(probability_columns(classes), shares.T, strict=True)),
        "status": pd.array(statuses, "string"),
        **{
            f"{n}_sentiment": pd.array(names[own], "string") for n, own in (blank | numbers).items()
        },
        "conflict": conflicts([*numbers.values()], classes) if numbers else [None] * len(post),
    }
    return pd.DataFrame(columns).astype({"conflict": "boolean"})


def probability_columns(classes: Sequence[str]) -> list[str]:
    return [f"p_{name}" for name in classes]


def row_of(results: pd.DataFrame, label: Any = 0) -> dict[str, Any]:
    """One row in Python's own types, with None for what is blank."""
    [row] = results.loc[[label]].to_dict("records")
    return {str(name): None if pd.isna(cell) is True else cell for name, cell in row.items()}
