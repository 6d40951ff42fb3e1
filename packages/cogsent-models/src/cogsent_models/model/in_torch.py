"""A saved model that runs in torch."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import torch
from affect_cues import InputError

from cogsent_models.arrays import digest
from cogsent_models.hardware import best_device, keep_to_allowed_cores
from cogsent_models.labels import numbers_among
from cogsent_models.model import folder, manner
from cogsent_models.model.places import CONFIG
from cogsent_models.model.predictor import Extras, Predictor, Shares
from cogsent_models.networks.batches import Batch
from cogsent_models.networks.network import Network
from cogsent_models.posts import aligned, cells_of
from cogsent_models.results.tasks import Classes
from cogsent_models.streams.face import FaceStream
from cogsent_models.streams.featurizer import Featurizer, Post
from cogsent_models.streams.picture_words import GATE
from cogsent_models.streams.stream import POST, StreamConfig
from cogsent_models.streams.voice import VoiceStream


def _is_follower() -> bool:
    """Whether Accelerate has joined this process to others, of which the first one saves."""
    group = torch.distributed
    return group.is_available() and group.is_initialized() and group.get_rank() > 0


class TorchPredictor(Predictor):
    """A model with all its methods but `explain` and `export`, which build on it."""

    def __init__(self, saved: folder.SavedModel, featurizer: Featurizer | None = None) -> None:
        self.saved, self.device, config = saved, best_device(), saved.config
        keep_to_allowed_cores()
        self.network = Network(config.network, config.classes).to(self.device).eval()
        try:
            self.network.load_state_dict(saved.weights["network"])
        except RuntimeError as error:
            raise InputError(f"The model's weights do not fit its {CONFIG}.") from error
        if featurizer is None:
            featurizer = Featurizer(config.streams, config.sources, saved.weights.get(GATE))
            for name, encoder in featurizer.encoders.items():
                encoder.freeze(saved.weights.get(name, {}), self.device)
        featurizer.whisper = saved.whisper
        super().__init__(config, featurizer, self.network.judged, self.network.unknown.tolist())
        are_sentiments = numbers_among(self.classes, manner.CLASSES) == [0, 1, 2]
        knows_clips = {*manner.JUDGED} & {*config.network.shapes}
        if self.task == Classes() and are_sentiments and not knows_clips:
            self.manner, sources = manner.JUDGED, replace(config.sources, face="builtin")
            voice = VoiceStream(StreamConfig({}, {"voice": saved.whisper}), sources)
            voice.encoders["voice"].freeze({}, self.device)
            featurizer.streams |= {"face": FaceStream(StreamConfig(), sources), "voice": voice}

    @property
    def parameter_count(self) -> int:
        """How many parameters training set, with those of any encoder that it tuned."""
        weights = list[torch.Tensor](self.network.parameters())
        for name in self.config.encoders if self.config.training.recipe.tune_encoders else ():
            weights += self.saved.weights.get(name, {}).values()
        return sum(weight.numel() for weight in weights)

    @property
    def weights_digest(self) -> str:
        parts = sorted(self.saved.weights.items())
        weights = (own for _, part in parts for own in sorted(part.items()))
        return digest(
            *((n, digest(own.cpu().flatten().view(torch.uint8).numpy())) for n, own in weights)
        )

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

    def batch(self, posts: Sequence[Post]) -> Batch:
        """The streams that the network reads."""
        shapes = self.config.network.shapes
        return Batch.of([{name: post[name] for name in shapes} for post in posts]).to(self.device)

    @torch.inference_mode()
    def run(self, posts: Sequence[Post], *, extras: bool = False) -> tuple[Shares, Extras]:
        scaled = self.network.scale(batch := self.batch(posts))
        scores = self.network.answer(batch, scaled)
        outputs = {name: own.cpu().numpy() for name, own in scores.items()}
        return outputs, self.network.head.extras(scaled, scores) if extras else {}

    def _shares(self, posts: Sequence[Post], outputs: Shares) -> Shares:
        shares = super()._shares(posts, outputs)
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
