"""Learn which pictures carry their author's words, from the picture encoder's summary."""

import numpy as np
import pandas as pd
import torch
from affect_cues import Sources
from cogsent_models.hardware import best_device
from cogsent_models.recipes import DEFAULT
from cogsent_models.streams.featurizer import Featurizer
from cogsent_models.streams.image import ImageStream
from cogsent_models.streams.picture_words import IMAGE_TEXT
from cogsent_models.streams.stream import StreamConfig
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

EVERY_PICTURE = {"weight": np.zeros(768), "bias": 1.0}
LEAN = 1.0
"""Added to the log-odds. Reading a photograph wastes a moment, but skipped words mislead."""


def survey(table: pd.DataFrame, gate: dict | None) -> pd.DataFrame:
    """The table with each picture's `summary` and `cues`, and its `words` if the gate picks it.

    A picture whose words are illegible is left out.
    """
    streams = {
        "text": StreamConfig(),
        "image": ImageStream.configure(None, DEFAULT, published=False),
    }
    featurizer = Featurizer(streams, Sources(), gate)
    featurizer.encoders["image"].freeze({}, best_device())
    posts = featurizer.posts({"image": list(table["image"])}, streams)
    read = [post["image"] for post in tqdm(posts, "Looking at pictures", len(table))]
    table, read = table[[own.present for own in read]], [own for own in read if own.present]
    return table.assign(
        summary=[own.tokens[0].astype(np.float32) for own in read],
        cues=[own.cues for own in read],
        words=[own.facts.get(IMAGE_TEXT, "") for own in read],
    )


def fit_gate(with_words: pd.DataFrame, without: pd.DataFrame) -> dict[str, torch.Tensor]:
    """From two surveyed tables."""
    summaries = np.stack([*with_words["summary"], *without["summary"]])
    scaler = StandardScaler().fit(summaries)
    regression = LogisticRegression(C=0.01, max_iter=1000)
    regression.fit(scaler.transform(summaries), np.arange(len(summaries)) < len(with_words))
    weight = regression.coef_[0] / scaler.scale_
    bias = regression.intercept_[0] - weight @ scaler.mean_ + LEAN
    return {"weight": torch.tensor(weight).float(), "bias": torch.tensor(bias).float()}
