"""The picture encoder: any transformers or timm model, giving a summary and a grid of tokens."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from cogsent_models.encoders.base import Encoder
from cogsent_models.encoders.checkpoint import Checkpoint


@dataclass(frozen=True)
class ImageConfig:
    checkpoint: Checkpoint
    size: int
    """The whole picture is resized to a square of this side."""
    mean: tuple[float, ...]
    std: tuple[float, ...]
    grid: int | None
    """Patch tokens are averaged into `grid` × `grid` regions. None keeps them all."""

    @classmethod
    def of(cls, checkpoint: Checkpoint, grid: int | None) -> "ImageConfig":
        """With the size and normalisation that the checkpoint was trained on."""
        folder = checkpoint.folder()
        try:
            if timm := json.loads((folder / "config.json").read_bytes()).get("pretrained_cfg"):
                size, mean, std = timm["input_size"][-1], timm["mean"], timm["std"]
            else:
                processor = json.loads((folder / "preprocessor_config.json").read_bytes())
                size = processor.get("crop_size") or processor["size"]
                size = size if isinstance(size, int) else min(filter(None, size.values()))
                mean, std = processor["image_mean"], processor["image_std"]
        except (OSError, ValueError, KeyError) as error:
            raise checkpoint.unusable("picture", "it names no picture size and mean") from error
        return cls(checkpoint, size, tuple(mean), tuple(std), grid)


class ImageEncoder(Encoder):
    tower = "vision_config"

    def __init__(self, config: ImageConfig) -> None:
        identity = config.checkpoint.digest, config.size, config.mean, config.std, config.grid
        super().__init__(config.checkpoint, identity)
        self.config = config

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The number and the width of the tokens."""
        return self.encode([self.resize(np.zeros((1, 1, 3), np.uint8))])[0].shape

    def resize(self, pixels: np.ndarray) -> np.ndarray:
        """RGB (H, W, 3) -> (1, size, size, 3), a sequence of one."""
        size = self.config.size
        resized = Image.fromarray(pixels).resize((size, size), Image.Resampling.BICUBIC)
        return np.array(resized)[None]

    def forward(self, pixels: Tensor) -> Tensor:
        """(B, size, size, 3) uint8 -> (B, 1 + regions, width). The first token is the summary."""
        return self._tokens(*self._output(pixels))

    def patches(self, pixels: Tensor) -> Tensor:
        """The last layer's output, which `pool` turns into what `forward` gives."""
        return self._output(pixels)[0]

    def pool(self, hidden: Tensor) -> Tensor:
        """The tokens, in a way that gradients can pass."""
        layer = getattr(self.model, "head", None) or getattr(self.model, "pooler", None)
        with self.autocast():
            pooled = layer(hidden) if layer and hidden.ndim == 3 else None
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
        # On a CPU, one at a time is as fast, and no batch can change how a picture is rounded.
        size = 1 if self.device.type == "cpu" else 64
        starts = range(0, len(pictures), size)
        return self._run(self, [np.concatenate(pictures[n : n + size]) for n in starts])

    def _output(self, pixels: Tensor) -> tuple[Tensor, Tensor | None]:
        mean, std = torch.tensor([self.config.mean, self.config.std], device=pixels.device)
        with self.autocast():
            output = self.model(pixel_values=((pixels / 255 - mean) / std).permute(0, 3, 1, 2))
        return output.last_hidden_state.float(), output.get("pooler_output")

    def _tokens(self, hidden: Tensor, pooled: Tensor | None) -> Tensor:
        patches = self.patch_grid(hidden)
        if pooled is not None and pooled[0].numel() == patches.shape[1]:
            summary = pooled.float().flatten(1)
        else:
            summary = hidden[:, 0] if hidden.ndim == 3 else patches.mean((2, 3))
        if self.config.grid:
            patches = F.adaptive_avg_pool2d(patches, self.config.grid)
        return torch.cat([summary[:, None], patches.flatten(2).transpose(1, 2)], dim=1)
