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

    The arguments hold a key for each post's content, and "" for none. While a group has more than
    a tenth of all posts, its commonest keys stop linking, as those of a stock picture or a template
    should. Posts that are equal in all stay joined.
    """
    columns = [keys for keys in (texts, pictures, *others) if len(keys)]
    size, whole = len(texts), pd.factorize(pd.Series(zip(*columns, strict=True)))[0]
    links = pd.DataFrame(
        [(post, n, key) for n, keys in enumerate(columns) for post, key in enumerate(keys) if key],
        columns=["post", "column", "key"],
    )
    by_key = links.groupby(["column", "key"], sort=False)["post"]
    links["first"] = by_key.transform("first")
    # Of keys that are as common, a picture's stops linking before a text's.
    links["rank"] = by_key.transform("size") * len(columns) + links["column"]
    filled = links["post"].to_numpy(int)
    same = filled, np.unique(whole, return_index=True)[1][whole[filled]]
    while True:
        ends = np.hstack([same, links[["post", "first"]].to_numpy(int).T])
        graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(size, size))
        _, groups = connected_components(graph, directed=False)
        large = np.bincount(groups)[groups] > max(LARGEST_GROUP * size, min(size / 2, 5))
        if not (inside := large[links["post"].to_numpy(int)]).any():
            return groups
        links = links[~inside | (links["rank"] < links["rank"][inside].max())]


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
