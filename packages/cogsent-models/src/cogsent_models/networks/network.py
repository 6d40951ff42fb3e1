"""All that stands between the encoders and the probabilities."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from cogsent_models.labels import numbers_among
from cogsent_models.layout import NetworkConfig
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.blend import BLENDS, IndependentBlend
from cogsent_models.networks.correction import Correction, kinds_in
from cogsent_models.networks.head import Shapes, binary_entropy, named, spans_of
from cogsent_models.networks.probes import Probes, pooled, pooled_width
from cogsent_models.networks.registry import checked_settings, model_class
from cogsent_models.networks.scaling import Scaler
from cogsent_models.results.tasks import Classes, Score
from cogsent_models.streams.stream import POST, STREAMS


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
        self.task, blend = config.task, BLENDS[config.task.name]
        self.blend = blend(list(shapes), len(classes)) if self.head.judges_sides else None
        self.correction = Correction(widths, len(classes), kept) if kept else None

    @property
    def unknown(self) -> Tensor:
        """(classes,), the outputs for a post of which nothing is known."""
        logits = torch.zeros(self.classes) if self.mean is None else self.mean
        return self._outputs(logits[None])[0]

    @property
    def mean(self) -> Tensor | None:
        """For tags or a score, the logits of the training posts' mean, to which the head adds."""
        return self.blend.mixes[POST].bias if isinstance(self.blend, IndependentBlend) else None

    def loss(self, scaled: Batch, targets: Scores) -> Tensor:
        """(B,), for training the head."""
        if self.mean is None:
            return self.head.loss(scaled, targets)
        return binary_entropy({n: own + self.mean for n, own in self.head(scaled).items()}, targets)

    def scale(self, batch: Batch) -> Batch:
        return Batch({name: scaler(batch[name]) for name, scaler in self.scalers.items()})

    def forward(self, batch: Batch) -> Scores:
        return self.answer(batch, self.scale(batch))

    def answer(self, batch: Batch, scaled: Batch) -> Scores:
        logits = self.logits(scaled)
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
