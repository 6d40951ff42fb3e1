"""The ways to divide a report's posts: by their answer, group, period, topic or note."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from affect_cues import label_key
from scipy.sparse import csr_array

BLANK = "(blank)"


@dataclass(frozen=True)
class Facet:
    title: str
    values: list[str]
    marks: csr_array
    """(posts, values), with 1 where a post has a value. It may have none, or several."""

    @classmethod
    def of_codes(cls, title: str, values: Iterable[str], codes: np.ndarray) -> "Facet":
        """From the number of each post's one value, or -1."""
        names, posts = list(values), np.flatnonzero(codes >= 0)
        ones = np.ones(len(posts), int), (posts, codes[posts])
        return cls(title, names, csr_array(ones, shape=(len(codes), len(names))))

    @classmethod
    def of_lists(cls, title: str, lists: Sequence[Sequence[str]]) -> "Facet":
        """From each post's values. The commonest come first."""
        each = pd.Series(lists, dtype=object).explode().dropna()
        values = each.value_counts().index
        ones = np.ones(len(each), int), (each.index, values.get_indexer(each))
        return cls(title, list(values), csr_array(ones, shape=(len(lists), len(values))))

    def count(self, posts: np.ndarray) -> np.ndarray:
        """How many of the posts that are True have each value."""
        return posts.astype(int) @ self.marks

    def having(self, values: Sequence[int]) -> np.ndarray:
        """True for each post that has any of these."""
        return self.marks[:, values].sum(axis=1) > 0

    def to_json(self) -> dict[str, Any]:
        sizes, codes = np.diff(self.marks.indptr).tolist(), self.marks.indices.tolist()
        return {"title": self.title, "values": self.values, "sizes": sizes, "codes": codes}


def groups_in(title: str, cells: Sequence[str]) -> Facet:
    """Case and spacing are ignored, and a group is named by its first spelling."""
    first = {"": BLANK}
    names = {
        cell: first.setdefault(label_key(cell), " ".join(cell.split()))
        for cell in dict.fromkeys(cells)
    }
    return Facet.of_lists(title, [[names[cell]] for cell in cells])
