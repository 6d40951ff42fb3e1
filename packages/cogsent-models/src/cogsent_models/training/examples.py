"""The posts of one training run: their classes, their features and their split."""

import logging
from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
import torch
from affect_cues import FEW_KNOWN_WORDS, InputError

from cogsent_models.batches import Batch
from cogsent_models.cache import digest
from cogsent_models.networks.head import SIDES, SideName
from cogsent_models.posts import LabelledPosts
from cogsent_models.training.split import duplicate_groups, hold_out
from cogsent_models.training.spool import Spool

MAX_CLASSES = 100
RARE = 5
"""A class with fewer training posts gets a warning."""

log = logging.getLogger(__name__)


def classes_of(posts: LabelledPosts) -> list[str]:
    """The labels that occur, with numbers in numeric order."""
    counts = Counter(filter(None, posts.labels))
    if not 2 <= len(counts) <= MAX_CLASSES:
        some = ", ".join(repr(name[:30]) for name in list(counts)[:5])
        raise InputError(
            f"Training needs 2 to {MAX_CLASSES} classes, and the labels have {len(counts):,} "
            f"({some or 'all are blank'}). Is the right column named with --label-column?"
        )
    if all(name.removeprefix("-").isdecimal() for name in counts):
        return sorted(counts, key=float)
    return sorted(counts)


@dataclass
class Examples:
    """Training and validation posts, numbered together.

    Attributes:
        truth: (posts, 3). The class of the post, its text and its picture. A side with no label
            of its own has the post's, and a missing side has -1.
        train: The numbers of the training posts.
        valid: The numbers of the validation posts.
    """

    texts: Spool
    pictures: Spool
    truth: torch.Tensor
    train: np.ndarray
    valid: np.ndarray

    @classmethod
    def split(
        cls,
        posts: LabelledPosts,
        labels: np.ndarray,
        texts: Spool,
        pictures: Spool,
        n_valid: int,
        seed: int,
    ) -> "Examples":
        """The last `n_valid` posts are for validation. If that is 0, some are held out."""
        present = np.array([texts.lengths, pictures.lengths]).T > 0
        # A side that no training post has cannot be learned, so it is not validated on either.
        present &= present[: len(posts) - n_valid].any(0)
        if set(pictures.statuses) - {"ok", "no picture"} and not present[:, 1].any():
            log.warning("No training post has a readable picture, so the model will read none.")
        usable = (labels[:, 0] >= 0) & present.any(1)
        posts.warn_of([*texts.statuses, *pictures.statuses])
        posts.warn_left_out(usable)
        truth = np.where(labels >= 0, labels, labels[:, :1])
        truth[:, 1:][~present] = -1

        numbers = np.flatnonzero(usable)
        keys = pd.DataFrame({"text": texts.keys, "picture": pictures.keys}).iloc[numbers]
        if (repeats := keys.duplicated()).any():
            log.warning(
                f"Repeats of an earlier post: {repeats.sum():,}, the first in row "
                f"{posts.rows[repeats.idxmax()]}."
            )
        if n_valid or not len(numbers):
            held = numbers >= len(posts) - n_valid
            if leaked := len(keys[held].merge(keys[~held].drop_duplicates())):
                log.warning(
                    f"Validation posts that are also training posts: {leaked:,}. They flatter the "
                    f"validation figures and make the model too sure."
                )
        else:
            groups = duplicate_groups(keys["text"].tolist(), keys["picture"].tolist())
            held = hold_out(truth[numbers, 0], groups, 0.1 if len(numbers) > 2000 else 0.15, seed)
        if held.all() or not held.any():
            raise InputError(
                "There are too few different posts, each with a label and a text or a picture, "
                "for both training and validation. Some class needs two. Is --label-column right?"
            )
        return cls(texts, pictures, torch.from_numpy(truth), numbers[~held], numbers[held])

    def check_classes(self, classes: list[str]) -> None:
        """Warn of rare classes, and raise if the usable training posts leave nothing to learn."""
        counts = self.truth[self.train, 0].bincount(minlength=len(classes)).tolist()
        if np.count_nonzero(counts) < 2:
            raise InputError(
                f"Only the class {classes[np.argmax(counts)]!r} has posts with a text or a picture."
            )
        for name, count in zip(classes, counts, strict=True):
            if count < RARE:
                log.warning(
                    f"The class {name!r} has too few training posts to learn well: {count}."
                )

    def sides(self) -> tuple[SideName, ...]:
        """The sides that any training post has."""
        return tuple(compress(SIDES, (self.truth[self.train, 1:] >= 0).any(0)))

    def are_english(self) -> bool:
        foreign = sum(FEW_KNOWN_WORDS in status for status in self.texts.statuses)
        return foreign < sum(map(bool, self.texts.lengths)) / 4

    def key(self) -> str:
        return digest(self.truth.numpy(), self.train, self.texts.keys, self.pictures.keys)

    def batch(self, numbers: np.ndarray) -> Batch:
        return Batch(self.texts.batch(numbers), self.pictures.batch(numbers))
