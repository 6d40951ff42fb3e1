"""Cross-attention in both directions, with rotary positions."""

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import Factory, check_heads, check_tokens, token_mask
from cogsent_layers._attention import Attention
from cogsent_layers._masking import zero_padding


class RotaryCrossAttention(nn.Module):
    """Two sequences read each other. Queries and keys are turned by their place (Su et al., 2024).

    It adds no residual connection.

    Args:
        dim: The width of the tokens.
        heads: The number of attention heads. `dim` must be an even multiple of it.

    >>> text, image = RotaryCrossAttention(64, 4)(torch.randn(2, 9, 64), torch.randn(2, 5, 64))
    >>> text.shape, image.shape
    (torch.Size([2, 9, 64]), torch.Size([2, 5, 64]))
    """

    def __init__(
        self,
        dim: int,
        heads: int,
        *,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_heads(dim, heads)
        if dim // heads % 2:
            raise ValueError(f"dim ({dim}) must be an even multiple of heads ({heads})")
        self.dim, factory = dim, Factory(device=device, dtype=dtype)
        self.text_reads = Attention(dim, heads, factory)
        self.image_reads = Attention(dim, heads, factory)

    def forward(
        self,
        text: Tensor,
        image: Tensor,
        text_mask: Tensor | None = None,
        image_mask: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """What each token of the text, and of the image, found in the other.

        Args:
            text: (B, L, dim).
            image: (B, P, dim).
            text_mask: (B, L), True or 1 for real tokens. Only those count as places.
            image_mask: (B, P), the same.

        Returns:
            (B, L, dim) and (B, P, dim), zero at padding and where the other side is all padding.
        """
        check_tokens("text", text, None, self.dim)
        check_tokens("image", image, text.shape[0], self.dim)
        words = token_mask("text_mask", text_mask, text)
        patches = token_mask("image_mask", image_mask, image)
        text, image = zero_padding(text, words), zero_padding(image, patches)
        return (
            _read(self.text_reads, text, words, image, patches),
            _read(self.image_reads, image, patches, text, words),
        )


def _read(attention: Attention, own: Tensor, mask: Tensor, other: Tensor, kept: Tensor) -> Tensor:
    found, _ = attention(own, other, kept, places=(mask.cumsum(1), kept.cumsum(1)))
    return zero_padding(found, mask & kept.any(1, keepdim=True))
