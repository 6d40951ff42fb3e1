"""One token per group of cues (eq. 7)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import check_positive, check_shape


class CueTokens(nn.Module):
    """Project each group of cues to a token of its own: (B, sum(sizes)) -> (B, len(sizes), dim).

    Args:
        sizes: How many columns each group has, in column order.
        dim: The width of a token.

    >>> CueTokens([7, 20, 5], 64)(torch.randn(2, 32)).shape
    torch.Size([2, 3, 64])
    """

    def __init__(
        self,
        sizes: Sequence[int],
        dim: int,
        *,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        if min(sizes, default=0) < 1:
            raise ValueError(f"sizes must hold one or more positive numbers, got {sizes}")
        check_positive(dim=dim)
        self.sizes = list(sizes)
        self.projections = nn.ModuleList(
            nn.Linear(size, dim, device=device, dtype=dtype) for size in sizes
        )

    def forward(self, cues: Tensor) -> Tensor:
        check_shape("cues", cues, batch=None, width=sum(self.sizes))
        groups = zip(self.projections, cues.split(self.sizes, dim=1), strict=True)
        return torch.stack([project(group) for project, group in groups], dim=1).relu()
