"""S-MA (The Visual Computer, 2025): attention with a short-term memory, and self-distillation."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.networks.baselines.fusion import (
    BERT,
    Block,
    Fusion,
    Tokens,
    classifier,
    joined,
    transformer,
)
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import Settings, Shapes, cross_entropy
from cogsent_models.networks.registry import register_model
from cogsent_models.streams.stream import POST


@dataclass(frozen=True)
class SMASettings(Settings):
    memory: PositiveInt = 16
    """How many of the latest training pictures' summary tokens it keeps."""
    distillation: NonNegativeFloat = 1.0
    """The weight of the loss by which the post's classifier teaches those of the sides."""


@register_model("s-ma")
class SMA(Fusion):
    settings_class = SMASettings
    judges_sides = True
    encoders: ClassVar[dict[str, str]] = {"text": BERT, "image": "microsoft/resnet-152"}
    memory: Tensor

    def __init__(self, settings: SMASettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        dim = settings.dim
        self.register_buffer("memory", torch.zeros(settings.memory, dim))
        self.image_layers = transformer(2, settings)
        self.within_text, self.within_image = Block(settings), Block(settings)
        self.text_reads, self.image_reads = Block(settings), Block(settings)
        self.gate = nn.Linear(dim, 1)
        self.classifiers = nn.ModuleList(classifier(dim, settings, shapes) for _ in range(3))

    def forward(self, batch: Batch) -> Scores:
        text, image = self.project(batch)
        image = self.image_layers(image)
        past = self.memory.repeat(len(image.values), 1, 1)
        recalled = joined(image, Tokens(past, image.mask[:, :1].expand(past.shape[:2])))
        if self.training:  # at inference the memory is frozen, so no post sways another
            latest = image.values[batch.image.present, 0].detach()
            self.memory.copy_(torch.cat([latest, self.memory])[: len(self.memory)])

        own_text = self.within_text(text).mean()
        own_image = self.within_image(image, recalled).mean()
        across = self.text_reads(text, recalled).mean(), self.image_reads(image, text).mean()
        paths = torch.stack([own_text, own_image, *across], dim=1)
        fused = (self.gate(paths).softmax(1) * paths).sum(1)
        parts = zip((POST, *batch), self.classifiers, (fused, own_text, own_image), strict=True)
        return {name: classify(vector) for name, classify, vector in parts}

    def loss(self, batch: Batch, targets: Scores) -> Tensor:
        logits = self(batch)
        loss, teacher = cross_entropy(logits, targets), logits[POST].detach().float().softmax(1)
        for name, own in batch.items():
            gap = F.kl_div(logits[name].float().log_softmax(1), teacher, reduction="none").sum(1)
            loss = loss + self.settings.distillation * gap * own.present
        return loss
