"""Contrastive losses. They compare the posts of one pass, and serve in training alone."""

from dataclasses import dataclass

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor
from torch.nn import functional as F

from cogsent_models.networks.head import Settings


@dataclass(frozen=True)
class ContrastSettings(Settings):
    contrast: NonNegativeFloat = 0.1
    """The weight of each contrastive loss, beside a cross-entropy of weight 1."""
    temperature: PositiveFloat = 0.07


def label_contrast(features: Tensor, targets: Tensor, temperature: float) -> Tensor:
    """(N,): the supervised contrastive loss (Khosla et al., 2020), for (N, classes) targets.

    Two rows with soft targets attract by the chance that their classes are equal. A row whose
    targets are zero takes no part.
    """
    others = ~torch.eye(len(targets), dtype=torch.bool, device=targets.device)
    return _contrast(features, features, targets @ targets.T, others & targets.any(1), temperature)


def pair_contrast(first: Tensor, second: Tensor, kept: Tensor, temperature: float) -> Tensor:
    """(N,): how badly each kept row of `first` picks its own row of `second` (InfoNCE)."""
    return _contrast(first, second, kept.float().diag(), kept[None], temperature)


def _contrast(
    anchors: Tensor, candidates: Tensor, affinity: Tensor, allowed: Tensor, temperature: float
) -> Tensor:
    cosines = F.normalize(anchors, dim=1) @ F.normalize(candidates, dim=1).T
    logs = (cosines.float() / temperature).masked_fill(~allowed, -1e9).log_softmax(1)
    affinity = affinity * allowed
    return -(affinity * logs).sum(1) / affinity.sum(1).clamp(min=1e-6)
