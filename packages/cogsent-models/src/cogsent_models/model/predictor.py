"""From posts to results, for any way of running the network. It needs no torch."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from affect_cues import InputError
from tqdm import tqdm

from cogsent_models.arrays import chunks
from cogsent_models.labels import is_neutral
from cogsent_models.model.config import ModelConfig
from cogsent_models.notes import Kind, Note, notes_in, status_of
from cogsent_models.posts import Cells, LabelledPosts, aligned, cells_of, check_posts, size_of
from cogsent_models.results.metrics import AnyMetrics
from cogsent_models.results.status import notes_of
from cogsent_models.results.table import results_table
from cogsent_models.results.tasks import Score
from cogsent_models.streams.clip import VIDEO
from cogsent_models.streams.featurizer import Featurizer, Post
from cogsent_models.streams.stream import CONVERSATION, POST, STREAMS, Reading
from cogsent_models.streams.transcript import TRANSCRIPT
from cogsent_models.streams.turns import TURNS, read_turns

NO_ANSWER = Note(Kind.UNREADABLE, "no answer: the model or an encoder is damaged")

Shares = dict[str, np.ndarray]
Extras = Mapping[str, Sequence[Any]]

log = logging.getLogger(__name__)


@cache
def _warn_of_conversations() -> None:
    log.warning("This model was trained without conversations, so it reads each post alone.")


class Predictor(ABC):
    """What every model can do.

    Args:
        judged: "post", and the streams for which the network also gives outputs.
        unknown: The outputs for a post of which nothing is known.
    """

    manner: tuple[str, ...] = ()
    """The streams of a clip that count by the shipped rule, as the network has none of them."""

    def __init__(
        self, config: ModelConfig, featurizer: Featurizer, judged: list[str], unknown: list[float]
    ) -> None:
        self.config, self.featurizer = config, featurizer
        self.classes, self.task = list(config.classes), config.network.task
        self.judged, self.unknown = judged, unknown

    @abstractmethod
    def run(self, posts: Sequence[Post], *, extras: bool = False) -> tuple[Shares, Extras]:
        """The network's (posts, classes) outputs, and if asked its own columns of the results."""

    @property
    @abstractmethod
    def weights_digest(self) -> str:
        """A key that changes with the trained weights."""

    def __repr__(self) -> str:
        encoders = " and ".join(own.name for own in self.config.encoders.values()) or "cues"
        return f"<{self.config.network.model} model of {', '.join(self.classes)}, on {encoders}>"

    def predict(
        self,
        texts: Iterable[Any] | None = None,
        images: Iterable[Any] | None = None,
        videos: Iterable[Any] | None = None,
        *,
        progress: "bool | tqdm[Any]" = False,
        **others: Iterable[Any] | None,
    ) -> pd.DataFrame:
        """A row per post, scored from what it has.

        Args:
            texts: The texts, with None or "" where there is none. A Series keeps its index.
            images: Paths, bytes, Pillow images or RGB arrays, with None where there is none. A
                post with several has a list of them.
            videos: The paths or bytes of video or sound files, with None where there is none.
            progress: Show a progress bar, or advance this one.
            others: The cells of any other stream. `conversations` names each post's conversation.

        Returns:
            `prediction`, `confidence`, `p_<class>`, `status` ("ok", or what was wrong),
            `text_sentiment`, `image_sentiment`, `conflict`, `language` and, if the model reads
            words in pictures, `image_text`. With `videos`, also `face_sentiment`,
            `voice_sentiment` and `transcript`. A post with nothing to read has no prediction.
            A model of tags or of a score has other columns: see the manual on training.
        """
        given = {"texts": texts, "images": images, "videos": videos, **others}
        results = self.score(cells_of(aligned(**given)), progress)
        series = (own for own in given.values() if isinstance(own, pd.Series))
        return results.set_axis(next(series, results).index)

    def evaluate(self, posts: LabelledPosts, *, progress: bool = False) -> AnyMetrics:
        """Score the model. Posts with no label, or nothing to read, are left out with a warning."""
        check_posts(posts=posts)
        truth = self.task.truth(posts, self.classes)
        results = self.score(posts.filled_cells(), progress)
        posts.warn_of(note for status in results["status"] for note in notes_in(status))
        scored = np.isfinite(truth[:, 0]) & results["prediction"].notna().to_numpy()
        if not scored.any():
            raise InputError("No post has both a label and anything that the model reads.")
        posts.warn_left_out(scored)
        outputs = results[self.task.output_columns(self.classes)].to_numpy()
        return self.task.measure(truth[scored], outputs[scored], self.classes)

    def score(self, cells: Cells, progress: "bool | tqdm[Any]" = False) -> pd.DataFrame:
        """`predict` for cells by the names of their columns, as `Posts.inputs` has them."""
        size = size_of(cells)
        with tqdm(desc="Predicting", total=size, unit="post", disable=progress is not True) as bar:
            return self.results(
                self.read(cells), cells, progress if isinstance(progress, tqdm) else bar
            )

    def read(self, cells: Cells) -> Iterator[Post]:
        """Each post's readings, by stream."""
        if CONVERSATION in cells and TURNS not in self.config.streams:
            _warn_of_conversations()
        if TURNS not in (shapes := self.config.network.shapes):
            yield from self._read(cells)
            return
        widths = {name: own.width for name, own in shapes.items() if name != TURNS}
        turns = read_turns(cells.get(CONVERSATION, [None] * size_of(cells)), self._read, widths)
        for post, earlier in zip(self._read(cells), turns, strict=True):
            has_any = any(post[name].present for name in widths)
            yield {**post, TURNS: earlier if has_any else STREAMS[TURNS].missing()}

    def _read(self, cells: Cells) -> Iterator[Post]:
        names = [name for name in self.config.network.shapes if name != TURNS]
        names += self.manner if VIDEO in cells else ()
        for post in self.featurizer.posts(cells, names, self._clearest):
            yield {name: self._as_understood(name, own) for name, own in post.items()}

    def _as_understood(self, name: str, reading: Reading) -> Reading:
        """A model that learned only English would guess at any other language."""
        foreign = tuple(note for note in reading.notes if note.kind is Kind.FOREIGN)
        if foreign and self.config.english:
            return STREAMS[name].missing()._replace(notes=foreign, facts=reading.facts)
        return reading._replace(notes=tuple(own for own in reading.notes if own not in foreign))

    def _clearest(self, pictures: list[Reading]) -> Reading:
        """The picture that by itself speaks most for any one class, other than neutral."""
        blank = {name: STREAMS[name].missing() for name in self.config.network.shapes}
        shares = self.run([blank | {"image": own} for own in pictures])[0][POST]
        if isinstance(self.task, Score):
            shares = abs(shares - self.unknown)
        telling = [not is_neutral(name, self.classes) for name in self.classes]
        return pictures[shares[:, telling].max(1).argmax()]

    def shares(self, posts: Sequence[Post]) -> Shares:
        """The (posts, classes) probabilities of the post and of each judged stream, or NaN."""
        return self._shares(posts, self.run(posts)[0])

    def _present(self, posts: Sequence[Post]) -> dict[str, np.ndarray]:
        """Whether each post has each of the network's streams, and whether it has any."""
        there = {n: np.array([own[n].present for own in posts]) for n in self.config.network.shapes}
        return there | {POST: np.any([*there.values()], 0)}

    def _shares(self, posts: Sequence[Post], outputs: Shares) -> Shares:
        there = self._present(posts)
        return {
            name: np.where(there[name][:, None], own.astype(float), np.nan)
            for name, own in outputs.items()
        }

    def results(
        self, posts: Iterable[Post], columns: Collection[str], bar: "tqdm[Any] | None" = None
    ) -> pd.DataFrame:
        """The table of posts that were read from these columns."""
        judged = [*self.judged, *(self.manner if VIDEO in columns else ())]
        parts = {name: [np.zeros((0, len(self.classes)))] for name in judged}
        read = [*self.config.streams, *self.manner]
        statuses: list[str] = []
        facts: list[dict[str, str]] = []
        extras: dict[str, list[Any]] = {}
        for chunk in chunks(posts, 32):
            outputs, columns_of_head = self.run(chunk, extras=True)
            for name, own in self._shares(chunk, outputs).items():
                parts[name].append(own)
            for name, values in columns_of_head.items():
                extras.setdefault(name, []).extend(values)
            lost = (self._present(chunk)[POST] & ~np.isfinite(outputs[POST]).all(1)).tolist()
            statuses += [
                status_of([*notes_of(post, columns, read), *[NO_ANSWER] * is_lost])
                for post, is_lost in zip(chunk, lost, strict=True)
            ]
            facts += [
                {k: v for own in post.values() for k, v in own.facts.items()} for post in chunk
            ]
            if bar is not None:
                bar.update(len(chunk))
        probabilities = {name: np.concatenate(own) for name, own in parts.items()}
        names = [*self.featurizer.facts, *[TRANSCRIPT] * (VIDEO in columns)]
        found = pd.DataFrame(facts, columns=names, dtype="string").replace("", pd.NA)
        more = pd.DataFrame(extras)
        more = more.astype(dict.fromkeys(more.select_dtypes(exclude=["number", "bool"]), "string"))
        return results_table(self.task, probabilities, self.classes, statuses).join([found, more])
