"""The results table: a row for each post, whatever was wrong with it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cogsent_models.results.conflict import conflicts
from cogsent_models.results.tasks import Classes, Task
from cogsent_models.streams.stream import POST


def results_table(
    task: Task, outputs: Mapping[str, np.ndarray], classes: Sequence[str], statuses: Sequence[str]
) -> pd.DataFrame:
    """From the (posts, classes) of the post and of each judged stream, NaN where it is missing."""
    columns = task.columns(outputs[POST], classes) | {"status": pd.array(statuses, "string")}
    if not isinstance(task, Classes):
        return pd.DataFrame(columns)
    numbers = {n: np.where(np.isnan(p[:, 0]), -1, p.argmax(1)) for n, p in outputs.items()}
    names, size = np.array([*classes, None], dtype=object), len(numbers.pop(POST))
    blank = dict.fromkeys(("text", "image"), np.full(size, -1))  # these always have columns
    for name, own in (blank | numbers).items():
        columns[f"{name}_sentiment"] = pd.array(names[own], "string")
    columns["conflict"] = conflicts([*numbers.values()], classes) if numbers else [None] * size
    return pd.DataFrame(columns).astype({"conflict": "boolean"})


def row_of(results: pd.DataFrame, label: Any = 0) -> dict[str, Any]:
    """One row in Python's own types, with None for what is blank."""
    [row] = results.loc[[label]].to_dict("records")
    return {str(name): None if pd.isna(cell) is True else cell for name, cell in row.items()}
