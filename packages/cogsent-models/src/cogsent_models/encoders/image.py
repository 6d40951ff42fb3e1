"""The picture encoder: any transformers or timm model, giving a summary and a grid of tokens."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from cogsent_models.arrays import chunks, pad
from cogsent_models.encoders.base import Encoder
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.tower import Tower


class ImageEncoder(Encoder):
    """Patch tokens are averaged into `grid` × `grid` regions. None keeps them all."""

    tower = Tower("picture", "vision_config", "pixel_values")

    def __init__(
        self,
        checkpoint: Checkpoint,
        size: int,
        mean: Sequence[float],
        std: Sequence[float],
        grid: int | None,
    ) -> None:
        super().__init__(checkpoint, size, mean, std, grid)
        self.size, self.mean, self.std, self.grid = size, mean, std, grid

    def forward(self, pixels: Tensor, mask: Tensor) -> Tensor:
        """(B, 1, size, size, 3) uint8 -> (B, 1 + regions, width). The summary comes first."""
        return self._tokens(*self._output(pixels[:, 0]))

    def patches(self, pixels: Tensor) -> Tensor:
        """(B, size, size, 3) -> the last layer's output, which `pool` turns into the tokens."""
        return self._output(pixels)[0]

    def pool(self, hidden: Tensor) -> Tensor:
        """The tokens, in a way that gradients can pass."""
        with self.autocast():
            pooled = self._pooled(hidden)
        return self._tokens(hidden, pooled)

    def patch_grid(self, hidden: Tensor) -> Tensor:
        """The last layer's output as (B, width, rows, columns)."""
        if hidden.ndim == 3:  # class and register tokens, if any, come before the patches
            side = math.isqrt(hidden.shape[1])
            return hidden[:, -(side**2) :].transpose(1, 2).unflatten(2, (side, side))
        channels_last = hidden.shape[1] == hidden.shape[2] != hidden.shape[3]
        return hidden.permute(0, 3, 1, 2) if channels_last else hidden

    def encode(self, pictures: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Resized pictures -> (1 + regions, width) each, in float16."""
        if self.converted:
            return self.converted.encode(pictures)
        # On a CPU, one at a time is as fast, and no batch can change how a picture is rounded.
        size = 1 if self.device.type == "cpu" else 64
        return self._run([pad(batch) for batch in chunks(pictures, size)])

    def _example(self) -> tuple[Tensor, Sequence[str]]:
        return torch.zeros(2, 1, self.size, self.size, 3, dtype=torch.uint8), ["pictures"]

    def _output(self, pixels: Tensor) -> tuple[Tensor, Tensor | None]:
        mean, std = torch.tensor([self.mean, self.std], device=pixels.device)
        with self.autocast():
            output = self.model(pixel_values=((pixels / 255 - mean) / std).permute(0, 3, 1, 2))
        return output.last_hidden_state.float(), output.get("pooler_output")

    def _pooled(self, hidden: Tensor) -> Tensor | None:
        """The model's `pooler_output`, where that is neither the first token nor the plain mean."""
        model = self.model
        match model.config.model_type:
            case "timm_wrapper":
                return model.timm_model.forward_head(hidden, pre_logits=True)
            case "clip_vision_model":
                return model.post_layernorm(hidden[:, 0])
            case "convnext" | "convnextv2":
                return model.layernorm(hidden.mean((2, 3)))
            case "swin":
                return hidden.mean(1)
        layer = getattr(model, "head", None) or getattr(model, "pooler", None)
        return layer(hidden) if layer and hidden.ndim == 3 else None

    def _tokens(self, hidden: Tensor, pooled: Tensor | None) -> Tensor:
        patches = self.patch_grid(hidden)
        if pooled is not None and pooled[0].numel() == patches.shape[1]:
            summary = pooled.float().flatten(1)
        else:
            summary = hidden[:, 0] if hidden.ndim == 3 else patches.mean((2, 3))
        if self.grid:
            patches = in_cells(patches, self.grid)
        return torch.cat([summary[:, None], patches.flatten(2).transpose(1, 2)], dim=1)


def in_cells(patches: Tensor, grid: int) -> Tensor:
    """`adaptive_avg_pool2d` as two products, since Apple's MPS cannot pool 7 rows into 2."""
    rows, columns = (
        F.adaptive_avg_pool1d(torch.eye(n), grid).to(patches) for n in patches.shape[2:]
    )
    return rows.T @ patches @ columns
