"""Keep a network from learning a few thousand posts' frozen features by heart."""

import torch
from torch import Tensor

from cogsent_models.batches import Batch, Modality

TOKEN_NOISE, CUE_NOISE = 1.0, 0.5
"""In standard deviations."""


def augment(batch: Batch, targets: Tensor) -> tuple[Batch, Tensor]:
    """Mix each post of a scaled batch with another, its targets too, and add noise.

    All tokens of a side get the same noise, as pooling would average separate draws away.
    """
    partner = torch.randperm(len(targets), device=targets.device)
    alike = (batch.present == batch.present[partner]).all(1)
    share = torch.rand(len(targets), device=targets.device) * alike

    def mix(values: Tensor) -> Tensor:
        return values.lerp(values[partner], share.view(-1, *[1] * (values.ndim - 1)))

    def vary(side: Modality) -> Modality:
        cues = mix(side.cues) + CUE_NOISE * torch.randn_like(side.cues)
        tokens = mix(side.tokens) + TOKEN_NOISE * torch.randn_like(side.tokens[:, :1])
        return Modality(cues, tokens * side.mask[..., None], side.mask)

    return Batch(vary(batch.text), vary(batch.image)), mix(targets)
