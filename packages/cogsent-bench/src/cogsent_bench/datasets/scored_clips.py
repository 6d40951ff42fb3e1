"""Clips with a score each and their own split, laid out as MMSA (Mao et al., 2022) gives them.

The classes are the signs of the scores, and clips with a score of 0 are dropped.
"""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from affect_cues import InputError, Posts, read_posts
from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset
from cogsent_bench.datasets.files import find
from cogsent_bench.splits import PARTS, Split

COLUMNS = ("video_id", "clip_id", "label", "mode")
CH_SIMS = (
    "Download ch-simsv2s.zip by the link at https://github.com/thuiar/ch-sims-v2, and name it or "
    "the folder with meta.csv and Raw with --data."
)
CMU = (
    "Download it by the link at https://github.com/thuiar/MMSA, and name the folder with label.csv "
    "and Raw with --data."
)


def read_ch_sims(path: str | PathLike[str]) -> Dataset:
    """CH-SIMS v2 (Liu et al., 2022): `meta.csv`, and any `Raw/<video_id>/<clip_id>.mp4`."""
    return _scored(find(path, "meta*.csv", "CH-SIMS v2", CH_SIMS), digits=4)


def read_cmu(path: str | PathLike[str]) -> Dataset:
    """CMU-MOSI or CMU-MOSEI (Zadeh et al., 2016 and 2018): the same, with `label.csv`.

    The clips of one video are a conversation.
    """
    return _scored(find(path, "label.csv", "CMU-MOSI or CMU-MOSEI", CMU), in_order=True)


def _scored(meta: Path, *, digits: int = 0, in_order: bool = False) -> Dataset:
    read = Posts.join(read_posts(meta))
    table = pd.DataFrame({name: read.column(name, "--data") for name in COLUMNS})
    scores, parts = pd.to_numeric(table["label"], errors="coerce"), table["mode"].map(PARTS)
    if (wrong := scores.isna() | parts.isna()).any():
        row = read.rows[wrong.argmax()]
        raise InputError(f"{meta}, row {row}: the label is no number, or the mode is unknown.")
    names = table["video_id"] + "/" + table["clip_id"].str.zfill(digits)
    clips = [str(meta.parent / "Raw" / f"{name}.mp4") for name in names]
    table = table.assign(text=read.texts, row=read.rows, clip=clips, score=scores, part=parts)
    if in_order:
        table = table.iloc[np.lexsort([table["clip_id"].str.zfill(9), table["video_id"]])]
    scores, parts = table["score"], table["part"]
    posts = LabelledPosts(
        table["text"],
        videos=table["clip"] if (meta.parent / "Raw").is_dir() else None,
        labels=np.select([scores > 0, scores < 0], ["positive", "negative"], "neutral"),
        rows=table["row"],
        conversations=table["video_id"] if in_order else None,
    )
    dataset = Dataset.dropping(posts, [None if score else "the score is 0" for score in scores])
    kept = parts[scores != 0].to_numpy()
    split = Split(*(dataset.posts.take(np.flatnonzero(kept == part)) for part in Split._fields))
    return replace(dataset, split=split)
