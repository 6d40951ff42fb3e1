"""Training, validation and test posts: drawn with a seed, or as a file says."""

import hashlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from affect_cues import InputError, clean_text
from cogsent_models import LabelledPosts, duplicate_groups, hold_out
from sklearn.model_selection import StratifiedGroupKFold

PARTS = {"train": "train", "dev": "valid", "valid": "valid", "test": "test"}


class Split(NamedTuple):
    train: LabelledPosts
    valid: LabelledPosts
    test: LabelledPosts

    def table(self) -> pd.DataFrame:
        """The columns `id` and `split`, as `read_split` reads them."""
        rows = [(row, name) for name, posts in self._asdict().items() for row in posts.rows]
        return pd.DataFrame(rows, columns=["id", "split"])


def groups_of(posts: LabelledPosts) -> np.ndarray:
    """A number per post, shared by those with an equal text or an equal picture file."""
    files = [Path(image) for image in posts.images]
    pictures = [hashlib.sha256(f.read_bytes()).digest() if f.is_file() else "" for f in files]
    return duplicate_groups([clean_text(text).lower() for text in posts.texts], pictures)


def random_split(posts: LabelledPosts, seed: int) -> Split:
    """8:1:1 within each class, with duplicates kept together."""
    labels, groups = np.array(posts.labels), groups_of(posts)
    test = hold_out(labels, groups, 1 / 10, seed)
    rest = np.flatnonzero(~test)
    valid = hold_out(labels[rest], groups[rest], 1 / 9, seed)
    return Split(*map(posts.take, (rest[~valid], rest[valid], np.flatnonzero(test))))


def read_split(posts: LabelledPosts, path: str | PathLike[str]) -> Split:
    """Follow a CSV file with the columns `id` and `split`, or a folder in CLMLF's form.

    That folder has train.json, dev.json and test.json, each a list of objects with an `id`.
    """
    try:
        if Path(path).is_dir():
            names = ("train", "dev", "test")
            table = pd.concat(pd.read_json(Path(path, f"{n}.json")).assign(split=n) for n in names)
        else:
            table = pd.read_csv(path)
        ids = table["id"].astype(int)
        parts = table["split"].str.strip().str.lower().map(PARTS)
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise InputError(
            f"Cannot read the split {path} ({error}). Name a CSV file with the columns id and "
            f"split, or a folder with train.json, dev.json and test.json."
        ) from error
    places = ids.map({row: place for place, row in enumerate(posts.rows)})
    for wrong, problem in (
        (places.isna(), "is not among the kept posts"),
        (ids.duplicated(), "stands twice"),
        (parts.isna(), "is not marked train, valid or test"),
    ):
        if wrong.any():
            raise InputError(f"In the split {path}, post {ids[wrong].iloc[0]} {problem}.")
    if absent := [name for name in Split._fields if not (parts == name).any()]:
        raise InputError(f"The split {path} has no {absent[0]} posts.")
    return Split(*(posts.take(sorted(places[parts == name])) for name in Split._fields))


def folds(posts: LabelledPosts, count: int, seed: int) -> Iterator[Split]:
    """Cross-validation: each post is tested once. Duplicates stay together throughout."""
    labels, groups = np.array(posts.labels), groups_of(posts)
    folding = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    for rest, test in folding.split(labels, labels, groups):
        valid = hold_out(labels[rest], groups[rest], 1 / 9, seed)
        yield Split(*map(posts.take, (rest[~valid], rest[valid], test)))
