"""The posts of one training run: their classes, their features and their split."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np
import pandas as pd
import torch
from affect_cues import InputError
from torch.nn import functional as F

from cogsent_models.arrays import digest
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import spans_of
from cogsent_models.notes import Kind, Note
from cogsent_models.posts import LabelledPosts
from cogsent_models.results.tasks import Score, Task
from cogsent_models.streams.stream import POST, STREAMS
from cogsent_models.training.split import duplicate_groups, hold_out
from cogsent_models.training.spool import Spool

RARE = 5
"""A class with fewer training posts gets a warning."""

log = logging.getLogger(__name__)


def _has_faults(spool: Spool) -> bool:
    return any(note.kind is Kind.UNREADABLE for note in spool.notes)


def _warn_if_rare(name: str, count: int) -> None:
    if count < RARE:
        log.warning(f"The {name} has too few training posts to learn well: {count}.")


@dataclass
class Examples:
    """Training and validation posts, numbered together.

    Attributes:
        truth: The classes of the posts and of each stream. A stream with no label of its own has
            the post's, and a missing one has -1.
        train: The numbers of the training posts.
        valid: The numbers of the validation posts.
        shares: For tags or a score, each post's (outputs,) from 0 to 1. `truth` then has strata.
    """

    spools: dict[str, Spool]
    truth: dict[str, torch.Tensor]
    train: np.ndarray
    valid: np.ndarray
    shares: torch.Tensor | None = None

    @classmethod
    def split(
        cls,
        posts: LabelledPosts,
        labels: dict[str, np.ndarray],
        spools: dict[str, Spool],
        n_valid: int,
        seed: int,
    ) -> "Examples":
        """The last `n_valid` posts are for validation.

        If that is 0, or if they all repeat training posts, some are held out.
        """
        truth = {POST: labels[POST]}
        for name, spool in spools.items():
            present = np.array(spool.lengths) > 0
            # A stream that no training post has cannot be learned, so it is not validated either.
            present &= present[: len(posts) - n_valid].any()
            if not present.any() and _has_faults(spool):
                noun = STREAMS[name].noun()
                log.warning(f"No training post has a readable {noun}, so the model will read none.")
            own = np.where(labels[name] >= 0, labels[name], labels[POST])
            truth[name] = np.where(present, own, -1)
        usable = (truth[POST] >= 0) & np.any([truth[name] >= 0 for name in spools], axis=0)
        read = (own for own in spools.values() if any(own.lengths) or _has_faults(own))
        # The face and the voice both note what is wrong with one clip.
        notes = reduce(or_, (Counter(spool.notes) for spool in read), Counter[Note]())
        posts.warn_of(note.words for note in notes.elements())
        posts.warn_left_out(usable)

        numbers = np.flatnonzero(usable)
        keys = pd.DataFrame({name: spool.keys for name, spool in spools.items()}).iloc[numbers]
        keys = keys.where((keys != "").any(axis=1), keys.index.to_series().astype(str), axis=0)
        if (repeats := keys.duplicated()).any():
            log.warning(
                f"Repeats of an earlier post: {repeats.sum():,}, the first in row "
                f"{posts.rows[repeats.idxmax()]}."
            )
        held, rows = numbers >= len(posts) - n_valid, pd.MultiIndex.from_frame(keys)
        if (leaked := held & rows.isin(rows[~held])).any():
            log.warning(
                f"Validation posts that are left out, as they are training posts: {leaked.sum():,}."
            )
            numbers, held, keys = numbers[~leaked], held[~leaked], keys[~leaked]
        if len(numbers) and not held.any() and (leaked.any() or not n_valid):
            groups = duplicate_groups(*(keys[name].tolist() for name in keys))
            held = hold_out(
                truth[POST][numbers], groups, 0.1 if len(numbers) > 2000 else 0.15, seed
            )
        if held.all() or not held.any():
            raise InputError(
                "There are too few different posts, each with a label and something to read, "
                "for both training and validation. Some class needs two. Is --label-column right?"
            )
        tensors = {name: torch.from_numpy(own) for name, own in truth.items()}
        return cls(spools, tensors, numbers[~held], numbers[held])

    def check_classes(self, tables: Mapping[str, Sequence[str]]) -> None:
        """Warn of rare classes, and raise if a table's usable posts leave nothing to learn."""
        size = sum(map(len, tables.values()))
        train, valid = (
            self.truth[POST][own].bincount(minlength=size) for own in (self.train, self.valid)
        )
        for (table, classes), span in zip(tables.items(), spans_of(tables).values(), strict=True):
            counts, where = train[span].tolist(), f" in {table}" * (len(tables) > 1)
            if np.count_nonzero(counts) < 2:
                only = classes[counts.index(max(counts))]
                raise InputError(f"Only the class {only!r}{where} has posts with anything to read.")
            if not valid[span].any():
                raise InputError(f"There are too few different posts{where} to validate on.")
            for name, count in zip(classes, counts, strict=True):
                _warn_if_rare(f"class {name!r}{where}", count)

    def with_shares(self, task: Task, truth: np.ndarray, names: Sequence[str]) -> "Examples":
        """For tags or a score."""
        if isinstance(task, Score):
            truth = ((truth - task.lowest) / task.span).clip(0, 1)
        else:
            for name, count in zip(names, truth[self.train].sum(0), strict=True):
                _warn_if_rare(f"tag {name!r}", int(count))
        return replace(self, shares=torch.from_numpy(truth).float())

    def targets(self, numbers: np.ndarray, classes: int) -> Scores:
        """For the loss of the post and of each stream, with zeros for a missing one."""
        truth = self.truth_of(numbers).items()
        if self.shares is None:
            return {name: F.one_hot(own + 1, classes + 1)[:, 1:].float() for name, own in truth}
        both = torch.cat([self.shares[numbers], 1 - self.shares[numbers]], 1)
        return {name: both * (own >= 0)[:, None] for name, own in truth}

    def streams(self) -> list[str]:
        """Those that any training post has."""
        return [name for name in self.spools if (self.truth[name][self.train] >= 0).any()]

    def table(self, rows: Sequence[int]) -> pd.DataFrame:
        """The split, for people to read."""
        split = pd.DataFrame({"row": rows, "split": "unused"})
        split.loc[self.train, "split"] = "train"
        split.loc[self.valid, "split"] = "valid"
        return split

    def truth_of(self, numbers: np.ndarray) -> dict[str, torch.Tensor]:
        return {name: own[numbers] for name, own in self.truth.items()}

    def are_english(self) -> bool:
        if (texts := self.spools.get("text")) is None:
            return False
        foreign = sum(note.kind is Kind.FOREIGN for note in texts.notes)
        return foreign < sum(map(bool, texts.lengths)) / 20

    def key(self) -> str:
        truth = (own.numpy() for own in (*self.truth.values(), self.shares) if own is not None)
        return digest(*truth, self.train, [spool.hash.digest() for spool in self.spools.values()])

    def batch(self, numbers: np.ndarray | Sequence[int]) -> Batch:
        return Batch({name: spool.batch(numbers) for name, spool in self.spools.items()})
