"""The four data sets on which CEREBRAL is measured, each as a list of splits.

Ready-made features are streams that have only cues.
"""

import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from cogsent_bench import Split, read_dataset, speaker_folds
from cogsent_models import LabelledPosts, Reading, Stream, register_stream

JAVANESE = ["neutral", "sad", "happy", "surprise", "fear", "anger"]
MOSI = {"wording": ("text", 100), "sound": ("audio", 73), "look": ("video", 100)}


class Features(Stream):
    def read(self, cells):
        return [Reading(np.float32(own), key=str(hash(tuple(own)))) for own in cells]


for name, size in {"units": 35, **{name: size for name, (_, size) in MOSI.items()}}.items():
    groups = {f"{name}_features": [f"{name}_{n}" for n in range(size)]}
    register_stream(name)(type(name, (Features,), {"column": name, "groups": groups}))


def ravdess(clips: Path):
    dataset = read_dataset("ravdess", clips / "ravdess")
    units = pd.read_csv(clips / "ravdess-action-units.csv")
    units = units.set_index(units.pop("name").str[6:])  # the first two fields name the medium
    posts = dataset.posts
    posts.unitss = [tuple(units.loc[Path(file).stem[6:]]) for file in posts.videos]
    return list(speaker_folds(posts, dataset.speakers, 5))


def acted(clips: Path):
    files = sorted((clips / "javanese").glob("*.mp4"))
    posts = LabelledPosts(videos=files, labels=[JAVANESE[int(own.name[6:8]) - 1] for own in files])
    actors = {row: file.name[:2] for row, file in zip(posts.rows, files, strict=True)}
    return list(speaker_folds(posts, actors, 8))


def meld(clips: Path):
    with TemporaryDirectory() as folder:
        shutil.unpack_archive(clips / "meld-text.tar.xz", folder, filter="data")
        return [read_dataset("meld", folder).split]


def mosi(clips: Path):
    """A video's utterances are a conversation. Every eighth training video is for validation."""

    def read(name):
        with tarfile.open(clips / "mosi-features.tar.xz") as files:
            return pd.read_csv(files.extractfile(f"mosi-features/{name}.csv"), header=None)

    def table_of(part):
        said = read("transcripts").loc[read(f"text_{part}")[0]].reset_index(drop=True)
        table = said[0].str.extract(r"(?P<conversations>.*)_(?P<place>\d+)").astype({"place": int})
        table["texts"] = said[1].str.capitalize()
        for name, (file, _) in MOSI.items():
            values = read(f"{file}/{file}_{part}0").to_numpy()
            table[f"{name}s"] = list(map(tuple, values[:, :-1]))
        table["labels"] = np.where(values[:, -1], "positive", "negative")
        return table.sort_values(["conversations", "place"]).drop(columns="place")

    train = table_of("train")
    held = pd.factorize(train["conversations"])[0] % 8 == 7
    parts = train[~held], train[held], table_of("test")
    return [Split(*(LabelledPosts(**own.to_dict("list")) for own in parts))]
