"""Multi-head attention that is fused unless its weights are asked for."""

import torch.nn.functional as F
from torch import Tensor, nn

from cogsent_layers._arguments import Factory
from cogsent_layers._masking import masked_softmax


class Attention(nn.Module):
    """Queries (B, Q, D) read tokens (B, L, D), giving (B, Q, D) and weights (B, H, Q, L) or None.

    `nn.MultiheadAttention` is not used, as it gives NaN for a wholly padded row when weights are
    asked for. The weights get no dropout, which the fused CPU kernel does not support.
    """

    def __init__(self, dim: int, heads: int, factory: Factory) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(dim, dim, **factory)
        self.key = nn.Linear(dim, dim, bias=False, **factory)  # softmax would cancel a bias
        self.value = nn.Linear(dim, dim, **factory)
        self.output = nn.Linear(dim, dim, **factory)

    def forward(
        self, queries: Tensor, tokens: Tensor, mask: Tensor | None, need_weights: bool = False
    ) -> tuple[Tensor, Tensor | None]:
        query, key, value = (
            projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for projected in (self.query(queries), self.key(tokens), self.value(tokens))
        )
        if mask is not None:
            mask = mask[:, None, None, :]
        if need_weights:
            weights = masked_softmax((query * query.shape[-1] ** -0.5) @ key.mT, mask)
            read = weights @ value
        else:
            weights = None
            if mask is not None:
                # Kernels differ on a row with no key. Let it read its padding: callers drop it.
                mask = mask | ~mask.any(-1, keepdim=True)
            read = F.scaled_dot_product_attention(query, key, value, attn_mask=mask)
        return self.output(read.transpose(1, 2).flatten(2)), weights
