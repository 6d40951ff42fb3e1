"""A gate that damps the noise in a text's tokens, judged at three grains."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cogsent_layers._arguments import Factory, as_mask, check_heads, check_positive, check_tokens
from cogsent_layers._attention import Attention
from cogsent_layers._masking import masked_mean, zero_padding


class TextPurification(nn.Module):
    """A causal convolution, gated by self-attention, a convolution and the mean of the text.

    The gate is the sigmoid of the normalised sum of those three.

    Args:
        dim: The width of the tokens.
        heads: The number of attention heads, which must divide `dim`.
        kernel: How many tokens each convolution reads.

    >>> TextPurification(64, 4)(torch.randn(2, 9, 64)).shape
    torch.Size([2, 9, 64])
    """

    def __init__(
        self,
        dim: int,
        heads: int,
        *,
        kernel: int = 3,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_heads(dim, heads)
        check_positive(kernel=kernel)
        factory = Factory(device=device, dtype=dtype)
        self.dim, self.kernel = dim, kernel
        self.causal = nn.Conv1d(dim, dim, kernel, **factory)
        self.local = nn.Conv1d(dim, dim, kernel, padding="same", **factory)
        self.attention = Attention(dim, heads, factory)
        self.norm = nn.LayerNorm(dim, **factory)

    def forward(self, tokens: Tensor, mask: Tensor | None = None) -> Tensor:
        """(B, L, dim) -> (B, L, dim), zero at padding, which may stand at either end."""
        check_tokens("tokens", tokens, None, self.dim)
        if mask is not None:
            mask = as_mask("mask", mask, batch=tokens.shape[0], length=tokens.shape[1])
        earlier = F.pad(zero_padding(tokens, mask).mT, (self.kernel - 1, 0))
        tokens = zero_padding(self.causal(earlier).mT, mask)
        context, _ = self.attention(tokens, tokens, mask)
        grains = context + self.local(tokens.mT).mT + masked_mean(tokens, mask).unsqueeze(1)
        return tokens * self.norm(grains).sigmoid()
