"""Attention as two plain products, which on a CPU take half the time of torch's fused kernel."""

from typing import Any

import torch
from torch import Tensor, nn


def use_plain_attention(model: Any, dtype: torch.dtype) -> None:
    """Switch a transformers model to it, with products of this type."""
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.masking_utils import eager_mask

    def attend(
        _: nn.Module,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        mask: Tensor | None,
        scaling: float,
        **__: Any,
    ) -> tuple[Tensor, None]:
        q, k, v = (part.to(dtype).contiguous() for part in (q * scaling, k, v))
        scores = q @ k.mT
        if mask is not None:
            scores += mask
        return (scores.softmax(-1) @ v).transpose(1, 2).contiguous(), None

    name = f"cogsent_{dtype.itemsize}"
    AttentionInterface.register(name, attend)
    AttentionMaskInterface.register(name, eager_mask)
    model.set_attn_implementation(name)
