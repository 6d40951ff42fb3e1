"""Train the shipped sentiment model on the two text adapters, and save it in a new folder.

    python train_sentiment_model.py DATA FOLDER

It takes one to two hours on two cores. What it reads is cached, so a second run is much shorter.
"""

from dataclasses import replace
from pathlib import Path

import click
import corpora
import numpy as np
import pairs
import pandas as pd
import pictures
import torch
from affect_cues import Sources
from cogsent_models import LabelledPosts, Model
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.hardware import best_device
from cogsent_models.model.places import check_free
from cogsent_models.recipes import DEFAULT
from cogsent_models.streams.image import ImageStream
from cogsent_models.streams.picture_words import GATE
from cogsent_models.streams.text import MULTILINGUAL, TextStream
from cogsent_models.training.start import ADAPTERS, Start, fresh_start
from cogsent_models.training.tables import Tables
from cogsent_models.training.train import train_from
from safetensors.torch import load_file
from sklearn.linear_model import Ridge
from sklearn.metrics import recall_score
from train_text_adapter import ENCODERS
from word_gate import EVERY_PICTURE, fit_gate, survey

EPOCHS = 3
LEAST_NEUTRAL = 0.69
"""The share of the neutral validation tweets that the model must find."""


def word_gate(data: Path) -> tuple[dict, dict[str, pd.DataFrame]]:
    """The gate, and the drawn pictures of each part.

    It learns from those, and from real pictures in which the reader finds several words or none.
    """
    real = survey(pictures.mvsa(data).query("part == 'train'")[::2], EVERY_PICTURE)
    counts = real["words"].str.split().str.len()
    photos = real[counts == 0]
    drawn = {part: pairs.drawn_texts(data, part, photos) for part in pairs.SHARES}
    marked = pd.concat(
        [pictures.marked(photos, 500), pictures.faces(data).query("part == 'train'")]
    )
    with_words = pd.concat([real[counts >= 4], survey(drawn["train"], None)])
    return fit_gate(with_words, pd.concat([photos, survey(marked, None)])), drawn


def bridge(data: Path, checkpoints: dict[str, Checkpoint], adapters: dict) -> dict:
    """A ridge regression from the second encoder's mean token to the first's, on English texts.

    One network can then read both, and what it learns in English carries over.
    """
    english = pairs.texts(data, "train").query("source not in @corpora.UMSAB and source != 'long'")
    words = english["text"].drop_duplicates().sample(5000, random_state=0).map(corpora.as_read)
    means = {}
    for name, checkpoint in checkpoints.items():
        encoder = TextEncoder(checkpoint, max_tokens=128, mix_layers=True)
        encoder.freeze(adapters[name], best_device())
        tokens = encoder.encode(encoder.tokenize(list(words))[0])
        means[name] = np.stack([own.mean(0, dtype=np.float32) for own in tokens])
    ridge = Ridge(alpha=means[MULTILINGUAL].var(0).sum()).fit(means[MULTILINGUAL], means["text"])
    weights = {"bridge.weight": ridge.coef_, "bridge.bias": ridge.intercept_}
    return {name: torch.from_numpy(own).half() for name, own in weights.items()}


def start_of(data: Path, gate: dict) -> Start:
    recipe = replace(DEFAULT, schedule=replace(DEFAULT.schedule, epochs=EPOCHS))
    text = TextStream.configure(None, recipe, published=False)
    text.settings["hide_groups"] = True
    text.encoders[MULTILINGUAL] = Checkpoint(ENCODERS["multilingual"]).pinned()
    weights = {
        n: load_file(ADAPTERS / f"{own.digest}.safetensors") for n, own in text.encoders.items()
    }
    weights[MULTILINGUAL] |= bridge(data, text.encoders, weights)
    return replace(
        fresh_start("cogsent", {}, recipe, Sources()),
        streams={"text": text, "image": ImageStream.configure(None, recipe, published=False)},
        weights=weights | {GATE: gate},
        classes=tuple(corpora.SENTIMENTS),
    )


def posts_of(table: pd.DataFrame) -> LabelledPosts:
    columns = {f"{name}s": list(table[name]) for name in pairs.COLUMNS if name != "source"}
    return LabelledPosts(**columns)


def lean(model: Model, data: Path) -> None:
    """Shift a text's classes to the best macro recall on tweets that still finds the neutral ones.

    Of shifts that are about as good, it takes the one that keeps the classes' shares truest.
    """
    tweets = corpora.tweets(data).query("part == 'valid'")
    truth = tweets["label"].map(corpora.SENTIMENTS.index)
    logs = np.log(model.predict(tweets["text"]).filter(like="p_").fillna(1).to_numpy() + 1e-9)

    def merit(shift: np.ndarray) -> float:
        said = (logs + shift).argmax(1)
        recalls = recall_score(truth, said, average=None)
        error = np.abs(np.bincount(said) - np.bincount(truth)).max() / len(truth)
        return recalls.mean() - max(0, LEAST_NEUTRAL - recalls[1]) - 0.1 * error

    steps = np.linspace(-1, 1, 21)
    shift = max((np.array([low, 0, high]) for low in steps for high in steps), key=merit)
    model.saved.weights["network"]["blend.mixes.text.bias"] += torch.from_numpy(shift)


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("folder", type=Path)
def main(data: Path, folder: Path) -> None:
    check_free(folder)
    gate, drawn = word_gate(data)
    photos = pd.concat([pictures.mvsa(data), pictures.faces(data)]).query("part != 'test'")
    photos = pairs.with_clear_moods(survey(photos, gate))
    learned, valid = (
        posts_of(pairs.pairs(data, part, photos[photos["part"] == part], drawn[part]))
        for part in pairs.SHARES
    )
    saved, featurizer = train_from(
        start_of(data, gate), {}, Tables(learned, valid), 42, progress=True
    )
    model = Model(replace(saved, split=None), featurizer)
    lean(model, data)
    model.save(folder)


if __name__ == "__main__":
    main()
