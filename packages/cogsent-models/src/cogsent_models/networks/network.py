"""All that stands between the encoders and the probabilities."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from cogsent_models.batches import Batch
from cogsent_models.features import IMAGE_COLUMNS, TEXT_COLUMNS
from cogsent_models.networks.blend import Blend
from cogsent_models.networks.cogsent import CogSent
from cogsent_models.networks.head import Shapes
from cogsent_models.networks.probes import Probes, pooled, pooled_widths
from cogsent_models.networks.registry import checked_settings, model_class
from cogsent_models.networks.scaling import Scaler


@dataclass(frozen=True)
class NetworkConfig:
    model: str
    """Its name in the registry."""
    settings: dict[str, Any]
    """All of that model's settings, as JSON has them."""
    text_width: int
    image_shape: tuple[int, int]
    """The number and the width of a picture's tokens."""
    centres: int
    """The size of the probes' kernels, if it has probes."""


class Network(nn.Module):
    """A batch -> (B, 3, classes): probabilities for the post, its text and its picture.

    Those of the sides are NaN if the head does not judge them.
    """

    def __init__(self, config: NetworkConfig, classes: tuple[str, ...]) -> None:
        super().__init__()
        shapes = Shapes(config.text_width, config.image_shape[1], classes)
        settings = checked_settings(config.model, config.settings)
        self.classes = len(classes)
        self.text_scaler = Scaler(len(TEXT_COLUMNS), (config.text_width,))
        self.image_scaler = Scaler(len(IMAGE_COLUMNS), config.image_shape)
        self.head = model_class(config.model)(settings, shapes)
        self.cue_groups = self.head.cue_groups
        self.probes = None
        if isinstance(self.head, CogSent) and settings.probes:
            self.probes = Probes(*pooled_widths(shapes), config.centres, len(classes))
        # Without probes it is never fitted, and only gives a post with one side that side's class.
        self.blend = Blend(len(classes)) if self.head.judges_sides else None

    def scale(self, batch: Batch) -> Batch:
        return Batch(self.text_scaler(batch.text), self.image_scaler(batch.image))

    def forward(self, batch: Batch) -> Tensor:
        return self.answer(self.scale(batch))

    def answer(self, scaled: Batch) -> Tensor:
        logits = self.head(scaled)
        if self.blend is None:
            post = logits.softmax(1)[:, None]
            return torch.cat([post, torch.full_like(post, torch.nan).expand(-1, 2, -1)], 1)
        probed = self.probes(*pooled(scaled)) if self.probes else torch.zeros_like(logits)
        return self.blend(logits, probed, scaled.present).exp()
