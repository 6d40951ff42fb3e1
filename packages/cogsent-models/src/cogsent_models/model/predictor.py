"""Score posts with a saved model."""

import copy
import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import torch
from affect_cues import InputError
from tqdm import tqdm

from cogsent_models.arrays import chunks
from cogsent_models.hardware import best_device, keep_to_allowed_cores
from cogsent_models.labels import numbers_among
from cogsent_models.model import folder, manner
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.network import Network
from cogsent_models.notes import Kind, Note, notes_in, status_of
from cogsent_models.posts import Cells, LabelledPosts, aligned, cells_of, check_posts, size_of
from cogsent_models.results.metrics import AnyMetrics
from cogsent_models.results.status import notes_of
from cogsent_models.results.table import results_table
from cogsent_models.results.tasks import Classes, Score
from cogsent_models.streams.clip import VIDEO
from cogsent_models.streams.face import FaceStream
from cogsent_models.streams.featurizer import Featurizer, Post
from cogsent_models.streams.picture_words import GATE
from cogsent_models.streams.stream import CONVERSATION, POST, STREAMS, Reading, StreamConfig
from cogsent_models.streams.transcript import TRANSCRIPT
from cogsent_models.streams.turns import TURNS, read_turns
from cogsent_models.streams.voice import VoiceStream

NO_ANSWER = Note(Kind.UNREADABLE, "no answer: the model or an encoder is damaged")

Shares = dict[str, np.ndarray]

log = logging.getLogger(__name__)


def _is_follower() -> bool:
    """Whether Accelerate has joined this process to others, of which the first one saves."""
    group = torch.distributed
    return group.is_available() and group.is_initialized() and group.get_rank() > 0


@cache
def _warn_of_conversations() -> None:
    log.warning("This model was trained without conversations, so it reads each post alone.")


