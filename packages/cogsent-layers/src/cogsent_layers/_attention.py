"""Multi-head attention that is fused unless its weights are asked for."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cogsent_layers._arguments import Factory
from cogsent_layers._masking import masked_softmax


class Attention(nn.Module):
    """Queries (B, Q, D) read tokens (B, L, D), giving (B, Q, D) and weights (B, H, Q, L) or None.

    `nn.MultiheadAttention` is not used, as it gives NaN for a wholly padded row when weights are
    asked for. The weights get no dropout, which the fused CPU kernel does not support.
    With `places`, (B, Q) and (B, L), queries and keys get rotary positions.
    """

    def __init__(self, dim: int, heads: int, factory: Factory) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(dim, dim, **factory)
        self.key = nn.Linear(dim, dim, bias=False, **factory)  # softmax would cancel a bias
        self.value = nn.Linear(dim, dim, **factory)
        self.output = nn.Linear(dim, dim, **factory)

    def forward(
        self,
        queries: Tensor,
        tokens: Tensor,
        mask: Tensor | None,
        need_weights: bool = False,
        places: tuple[Tensor, Tensor] | None = None,
    ) -> tuple[Tensor, Tensor | None]:
        query, key, value = (
            projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for projected in (self.query(queries), self.key(tokens), self.value(tokens))
        )
        if places is not None:
            query, key = _rotate(query, places[0]), _rotate(key, places[1])
        if need_weights:
            keys = None if mask is None else mask[:, None, None, :]
            weights = masked_softmax((query * query.shape[-1] ** -0.5) @ key.mT, keys)
            read = weights @ value
        else:
            weights, read = None, attend(query, key, value, mask)
        return self.output(read.transpose(1, 2).flatten(2)), weights


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """The fused kernel on (B, H, L, d), with a (B, L) mask of the keys."""
    if mask is not None:
        # Kernels differ on a row with no key. Let it read its padding: callers drop it.
        mask = (mask | ~mask.any(-1, keepdim=True))[:, None, None, :]
    return F.scaled_dot_product_attention(query, key, value, attn_mask=mask)


def _rotate(vectors: Tensor, places: Tensor) -> Tensor:
    """Turn (B, H, L, d). Feature k pairs with k + d/2, and turns by place / 10000^(2k/d)."""
    half, exact = vectors.shape[-1] // 2, torch.promote_types(vectors.dtype, torch.float32)
    speeds = 10_000 ** (-torch.arange(half, device=vectors.device, dtype=exact) / half)
    angles = places[:, None, :, None] * speeds
    cos, sin = angles.cos().to(vectors.dtype), angles.sin().to(vectors.dtype)
    first, second = vectors.chunk(2, dim=-1)
    return torch.cat([first * cos - second * sin, first * sin + second * cos], dim=-1)
