"""The encoder of a speaker's face: a picture encoder on each frame, beside its optical flow."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from affect_cues import InputError
from torch import Tensor
from torch.nn import functional as F

from cogsent_models.arrays import pad
from cogsent_models.encoders.flow import FLOW_SIDE, flow_of_levels
from cogsent_models.encoders.image import ImageEncoder, in_cells


class FaceEncoder(ImageEncoder):
    def forward(self, pixels: Tensor, mask: Tensor) -> Tensor:
        """(B, T, size, size, 5) uint8, RGB and then flow -> (B, T, width + 2 * 28 * 28)."""
        frames = pixels.flatten(0, 1)
        static = super().forward(frames[:, None, ..., :3], mask)[:, 0]
        flow = in_cells(flow_of_levels(frames[..., 3:].permute(0, 3, 1, 2).float()), FLOW_SIDE)
        return torch.cat([static, flow.flatten(1)], 1).unflatten(0, pixels.shape[:2])

    def encode(self, clips: Sequence[np.ndarray]) -> list[np.ndarray]:
        return self._run([pad([clip]) for clip in clips])


@cache
def _raft() -> Any:
    from torchvision.models.optical_flow import Raft_Large_Weights, raft_large

    try:
        return raft_large(weights=Raft_Large_Weights.DEFAULT, progress=False).eval()
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"RAFT's weights could not be had from torchvision ({error}). Use flow=dis."
        ) from error


@torch.inference_mode()
def raft_flow(faces: np.ndarray) -> np.ndarray:
    """RGB (T, size, size, 3) -> (T - 1, size, size, 2), in pixels."""
    size = faces.shape[1]
    frames = F.interpolate(torch.from_numpy(faces).permute(0, 3, 1, 2) / 127.5 - 1, 224)
    flow = F.interpolate(_raft()(frames[:-1], frames[1:])[-1], size) * size / 224
    return flow.permute(0, 2, 3, 1).numpy()
