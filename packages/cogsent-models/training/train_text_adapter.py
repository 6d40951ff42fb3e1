"""Train the low-rank updates of RoBERTa that the default recipe starts from.

    python train_text_adapter.py GOEMOTIONS MVSA_MULTIPLE_LABELS MVSA_MULTIPLE_TRAIN OUT

GOEMOTIONS is the folder with train.tsv (Demszky et al., 2020). MVSA_MULTIPLE_LABELS is the
official labelResultAll.txt (Niu et al., 2016), and MVSA_MULTIPLE_TRAIN the training file of its
published split (Li et al., 2022), plain or gzipped. Only training splits are read.
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from affect_cues import clean_text
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.text import TextConfig, TextEncoder
from cogsent_models.training.schedule import Schedule
from cogsent_models.training.text_tuning import tune_text
from safetensors.torch import save_file

SENTIMENTS = ["negative", "neutral", "positive"]


def read_goemotions(folder: Path) -> tuple[list[str], np.ndarray]:
    """Every second comment, with its labels as a distribution over the 28 emotions."""
    table = pd.read_table(folder / "train.tsv", names=["text", "labels", "id"], quoting=3)[::2]
    hot = table["labels"].str.get_dummies(",").to_numpy()
    return table["text"].tolist(), hot / hot.sum(1, keepdims=True)


def read_mvsa_multiple(labels: Path, split: Path) -> tuple[list[str], np.ndarray]:
    """Tweets, each with the share of its three annotators who gave the text each sentiment."""
    posts = pd.read_json(split)
    pairs = pd.read_table(labels, index_col=0).loc[posts["id"]]
    votes = pairs.map(lambda pair: SENTIMENTS.index(pair.split(",")[0])).to_numpy()
    return posts["text"].tolist(), np.eye(3)[votes].mean(1)


@click.command(help=__doc__)
@click.argument("goemotions", type=Path)
@click.argument("labels", type=Path)
@click.argument("split", type=Path)
@click.argument("out", type=Path)
def main(goemotions: Path, labels: Path, split: Path, out: Path) -> None:
    comments, emotions = read_goemotions(goemotions)
    tweets, sentiments = read_mvsa_multiple(labels, split)
    targets = [
        np.pad(emotions, ((0, len(tweets)), (0, 0))),
        np.pad(2 * sentiments, ((len(comments), 0), (0, 0))),  # fewer, so each counts double
    ]
    encoder = TextEncoder(TextConfig(Checkpoint("FacebookAI/roberta-base"), max_tokens=64))
    ids, _ = encoder.tokenize([clean_text(text) for text in comments + tweets])
    schedule = Schedule(epochs=1, batch_size=32, learning_rate=7e-4)
    save_file(tune_text(encoder, ids, targets, schedule, seed=0), out)


if __name__ == "__main__":
    main()
