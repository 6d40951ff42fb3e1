"""Operations on (B, L, D) tokens with a (B, L) mask that is True for real ones, or None."""

import torch
from torch import Tensor


def zero_padding(tokens: Tensor, mask: Tensor | None) -> Tensor:
    """Select, not multiply: padding may hold NaN."""
    return tokens if mask is None else torch.where(mask.unsqueeze(-1), tokens, 0)


def masked_mean(tokens: Tensor, mask: Tensor | None) -> Tensor:
    """The mean of the real tokens, (B, D); zero for a row that has none."""
    if mask is None:
        return tokens.mean(1)
    # Dividing first keeps a long sum within the range of float16.
    count = mask.sum(1).clamp(min=1)[:, None, None]
    return (zero_padding(tokens, mask) / count).sum(1)


def masked_softmax(scores: Tensor, mask: Tensor | None) -> Tensor:
    """Softmax over the last axis where `mask`, which broadcasts, is True; zero elsewhere."""
    if mask is None:
        return scores.softmax(-1)
    return torch.where(mask, scores, torch.finfo(scores.dtype).min).softmax(-1) * mask
