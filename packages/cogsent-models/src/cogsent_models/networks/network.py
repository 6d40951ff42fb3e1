"""All that stands between the encoders and the probabilities."""

from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import Tensor, nn

from cogsent_models.labels import numbers_among
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.blend import Blend, IndependentBlend
from cogsent_models.networks.correction import Correction, kinds_in
from cogsent_models.networks.head import Shape, Shapes, binary_entropy, named, spans_of
from cogsent_models.networks.probes import Probes, pooled, pooled_width
from cogsent_models.networks.registry import checked_settings, model_class
from cogsent_models.networks.scaling import Scaler
from cogsent_models.results.tasks import Classes, Score, Task
from cogsent_models.streams.stream import POST, STREAMS


@dataclass(frozen=True)
class NetworkConfig:
    model: str
    """Its name in the registry."""
    settings: dict[str, Any]
    """All of that model's settings, as JSON has them."""
    shapes: dict[str, Shape]
    """Of each stream in a batch. One that no training post had is always missing."""
    centres: int
    """The size of the probes' kernels, if it has probes."""
    tables: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The classes of each table, if it was trained on several."""
    table: str = Shapes.table
    """The one whose head answers."""
    task: Task = Classes()  # noqa: RUF009
    corrects: tuple[str, ...] = ()
    """If a correction was added to a trained network, the classes that this one has."""


class Network(nn.Module):
    """A batch -> its task's outputs for the post, and for each stream that the head judges."""

    def __init__(self, config: NetworkConfig, classes: tuple[str, ...]) -> None:
        super().__init__()
        shapes, settings = config.shapes, checked_settings(config.model, config.settings)
        given = Shapes(shapes, classes, config.tables, config.table)
        self.spans, self.table = spans_of(given.tables), config.table
        self.classes = sum(map(len, given.tables.values()))
        kept, classes = numbers_among(classes, config.corrects), config.corrects or classes
        self.scalers: Any = nn.ModuleDict(
            {name: Scaler(len(STREAMS[name].cue_names()), own) for name, own in shapes.items()}
        )
        self.head = model_class(config.model)(settings, replace(given, classes=classes))
        self.judged = [POST, *shapes] if self.head.judges_sides else [POST]
        widths = {name: pooled_width(name, own) for name, own in shapes.items()}
        self.probes = Probes(widths, config.centres, len(classes)) if self.head.probed else None
        # Without probes it is never fitted, and only gives a post with one stream that one's class.
        self.task, blend = config.task, Blend if config.task == Classes() else IndependentBlend
        self.blend = blend(list(shapes), len(classes)) if self.head.judges_sides else None
        self.correction = Correction(widths, len(classes), kept) if kept else None

    @property
    def unknown(self) -> Tensor:
        """(classes,), the outputs for a post of which nothing is known."""
        if isinstance(self.blend, IndependentBlend):
            return self._outputs(self.blend.mixes[POST].bias[None])[0]
        return self._outputs(torch.zeros(1, self.classes))[0]

    def loss(self, scaled: Batch, targets: Scores) -> Tensor:
        """(B,), for training the head."""
        if isinstance(self.blend, IndependentBlend):
            mean = self.blend.mixes[POST].bias
            return binary_entropy({n: own + mean for n, own in self.head(scaled).items()}, targets)
        return self.head.loss(scaled, targets)

    def scale(self, batch: Batch) -> Batch:
        return Batch({name: scaler(batch[name]) for name, scaler in self.scalers.items()})

    def forward(self, batch: Batch) -> Scores:
        logits = self.logits(scaled := self.scale(batch))
        if self.correction:
            kinds = kinds_in(Batch({name: batch[name] for name in scaled}))
            logits = self.correction(logits, self.correction.inputs(logits, scaled, kinds))
        return self.outputs(logits)

    def outputs(self, logits: Scores, table: str | None = None) -> Scores:
        return {name: self._outputs(logits[name], table) for name in self.judged}

    def logits(self, scaled: Batch) -> Scores:
        """Before any correction."""
        logits = named(self.head(scaled))
        if self.blend:
            probed = self.probes(pooled(scaled)) if self.probes else {}
            logits = self.blend(logits, probed, {name: own.present for name, own in scaled.items()})
        return logits

    def _outputs(self, logits: Tensor, table: str | None = None) -> Tensor:
        if isinstance(self.task, Classes):
            return logits[:, self.spans[table or self.table]].softmax(1)
        if isinstance(self.task, Score):
            return self.task.lowest + self.task.span * logits.sigmoid()
        return logits.sigmoid()
