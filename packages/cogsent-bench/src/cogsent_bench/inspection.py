"""What Figures 3, 4, A1 and A2 show, measured on a trained CogSent."""

from typing import Any

import numpy as np
import pandas as pd
from affect_cues import IMAGE_GROUPS, TEXT_GROUPS
from cogsent_models import Model, Reading

from cogsent_bench.splits import Split, content_keys

SENTENCE = "We waited for hours in the awful rain, but the concert was wonderful!"
MOST_TRACED = 1000


def inspect(model: Model, split: Split) -> dict[str, Any]:
    """Attention is measured on scored posts with both sides, and on `SENTENCE` as an example."""
    both = np.flatnonzero([all(keys) for keys in zip(*content_keys(split.test), strict=True)])
    if not len(both):
        return {}
    posts = split.test.take(np.random.default_rng(0).permutation(both)[:MOST_TRACED])
    traces = list(model.trace(posts.texts, posts.images))
    (example,) = model.trace([SENTENCE], posts.images[:1])
    encoder = model.featurizer.encoders["text"]
    numbers = encoder.tokenize([SENTENCE])[0][0]
    cues = [np.hstack([*map(_cues, post.values())]) for post in model.read(split.train.cells)]
    return {
        "cue_correlations": group_correlations(np.array(cues)).tolist(),
        "dc2f": np.mean([trace["dc2f_attention"] for trace in traces], axis=0).tolist(),
        "tokens": [encoder.tokenizer.decode([int(n)]).strip() for n in numbers],
        **{
            side: {
                "example": example[f"{side}_attention"].mean(0).tolist(),
                "unevenness": float(np.mean([unevenness(t[f"{side}_attention"]) for t in traces])),
            }
            for side in ("text", "image")
        },
    }


def group_correlations(cues: np.ndarray) -> np.ndarray:
    """(posts, 65) -> (6, 6): the mean absolute Spearman correlation between cues of two groups.

    A cue's correlation with itself does not count, nor does a cue that never varies.
    """
    pairs = pd.DataFrame(cues).rank().corr().abs().to_numpy(copy=True)
    np.fill_diagonal(pairs, np.nan)
    ends = np.cumsum([len(group) for group in [*TEXT_GROUPS.values(), *IMAGE_GROUPS.values()]])
    blocks = [np.hsplit(rows, ends[:-1]) for rows in np.vsplit(pairs, ends[:-1])]
    return np.array([[np.nansum(b) / max(np.isfinite(b).sum(), 1) for b in row] for row in blocks])


def unevenness(attention: np.ndarray) -> float:
    """The share of weight that must move to make a row even, on average. Rows are the last axis."""
    return float(np.abs(attention - 1 / attention.shape[-1]).sum(-1).mean() / 2)


def _cues(reading: Reading) -> np.ndarray:
    return reading.cues if reading.present else np.full_like(reading.cues, np.nan)
