"""Sets of conversations with an emotion for each turn."""

import re
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from affect_cues import InputError, Posts, read_posts
from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset
from cogsent_bench.datasets.files import find, folder_of, text_in
from cogsent_bench.splits import Split

MELD_CLIPS = {
    "train": "train_splits",
    "dev": "dev_splits_complete",
    "test": "output_repeated_splits_test",
}
MELD_COUNTS = {"anger": 1607, "disgust": 361, "fear": 358, "joy": 2308, "neutral": 6436}
MELD_COUNTS |= {"sadness": 1002, "surprise": 1636}
IEMOCAP = {"ang": "anger", "exc": "excitement", "fru": "frustration", "hap": "happiness"}
IEMOCAP |= {"neu": "neutral", "sad": "sadness"}


def read_meld(path: str | PathLike[str]) -> Dataset:
    """MELD (Poria et al., 2019) in its own split. Without its clips, the posts are texts."""
    where, tables = "Download it by the links at https://affective-meld.github.io.", []
    for part, name in MELD_CLIPS.items():
        file = find(path, f"{part}_sent_emo.csv", "MELD", where)
        read = Posts.join(read_posts(file, text_column="Utterance", label_column="Emotion"))
        dialogues, turns = (read.column(own, "--data") for own in ("Dialogue_ID", "Utterance_ID"))
        folder = next(folder_of(path).resolve().glob(f"**/{name}"), None)
        columns = {
            "texts": read.texts,
            "labels": read.labels,
            "conversations": [f"{part} {own}" for own in dialogues],
            "videos": [
                folder and str(folder / f"dia{dialogue}_utt{turn}.mp4")
                for dialogue, turn in zip(dialogues, turns, strict=True)
            ],
        }
        tables.append(pd.DataFrame(columns, dtype=object))
    table = pd.concat(tables, ignore_index=True).dropna(axis=1, how="all")
    posts = LabelledPosts(**{name: list(table[name]) for name in table})
    parts = np.split(np.arange(len(table)), np.cumsum([len(own) for own in tables[:-1]]))
    return Dataset(posts, published=MELD_COUNTS, split=Split(*map(posts.take, parts)))


def read_iemocap(path: str | PathLike[str]) -> Dataset:
    """IEMOCAP's words and sound (Busso et al., 2008) in the usual six classes, split by session.

    A turn that is dropped is still among the earlier turns of those after it.
    """
    files = sorted(folder_of(path).resolve().glob("**/dialog/EmoEvaluation/Ses*.txt"))
    rows = [row for file in files for row in _turns(file)]
    if not rows:
        raise InputError(
            f"There is no IEMOCAP in {path}: it lacks Session1/dialog/EmoEvaluation. Ask for it at "
            f"https://sail.usc.edu/iemocap, and unpack it."
        )
    texts, sounds, labels, names = zip(*rows, strict=True)
    labels = tuple(IEMOCAP.get(own, own) for own in labels)
    posts = LabelledPosts(texts, videos=sounds, labels=labels, conversations=names)
    why = "the annotators did not agree, or the emotion is a rare one"
    dataset = Dataset.dropping(posts, [None if own in IEMOCAP.values() else why for own in labels])
    return dataset.by_speaker([names[row - 1][:5] for row in dataset.posts.rows])


def _turns(file: Path) -> list[tuple[str, str, str, str]]:
    """The text, the sound, the label and the conversation of each, in the order of their starts."""
    session = file.parents[2]
    script = text_in(session / "dialog" / "transcriptions" / file.name, "latin-1")
    words = dict(re.findall(r"(?m)^(\S+) \[[\d.-]+\]: *(.*?)\s*$", script))
    rated = re.findall(r"(?m)^\[([\d.]+) - [\d.]+\]\s+(\S+)\s+(\w+)", text_in(file, "latin-1"))
    sounds = session / "sentences" / "wav" / file.stem
    return [
        (words.get(turn, ""), str(sounds / f"{turn}.wav"), label, file.stem)
        for _, turn, label in sorted(rated, key=lambda own: float(own[0]))
    ]
