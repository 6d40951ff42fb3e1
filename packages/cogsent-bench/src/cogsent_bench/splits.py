"""Training, validation and test posts: drawn with a seed, or as a file says."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from affect_cues import InputError, Unread, label_key, pictures_in, read_posts, read_text
from cogsent_models import LabelledPosts, duplicate_groups, hold_out
from sklearn.model_selection import StratifiedGroupKFold

PARTS = {"train": "train", "dev": "valid", "val": "valid", "valid": "valid", "test": "test"}
SPELLINGS = PARTS | {"training": "train", "validation": "valid", "testing": "test"}


class Split(NamedTuple):
    train: LabelledPosts
    valid: LabelledPosts
    test: LabelledPosts

    def table(self) -> pd.DataFrame:
        """The columns `id` and `split`, as `read_split` reads them."""
        rows = [(row, name) for name, posts in self._asdict().items() for row in posts.rows]
        return pd.DataFrame(rows, columns=["id", "split"])

    def summary(self) -> str:
        """The sizes, and how many posts repeat a training post."""
        train, *others = map(content_keys, self)
        lines = [f"The split is {' / '.join(f'{len(part):,}' for part in self)}."]
        for name, keys in zip(("validation", "test"), others, strict=True):
            texts, pictures = (
                sum(map(set(filter(None, seen)).__contains__, own))
                for seen, own in zip(train, keys, strict=True)
            )
            lines.append(
                f"Of the {name} posts, {texts:,} repeat a training text and {pictures:,} a "
                f"training picture."
            )
        return " ".join(lines)


def content_keys(posts: LabelledPosts) -> tuple[list[str], list[str]]:
    """A key for each text, and for each post's files. It is equal for equal content, or ""."""
    texts = [read_text(text).plain.lower() for text in posts.texts]
    files = zip(posts.images, posts.cells.get("video", [None] * len(posts)), strict=True)
    return texts, list(map(_picture_key, files))


def _picture_key(cell: Any) -> str:
    contents = filter(None, map(_content, pictures_in(cell)))
    return " ".join(sorted(hashlib.sha256(content).hexdigest() for content in contents))


def _content(image: Any) -> bytes:
    if isinstance(image, str | PathLike):
        return Path(image).read_bytes() if os.path.isfile(image) else b""  # noqa: PTH113
    return b"" if isinstance(image, Unread) else np.asarray(image).tobytes()


def groups_of(posts: LabelledPosts) -> np.ndarray:
    """A number per post, shared by those with an equal text or an equal picture file.

    Where posts have conversations, it is shared by the turns of each.
    """
    if turns := posts.cells.get("conversation"):
        names = [
            turn.conversation if turn else row for turn, row in zip(turns, posts.rows, strict=True)
        ]
        return pd.factorize(pd.Series(names))[0]
    return duplicate_groups(*content_keys(posts))


def random_split(posts: LabelledPosts, seed: int) -> Split:
    """8:1:1 within each class, with duplicates kept together."""
    labels, groups = np.array(posts.labels), groups_of(posts)
    test = hold_out(labels, groups, 1 / 10, seed)
    rest = np.flatnonzero(~test)
    valid = hold_out(labels[rest], groups[rest], 1 / 9, seed)
    return Split(*map(posts.take, (rest[~valid], rest[valid], np.flatnonzero(test))))


def read_split(
    posts: LabelledPosts, path: str | PathLike[str], dropped: Collection[int] = ()
) -> Split:
    """Follow a table with the columns `id` and `split`, or a folder in CLMLF's form.

    That folder has train.json, dev.json and test.json, each a list of objects with an `id`.
    They may be compressed, and dev.json may be named valid.json. The ids in `dropped` are
    passed over.
    """
    table = _split_table(Path(path))
    table = table[~table["id"].isin(map(str, dropped))]
    places = table["id"].map({str(row): place for place, row in enumerate(posts.rows)})
    parts, first = table["split"].map(SPELLINGS), ", ".join(map(str, posts.rows[:3]))
    for wrong, problem in (
        (places.isna(), f"is not among the posts, whose first ids are {first}"),
        (table["id"].duplicated(), "stands twice"),
        (parts.isna(), "is not marked train, valid or test, but {split!r}"),
    ):
        if wrong.any():
            row = table[wrong].iloc[0]
            raise InputError(f"In the split {path}, post {row['id']} {problem.format(**row)}.")
    if absent := [name for name in Split._fields if not (parts == name).any()]:
        raise InputError(f"The split {path} has no {absent[0]} posts.")
    return Split(*(posts.take(sorted(places[parts == name])) for name in Split._fields))


def _split_table(path: Path) -> pd.DataFrame:
    try:
        if path.is_dir():
            files = {name: file for name in PARTS for file in path.glob(f"{name}.json*")}
            parts = [pd.read_json(f, dtype=False).assign(split=n) for n, f in files.items()]
        else:
            chunks = read_posts(path, text_column="id", image_column=None, label_column="split")
            parts = [pd.DataFrame({"id": own.texts, "split": own.labels}) for own in chunks]
        return pd.concat(parts, ignore_index=True)[["id", "split"]].map(label_key)
    except (OSError, ValueError, KeyError) as error:
        cause = str(error).partition(" Choose one")[0].rstrip(".")
        raise InputError(
            f"Cannot read the split {path} ({cause}). Name a table with the columns id and "
            f"split, or a folder with train.json, dev.json and test.json."
        ) from error


def folds(posts: LabelledPosts, count: int, seed: int) -> Iterator[Split]:
    """Cross-validation: each post is tested once. Duplicates stay together throughout."""
    labels, groups = np.array(posts.labels), groups_of(posts)
    if count > min(len(set(groups)), max(Counter(posts.labels).values())):
        raise InputError(f"There are too few different posts for {count} folds.")
    folding = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    for rest, test in folding.split(labels, labels, groups):
        valid = hold_out(labels[rest], groups[rest], 1 / 9, seed)
        yield Split(*map(posts.take, (rest[~valid], rest[valid], test)))


def speaker_folds(posts: LabelledPosts, speakers: Mapping[int, str], count: int) -> Iterator[Split]:
    """Cross-validation in which no speaker is in two parts. `speakers` goes by the posts' ids.

    A twelfth of the speakers, those that follow the tested ones, are for validation.
    """
    names, numbers = np.unique([speakers[row] for row in posts.rows], return_inverse=True)
    if not 2 <= count <= len(names) or len(names) - math.ceil(len(names) / count) < 2:
        raise InputError(f"{len(names)} speakers are too few to train, validate and test on.")
    for tested in np.array_split(np.arange(len(names)), count):
        following = tested[-1] + 1 + np.arange(max(round(len(names) / 12), 1))
        test, valid = np.isin(numbers, tested), np.isin(numbers, following % len(names))
        yield Split(*(posts.take(np.flatnonzero(own)) for own in (~test & ~valid, valid, test)))
