"""DS-TAFNet's motion-guided enhancement."""

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import check_positive, check_shape


class MotionGuidance(nn.Module):
    """Let motion raise each channel of a frame's appearance: ``static * (1 + sigmoid(W motion))``.

    (B, T, dim) and (B, T, motion_dim) -> (B, T, dim). Each frame is computed on its own.

    Args:
        dim: The width of the appearance features.
        motion_dim: The width of the motion features.

    >>> MotionGuidance(1408, 256)(torch.randn(2, 14, 1408), torch.randn(2, 14, 256)).shape
    torch.Size([2, 14, 1408])
    """

    def __init__(
        self,
        dim: int,
        motion_dim: int,
        *,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_positive(dim=dim, motion_dim=motion_dim)
        self.gate = nn.Linear(motion_dim, dim, device=device, dtype=dtype)

    def forward(self, static: Tensor, motion: Tensor) -> Tensor:
        check_shape("static", static, batch=None, length=None, width=self.gate.out_features)
        batch, length, _ = static.shape
        check_shape("motion", motion, batch=batch, length=length, width=self.gate.in_features)
        return static * (1 + self.gate(motion).sigmoid())
