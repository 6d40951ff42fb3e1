"""All that stands between the encoders and the probabilities."""

from dataclasses import dataclass
from typing import Any

from torch import nn

from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.blend import Blend
from cogsent_models.networks.head import Shape, Shapes, named
from cogsent_models.networks.probes import Probes, pooled, pooled_width
from cogsent_models.networks.registry import checked_settings, model_class
from cogsent_models.networks.scaling import Scaler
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


class Network(nn.Module):
    """A batch -> probabilities for the post, and for each stream if the head judges them."""

    def __init__(self, config: NetworkConfig, classes: tuple[str, ...]) -> None:
        super().__init__()
        shapes, settings = config.shapes, checked_settings(config.model, config.settings)
        self.classes = len(classes)
        self.scalers: Any = nn.ModuleDict(
            {name: Scaler(len(STREAMS[name].cue_names()), own) for name, own in shapes.items()}
        )
        self.head = model_class(config.model)(settings, Shapes(shapes, classes))
        self.judged = [POST, *shapes] if self.head.judges_sides else [POST]
        widths = {name: pooled_width(name, own) for name, own in shapes.items()}
        self.probes = Probes(widths, config.centres, len(classes)) if self.head.probed else None
        # Without probes it is never fitted, and only gives a post with one stream that one's class.
        self.blend = Blend(list(shapes), len(classes)) if self.head.judges_sides else None

    def scale(self, batch: Batch) -> Batch:
        return Batch({name: scaler(batch[name]) for name, scaler in self.scalers.items()})

    def forward(self, batch: Batch) -> Scores:
        return self.answer(self.scale(batch))

    def answer(self, scaled: Batch) -> Scores:
        logits = named(self.head(scaled))
        if self.blend:
            probed = self.probes(pooled(scaled)) if self.probes else {}
            logits = self.blend(logits, probed, {name: own.present for name, own in scaled.items()})
        return {name: logits[name].softmax(1) for name in self.judged}
