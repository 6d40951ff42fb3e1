"""Logistic regressions beside the network, on the cues and the encoders' pooled features.

The post's is linear. Each stream's reads a radial basis kernel.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from cogsent_models.layout import Shape
from cogsent_models.networks.any_streams import CUE_WEIGHT
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import mean_token
from cogsent_models.streams.stream import POST, STREAMS

CENTRES = 1024
SEQUENCE_CUE_WEIGHT, REGION_WEIGHT = 3.0, 0.7


def pooled(batch: Batch) -> dict[str, Tensor]:
    """A scaled batch -> the (B, features) of each stream."""
    features = {}
    for name, (cues, tokens, mask) in batch.items():
        if STREAMS[name].sequential:
            parts = [mean_token(tokens, mask), SEQUENCE_CUE_WEIGHT * cues]
        else:
            regions = mean_token(tokens[:, 1:], mask[:, 1:])
            parts = [tokens[:, 0], REGION_WEIGHT * regions, CUE_WEIGHT * cues]
        features[name] = torch.cat([*parts, (~mask[:, :1]).float()], dim=1)
    return features


def pooled_width(name: str, shape: Shape) -> int:
    return shape.width * (2 if shape.length else 1) + len(STREAMS[name].cue_names()) + 1


class KernelProbe(nn.Module):
    """(B, features) -> (B, classes) logits, from how near a post lies to each of many centres."""

    centres: Tensor
    gamma: Tensor

    def __init__(self, features: int, centres: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(centres, features, dtype=torch.float16))
        self.register_buffer("gamma", torch.zeros(()))
        self.linear = nn.Linear(centres, classes)

    def nearness(self, features: Tensor) -> Tensor:
        """(B, centres), from 0 to 1."""
        return (-self.gamma * torch.cdist(features, self.centres.float()).square()).exp()

    def forward(self, features: Tensor) -> Tensor:
        return self.linear(self.nearness(features))


class Probes(nn.Module):
    """Pooled features -> logits for the post and for each stream."""

    def __init__(self, widths: Mapping[str, int], centres: int, classes: int) -> None:
        super().__init__()
        self.post = nn.Linear(sum(widths.values()), classes)
        self.streams: Any = nn.ModuleDict(
            {name: KernelProbe(width, centres, classes) for name, width in widths.items()}
        )
        for weight in self.requires_grad_(False).parameters():
            weight.zero_()

    def forward(self, features: Mapping[str, Tensor]) -> Scores:
        own = {name: probe(features[name]) for name, probe in self.streams.items()}
        return {POST: self.post(torch.cat([*features.values()], dim=1)), **own}
