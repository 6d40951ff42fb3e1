"""A model that `cogsent export` wrote. ONNX Runtime runs it, and it needs no torch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NoReturn

import numpy as np
from affect_cues import InputError, open_onnx, pictures_in
from pydantic import TypeAdapter

from cogsent_models.arrays import digest, pad
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.checksums import is_intact
from cogsent_models.encoders.exported import Exported
from cogsent_models.layout import Shape
from cogsent_models.model import places
from cogsent_models.model.predictor import Extras, Predictor, Shares
from cogsent_models.notes import Kind, Note
from cogsent_models.posts import Cells, size_of
from cogsent_models.streams.clip import VIDEO
from cogsent_models.streams.featurizer import Featurizer, Post
from cogsent_models.streams.stream import Reading
from cogsent_models.streams.transcript import CLIP, SECONDS

NETWORK = "network.onnx"
NETWORK_FILES = (NETWORK, f"{NETWORK}.data")
CLIP_UNREAD = Note(Kind.IGNORED, "an exported model reads no videos")
NO_EXPLANATION = "An exported model gives no explanations. Use the model that it was made from."


@dataclass(frozen=True)
class ExportRecord:
    """What an exported model's config.json has beyond its source's."""

    format: Literal[1]
    key: str
    """It changes with the weights and their precision."""
    unknown: list[float]
    gate: dict[str, list[float] | float] | None
    """The `weight` and `bias` that pick the pictures whose words are read."""


class ExportedModel(Predictor):
    """What `load` gives for an exported folder. It has `predict` and `evaluate`."""

    def __init__(self, folder: Path, described: dict[str, Any]) -> None:
        with places.naming_damage(folder):
            config = places.config_of(described)
            self.record = TypeAdapter(ExportRecord).validate_python(described[places.EXPORT])
            if not all(is_intact(folder / name) for name in NETWORK_FILES):
                raise ValueError(f"{NETWORK} does not have the checksum that it was saved with")

        def inside(names: Mapping[str, Checkpoint]) -> dict[str, Checkpoint]:
            paths = {name: folder.resolve() / places.ENCODER.format(name) for name in names}
            return {n: Exported(str(own), None, self.record.key) for n, own in paths.items()}

        self.session = open_onnx(folder / NETWORK)
        streams = {n: replace(s, encoders=inside(s.encoders)) for n, s in config.streams.items()}
        featurizer = Featurizer(streams, config.sources, self.record.gate)
        judged = [output.name for output in self.session.get_outputs()]
        super().__init__(config, featurizer, judged, self.record.unknown)

    @property
    def weights_digest(self) -> str:
        return digest(self.record)

    def run(self, posts: Sequence[Post], *, extras: bool = False) -> tuple[Shares, Extras]:
        outputs = self.session.run(None, network_inputs(posts, self.config.network.shapes))
        return dict(zip(self.judged, outputs, strict=True)), {}

    def read(self, cells: Cells) -> Iterator[Post]:
        """A post with a clip is scored from the rest of it, and its status says so."""
        if VIDEO not in cells:
            return super().read(cells)
        others = {"text": [None] * size_of(cells)} | {n: cells[n] for n in cells if n != VIDEO}
        pairs = zip(super().read(others), cells[VIDEO], strict=True)
        return ({**post, CLIP: _unread(cell)} for post, cell in pairs)

    def explain(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(NO_EXPLANATION)

    def _needs_torch(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("This model is already exported. Use the model that it was made from.")

    export = part = save = trace = _needs_torch


def network_inputs(posts: Sequence[Post], shapes: Mapping[str, Shape]) -> dict[str, np.ndarray]:
    """Each stream's cues, tokens and mask, by the names that the graph has for them."""
    inputs = {}
    for name, shape in shapes.items():
        tokens, mask = pad([post[name].tokens for post in posts], shape.length or 1)
        inputs[f"{name}_cues"] = np.stack([post[name].cues for post in posts])
        inputs[f"{name}_tokens"] = np.broadcast_to(tokens, (*mask.shape, shape.width)).astype("f4")
        inputs[f"{name}_mask"] = mask
    return inputs


def _unread(cell: Any) -> Reading:
    is_given = bool(pictures_in(cell))  # a cell holds clips as it holds pictures
    return Reading(np.zeros(0), notes=(CLIP_UNREAD,) * is_given, facts={SECONDS: "0"})
