"""Hold posts out so that classes keep their shares and duplicates stay together."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

LARGEST_GROUP = 0.1


def duplicate_groups(
    texts: Sequence[Hashable], pictures: Sequence[Hashable] = (), *others: Sequence[Hashable]
) -> np.ndarray:
    """A group number per post. Posts with an equal text or an equal picture share one.

    The arguments hold a key for each post's content, and "" for none. If that links more than a
    tenth of all posts, as a stock picture or a template does, only posts equal in all are joined.
    """
    size, columns = len(texts), [keys for keys in (texts, pictures, *others) if len(keys)]
    first: dict[Hashable, int] = {}
    links = [
        (post, first.setdefault((column, key), post))
        for column, keys in enumerate(columns)
        for post, key in enumerate(keys)
        if key
    ]
    ends = np.array(links, dtype=int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(size, size))
    _, groups = connected_components(graph, directed=False)
    if np.bincount(groups).max() > max(LARGEST_GROUP * size, 2):
        return pd.factorize(pd.Series(zip(*columns, strict=True)))[0]
    return groups


def hold_out(
    labels: Sequence[Hashable] | np.ndarray, groups: np.ndarray, share: float, seed: int
) -> np.ndarray:
    """True for about `share` of each class, in whole groups.

    Each class keeps a post that is not held out, and gives one if it has two.
    """
    classes = pd.factorize(pd.Series(labels))[0]
    counts = np.bincount(classes)
    room = np.minimum(np.maximum(np.round(counts * share), 1), counts - 1)
    members = list(pd.Series(groups).groupby(groups).indices.values())
    held = np.zeros(len(classes), dtype=bool)
    for number in np.random.default_rng(seed).permutation(len(members)):
        needed = np.bincount(classes[members[number]], minlength=len(counts))
        if (needed <= room).all():
            room -= needed
            held[members[number]] = True
    return held
