"""Tune a text encoder's shipped low-rank updates further, for emotions.

    python train_emotion_adapter.py english DATA OUT         # about 90 minutes on one core
    python train_emotion_adapter.py multilingual DATA OUT    # about 20

Each writes a file into the folder OUT, for train_emotion_model.py.
"""

from pathlib import Path

import click
import feelings
import numpy as np
import pandas as pd
import torch
from affect_cues import text_cues
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.training.start import ADAPTERS
from corpora import OPEN
from safetensors.torch import load_file
from train_text_adapter import ENCODERS, learn, save_updates, with_updates

RATE, LAST_RATE = 5e-4, 2.5e-4
TEACHER = 0.6
"""In the last English pass, the `aff` cue has this share in the emotions of GoEmotions."""


def targets(table: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    """A row for each text, with its labels as a distribution for each task, and the tasks' sizes.

    A text that came several times still does.
    """
    is_plain = table["label"].isin(["neutral", OPEN]) & (table["source"] != "comments")
    tasks = [table["label"].replace(OPEN, "neutral"), table["feeling"]]
    tasks.append((table["label"] == OPEN).where(is_plain))
    counts = [pd.get_dummies(own).groupby(table["text"]).sum() for own in tasks]
    shares = pd.concat([own.div(own.sum(axis=1), axis=0).fillna(0) for own in counts], axis=1)
    repeats = table.groupby(["text", "label", "feeling"], dropna=False).size().groupby("text").max()
    shares = shares.loc[repeats.index.repeat(repeats)]
    rows = {"text": shares.index, "target": list(shares.to_numpy("float32"))}
    return pd.DataFrame(rows), [own.shape[1] for own in counts]


def last_pass(texts: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    """GoEmotions' labels are noisy, and an encoder that learns them by heart does worse."""
    is_comment = texts["source"] == "comments"
    others = texts[~is_comment].sample(frac=0.6, random_state=0)
    table, sizes = targets(pd.concat([texts[is_comment], others], ignore_index=True))
    taught = table.index[~table["text"].isin(others["text"])]
    cues = text_cues(table["text"][taught], groups=["aff"])
    cues = cues[[f"aff_{name}" for name in feelings.EMOTIONS]].fillna(1).to_numpy()
    shares, seven = np.stack(table["target"]), len(feelings.EMOTIONS)
    shares[taught, :seven] += TEACHER * (cues / cues.sum(1, keepdims=True) - shares[taught, :seven])
    return table.assign(target=list(shares)), sizes


@click.command(help=__doc__)
@click.argument("language", type=click.Choice(ENCODERS))
@click.argument("data", type=Path)
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(language: str, data: Path, out: Path) -> None:
    texts, epochs = feelings.english(data), 2
    if language == "multilingual":
        own = texts[texts["source"] == "written"].sample(frac=0.6, random_state=0)
        english = texts.sample(14000, random_state=0)
        texts, epochs = pd.concat([feelings.foreign(data), english, own]), 1
    checkpoint = Checkpoint(ENCODERS[language]).pinned()
    torch.manual_seed(0)
    encoder = with_updates(checkpoint)
    start = load_file(ADAPTERS / f"{checkpoint.digest}.safetensors")
    encoder.model.load_state_dict(start, strict=False)
    texts = texts[texts["part"] == "train"].reset_index(drop=True)
    table, sizes = targets(texts)
    learn(encoder, table, RATE, sizes, epochs)
    if language == "english":
        table, sizes = last_pass(texts)
        learn(encoder, table, LAST_RATE, sizes)
    save_updates(encoder, out / f"{language}.safetensors")


if __name__ == "__main__":
    main()
