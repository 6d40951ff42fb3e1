"""CH-SIMS v2 (Liu et al., ICMI 2022): Chinese clips with a score each, and their own split."""

from dataclasses import replace
from os import PathLike

import numpy as np
import pandas as pd
from affect_cues import InputError, Posts, read_posts
from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset
from cogsent_bench.datasets.files import find
from cogsent_bench.splits import PARTS, Split

COLUMNS = ("video_id", "clip_id", "label", "mode")
WHERE_TO_GET = (
    "Download ch-simsv2s.zip by the link at https://github.com/thuiar/ch-sims-v2, and name it or "
    "the folder with meta.csv and Raw with --data."
)


def read_ch_sims(path: str | PathLike[str]) -> Dataset:
    """Read `meta.csv` and `Raw/<video_id>/<clip_id>.mp4`. Without `Raw`, the posts are texts.

    The classes are the signs of the scores. Neutral clips are dropped, as for DS-TAFNet.
    """
    meta = find(path, "meta*.csv", "CH-SIMS v2", WHERE_TO_GET)
    read = Posts.join(read_posts(meta))
    table = pd.DataFrame({name: read.column(name, "--data") for name in COLUMNS})
    scores, parts = pd.to_numeric(table["label"], errors="coerce"), table["mode"].map(PARTS)
    if (wrong := scores.isna() | parts.isna()).any():
        row = read.rows[wrong.argmax()]
        raise InputError(f"{meta}, row {row}: the label is no number, or the mode is unknown.")
    raw, names = meta.parent / "Raw", table["video_id"] + "/" + table["clip_id"].str.zfill(4)
    posts = LabelledPosts(
        read.texts,
        videos=[str(raw / f"{name}.mp4") for name in names] if raw.is_dir() else None,
        labels=np.select([scores > 0, scores < 0], ["positive", "negative"], "neutral"),
        rows=read.rows,
    )
    dataset = Dataset.dropping(posts, [None if score else "the score is 0" for score in scores])
    kept = parts[scores != 0].to_numpy()
    split = Split(*(dataset.posts.take(np.flatnonzero(kept == part)) for part in Split._fields))
    return replace(dataset, split=split)
