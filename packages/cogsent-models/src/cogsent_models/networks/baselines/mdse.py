"""MDSE (ICASSP, 2024): a shared feature, a private one for each side, and label contrast."""

import torch
from torch import Tensor
from torch.nn import functional as F

from cogsent_models.networks.baselines.contrast import ContrastSettings, label_contrast
from cogsent_models.networks.baselines.fusion import (
    Block,
    Fusion,
    Tokens,
    classifier,
    token_softmax,
)
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import Shapes, cross_entropy, mean_token
from cogsent_models.networks.registry import register_model
from cogsent_models.streams.stream import POST


@register_model("mdse")
class MDSE(Fusion):
    settings_class = ContrastSettings
    tunes = ("text",)

    def __init__(self, settings: ContrastSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.text_reads, self.image_reads = Block(settings), Block(settings)
        self.classifier = classifier(3 * settings.dim, settings, shapes)

    def forward(self, batch: Batch) -> Tensor:
        return self.classifier(self._features(batch).flatten(1))

    def loss(self, batch: Batch, targets: Scores) -> Tensor:
        """Shared and private features lie in one pool, so a class attracts across modalities."""
        features = self._features(batch)
        there = F.pad(batch.present, (1, 0), value=True)
        labels = targets[POST][:, None] * there[..., None]
        contrast = label_contrast(
            features.flatten(0, 1), labels.flatten(0, 1), self.settings.temperature
        )
        loss = cross_entropy(self.classifier(features.flatten(1)), targets)
        return loss + self.settings.contrast * contrast.view(-1, 3).mean(1)

    def _features(self, batch: Batch) -> Tensor:
        """(B, 3, dim): the shared feature, the text's private one and the picture's."""
        text, image = self.project(batch)
        shared = (self.text_reads(text, image).mean() + self.image_reads(image, text).mean()) / 2
        return torch.stack([shared, _private(text, shared), _private(image, shared)], dim=1)


def _private(side: Tokens, shared: Tensor) -> Tensor:
    scores = torch.einsum("bld,bd->bl", side.values, shared) * shared.shape[1] ** -0.5
    return mean_token(side.values * (1 - token_softmax(scores, side.mask))[..., None], side.mask)
