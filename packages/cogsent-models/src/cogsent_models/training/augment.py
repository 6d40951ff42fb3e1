"""Keep a network from learning a few thousand posts' frozen features by heart."""

import torch
from torch import Tensor

from cogsent_models.networks.batches import Batch, Modality, Scores

TOKEN_NOISE, CUE_NOISE = 1.0, 0.5
"""In standard deviations."""


def augment(batch: Batch, targets: Scores) -> tuple[Batch, Scores]:
    """Mix each post of a scaled batch with another, its targets too, and add noise.

    All tokens of a stream get the same noise, as pooling would average separate draws away.
    """
    present = batch.present
    partner = torch.randperm(len(present), device=present.device)
    share = torch.rand(len(present), device=present.device) * (present == present[partner]).all(1)

    def mix(values: Tensor) -> Tensor:
        return values.lerp(values[partner], share.view(-1, *[1] * (values.ndim - 1)))

    def vary(side: Modality) -> Modality:
        cues = mix(side.cues) + CUE_NOISE * torch.randn_like(side.cues)
        tokens = mix(side.tokens) + TOKEN_NOISE * torch.randn_like(side.tokens[:, :1])
        return Modality(cues, tokens * side.mask[..., None], side.mask)

    varied = Batch({name: vary(own) for name, own in batch.items()})
    return varied, {name: mix(own) for name, own in targets.items()}