class Predictor:
    """A model with all its methods but `explain`, which needs the views."""

    def __init__(self, saved: folder.SavedModel, featurizer: Featurizer | None = None) -> None:
        self.saved, self.config = saved, saved.config
        self.classes, self.task = list(self.config.classes), self.config.network.task
        self.device = best_device()
        keep_to_allowed_cores()
        self.network = Network(self.config.network, self.config.classes).to(self.device).eval()
        try:
            self.network.load_state_dict(saved.weights["network"])
        except RuntimeError as error:
            raise InputError(f"The model's weights do not fit its {folder.CONFIG}.") from error
        if featurizer is None:
            featurizer = Featurizer(
                self.config.streams, self.config.sources, saved.weights.get(GATE)
            )
            for name, encoder in featurizer.encoders.items():
                encoder.freeze(saved.weights.get(name, {}), self.device)
        self.featurizer, featurizer.whisper = featurizer, saved.whisper
        self.manner: tuple[str, ...] = ()
        """The streams of a clip that count by the shipped rule, as the network has none of them."""
        is_sentiment = self.task == Classes() and numbers_among(self.classes, manner.CLASSES) == [
            0,
            1,
            2,
        ]
        if is_sentiment and not {*manner.JUDGED} & {*self.config.network.shapes}:
            self.manner, sources = manner.JUDGED, replace(self.config.sources, face="builtin")
            voice = VoiceStream(StreamConfig({}, {"voice": saved.whisper}), sources)
            voice.encoders["voice"].freeze({}, self.device)
            featurizer.streams |= {"face": FaceStream(StreamConfig(), sources), "voice": voice}

    def __repr__(self) -> str:
        encoders = " and ".join(own.name for own in self.config.encoders.values()) or "cues"
        return f"<{self.config.network.model} model of {', '.join(self.classes)}, on {encoders}>"

    @property
    def parameter_count(self) -> int:
        """How many parameters training set, with those of any encoder that it tuned."""
        weights = list[torch.Tensor](self.network.parameters())
        for name in self.config.encoders if self.config.training.recipe.tune_encoders else ():
            weights += self.saved.weights.get(name, {}).values()
        return sum(weight.numel() for weight in weights)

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

    def trace(
        self, texts: Iterable[Any] | None = None, images: Iterable[Any] | None = None, **others: Any
    ) -> Iterator[dict[str, np.ndarray]]:
        """For each post, its `text_cues` and `image_cues` and the inner values of the network.

        Those of "cogsent", less any of a part that its settings leave out, are:
            text_attention, image_attention: (heads, cue groups, tokens), of IGCR.
            text_gate, image_gate, text_vector, image_vector: (dim,), IGCR's gate and output.
            dc2f_attention: (heads, 2, 2). Rows are queries, and text comes first.
            dc2f_states: (heads,), each a `cogsent_layers.HeadState`.
            dc2f_thresholds: (2,), for text and for picture.
            fused: The fused vector.
        """
        for post in self.read(cells_of(aligned(texts=texts, images=images, **others))):
            with torch.inference_mode():
                inner = self.network.head.trace(self.network.scale(self.batch([post])))
            cues = {f"{name}_cues": post[name].cues for name in self.config.network.shapes}
            yield cues | {name: value[0].cpu().numpy() for name, value in inner.items()}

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

    def part(self, name: Literal["network", "probes"]) -> Self:
        """This model with one part of its blend alone: the paper's network, or the probes.

        For a post with both sides, the probes are one logistic regression on the pooled features.
        """
        if not self.network.probes:
            raise InputError("This model has no probes, and so no parts: it answers alone.")
        network: Any = copy.deepcopy(self.network)
        network.blend.keep_only(name)
        weights = self.saved.weights | {"network": network.state_dict()}
        return type(self)(replace(self.saved, weights=weights), self.featurizer)

    def save(
        self, path: str | PathLike[str], *, encoders: bool = False, clips: bool = False
    ) -> None:
        """Write the model to a new folder. An existing one is never replaced.

        With `encoders`, the pretrained encoders are copied into it, so that it needs no network.
        With `clips`, so is the model that hears their speech.
        """
        if not _is_follower():
            saved = replace(self.saved, records=self.network.head.records())
            folder.write(saved, path, encoders=encoders, clips=clips)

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

    @torch.no_grad()
    def _clearest(self, pictures: list[Reading]) -> Reading:
        """The picture that by itself speaks most for any one class, other than neutral."""
        blank = {name: STREAMS[name].missing() for name in self.config.network.shapes}
        shares = self.network(self.batch([blank | {"image": own} for own in pictures]))[POST]
        if isinstance(self.task, Score):
            shares = (shares - self.network.unknown).abs()
        telling = [name not in ("neutral", "neu") for name in self.classes]
        return pictures[int(shares[:, telling].amax(1).argmax())]

    def batch(self, posts: Sequence[Post]) -> Batch:
        """The streams that the network reads."""
        shapes = self.config.network.shapes
        return Batch.of([{name: post[name] for name in shapes} for post in posts]).to(self.device)

    @torch.no_grad()
    def shares(self, posts: Sequence[Post]) -> Shares:
        """The (posts, classes) probabilities of the post and of each judged stream, or NaN."""
        return self._shares(posts, batch := self.batch(posts), self.network(batch))

    def _shares(self, posts: Sequence[Post], batch: Batch, scores: Scores) -> Shares:
        shares = {}
        for name, own in scores.items():
            there = batch.present.any(1) if name == POST else batch[name].present
            shares[name] = own.where(there[:, None], torch.nan).cpu().double().numpy()
        if names := [name for name in self.manner if name in posts[0]]:
            shares |= {n: np.array([manner.judge(n, post[n]) for post in posts]) for n in names}
            words = shares.get("text", shares[POST])
            shares[POST] = np.array(
                [
                    manner.with_manner(own, words[n], *(shares[name][n] for name in names))
                    for n, own in enumerate(shares[POST])
                ]
            )
        return shares

    @torch.inference_mode()
    def results(
        self, posts: Iterable[Post], columns: Collection[str], bar: "tqdm[Any] | None" = None
    ) -> pd.DataFrame:
        """The table of posts that were read from these columns."""
        judged = [*self.network.judged, *(self.manner if VIDEO in columns else ())]
        parts = {name: [np.zeros((0, len(self.classes)))] for name in judged}
        read = [*self.config.streams, *self.manner]
        statuses: list[str] = []
        facts: list[dict[str, str]] = []
        extras: dict[str, list[Any]] = {}
        for chunk in chunks(posts, 32):
            scores = self.network(batch := self.batch(chunk))
            for name, own in self._shares(chunk, batch, scores).items():
                parts[name].append(own)
            for name, values in self.network.head.extras(self.network.scale(batch), scores).items():
                extras.setdefault(name, []).extend(values)
            lost = (batch.present.any(1) & ~scores[POST].isfinite().all(1)).tolist()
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
