"""CLMLF (Li et al., 2022): a joint Transformer, with contrast by label and between two views."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from cogsent_models.networks.baselines.contrast import (
    ContrastSettings,
    label_contrast,
    pair_contrast,
)
from cogsent_models.networks.baselines.fusion import (
    BERT,
    Block,
    Fusion,
    Tokens,
    classifier,
    joined,
    token_softmax,
    transformer,
)
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import Shapes, cross_entropy
from cogsent_models.networks.registry import register_model
from cogsent_models.streams.stream import POST

HIDDEN_SHARE = 0.3
"""Of a post's tokens, in its second view."""


@register_model("clmlf")
class CLMLF(Fusion):
    settings_class = ContrastSettings
    encoders: ClassVar[dict[str, str]] = {"text": BERT, "image": "microsoft/resnet-50"}
    tunes = ("text",)

    def __init__(self, settings: ContrastSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        dim = settings.dim
        self.image_layer = Block(settings)
        self.joint = transformer(3, settings)
        self.score = nn.Sequential(nn.Linear(dim, dim // 2), nn.GELU(), nn.Linear(dim // 2, 1))
        self.classifier = classifier(dim, settings, shapes)

    def forward(self, batch: Batch) -> Tensor:
        return self.classifier(self._fuse(self._tokens(batch)))

    def loss(self, batch: Batch, targets: Scores) -> Tensor:
        tokens, temperature = self._tokens(batch), self.settings.temperature
        fused = self._fuse(tokens)
        with torch.no_grad():
            shown = tokens.mask & (torch.rand_like(tokens.values[..., 0]) >= HIDDEN_SHARE)
            view = self._fuse(Tokens(tokens.values, shown))
        contrast = label_contrast(fused, targets[POST], temperature)
        contrast = contrast + pair_contrast(fused, view, shown.any(1), temperature)
        return cross_entropy(self.classifier(fused), targets) + self.settings.contrast * contrast

    def _tokens(self, batch: Batch) -> Tokens:
        text, image = self.project(batch)
        return joined(text, self.image_layer(image))

    def _fuse(self, tokens: Tokens) -> Tensor:
        values, mask = self.joint(tokens)
        return torch.einsum("bl,bld->bd", token_softmax(self.score(values)[..., 0], mask), values)
