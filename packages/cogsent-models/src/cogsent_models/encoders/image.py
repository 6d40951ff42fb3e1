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
    def __init__(self, config: ImageConfig) -> None:
        identity = config.checkpoint.digest, config.mean, config.std, config.grid
        super().__init__(config.checkpoint.load("vision_config"), identity)
        self.config = config

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The number and the width of the tokens."""
        return self.encode([self.resize(np.zeros((1, 1, 3), np.uint8))])[0].shape

    def nothing(self) -> np.ndarray:
        """What stands for a missing picture: no tokens, or while training no pixels."""
        if self.version:
            return np.zeros((0, self.shape[1]), np.float16)
        return np.zeros((0, self.config.size, self.config.size, 3), np.uint8)

    def resize(self, pixels: np.ndarray) -> np.ndarray:
        """RGB (H, W, 3) -> (1, size, size, 3), a sequence of one."""
        size = self.config.size
        resized = Image.fromarray(pixels).resize((size, size), Image.Resampling.BICUBIC)
        return np.array(resized)[None]

    def forward(self, pixels: Tensor) -> Tensor:
        """(B, size, size, 3) uint8 -> (B, 1 + regions, width). The first token is the summary."""
        mean, std = torch.tensor([self.config.mean, self.config.std], device=pixels.device)
        with self.autocast():
            output = self.model(pixel_values=((pixels / 255 - mean) / std).permute(0, 3, 1, 2))
        hidden = output.last_hidden_state.float()
        pooled = output.get("pooler_output")
        if hidden.ndim == 3:  # class and register tokens, if any, come before the patches
            side = math.isqrt(hidden.shape[1])
            patches = hidden[:, -(side**2) :].transpose(1, 2).unflatten(2, (side, side))
        else:
            channels_last = hidden.shape[1] == hidden.shape[2] != hidden.shape[3]
            patches = hidden.permute(0, 3, 1, 2) if channels_last else hidden
        if pooled is not None and pooled[0].numel() == patches.shape[1]:
            summary = pooled.float().flatten(1)
        else:
            summary = hidden[:, 0] if hidden.ndim == 3 else patches.mean((2, 3))
        if self.config.grid:
            patches = F.adaptive_avg_pool2d(patches, self.config.grid)
        return torch.cat([summary[:, None], patches.flatten(2).transpose(1, 2)], dim=1)

    @torch.inference_mode()
    def encode(self, pictures: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Resized pictures -> (1 + regions, width) each, in float16."""
        # On a CPU, one at a time is as fast, and no batch can change how a picture is rounded.
        size = 1 if self.device.type == "cpu" else 32
        batches = torch.from_numpy(np.concatenate(pictures)).split(size)
        return [t for batch in batches for t in self(batch.to(self.device)).half().cpu().numpy()]
