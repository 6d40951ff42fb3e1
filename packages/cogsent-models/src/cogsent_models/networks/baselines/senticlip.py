"""SentiCLIP: sides aligned as in CLIP, cross-attention and a joint Transformer."""

from typing import ClassVar

import torch
from torch import Tensor

from cogsent_models.networks.baselines.contrast import ContrastSettings, pair_contrast
from cogsent_models.networks.baselines.fusion import Block, Fusion, Tokens, classifier, joined
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import Shapes, cross_entropy
from cogsent_models.networks.registry import register_model


@register_model("senticlip")
class SentiCLIP(Fusion):
    settings_class = ContrastSettings
    encoders: ClassVar[dict[str, str]] = {"image": "google/siglip-base-patch16-224"}

    def __init__(self, settings: ContrastSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        self.text_reads, self.image_reads, self.joint = (Block(settings) for _ in range(3))
        self.classifier = classifier(3 * settings.dim, settings, shapes)

    def forward(self, batch: Batch) -> Tensor:
        return self._classify(*self.project(batch))

    def loss(self, batch: Batch, targets: Scores) -> Tensor:
        text, image = self.project(batch)
        means, paired = (text.mean(), image.mean()), batch.present.all(1)
        contrast = sum(
            pair_contrast(first, second, paired, self.settings.temperature)
            for first, second in (means, means[::-1])
        )
        loss = cross_entropy(self._classify(text, image), targets)
        return loss + self.settings.contrast * contrast / 2

    def _classify(self, text: Tokens, image: Tokens) -> Tensor:
        explicit = self.text_reads(text, image), self.image_reads(image, text)
        implicit = self.joint(joined(text, image))
        return self.classifier(torch.cat([part.mean() for part in (*explicit, implicit)], dim=1))
