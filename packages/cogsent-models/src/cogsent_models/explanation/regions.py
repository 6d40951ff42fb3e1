"""Weigh the cells of a grid over the picture, and check the heaviest by blanking them."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
import torch
from affect_cues import Face
from torch import Tensor
from torch.nn import functional as F

from cogsent_models.encoders.image import ImageEncoder
from cogsent_models.explanation.findings import Box, Region
from cogsent_models.streams.image import ImageStream

GRID, CHOSEN = 7, 7
FACE_WEIGHT = 6.0
"""Faces also act through their cues, which the encoder's patches do not show."""
_ROWS, _COLUMNS = ("top", "middle", "bottom"), ("left", "centre", "right")


def weigh_regions(
    stream: ImageStream, pixels: np.ndarray, slope: Tensor, faces: Sequence[Face], share: float
) -> list[Region]:
    """The cells row by row, or none if the model does not read the encoder.

    Args:
        slope: The gradient of the predicted class's probability in the picture's tokens.
        share: From -1 to 1, the face cues' share of the effect that they and the encoder have.
    """
    if not slope.any():
        return []
    encoder = stream.encoders["image"]
    with torch.no_grad():
        hidden = encoder.patches(torch.from_numpy(stream.resize(pixels)).to(encoder.device))
    weights = _by_patches(encoder, hidden, slope.to(encoder.device))
    weights = weights + FACE_WEIGHT * share * _by_faces(faces)
    weights = _to_one(weights).flatten()
    chosen = weights.topk(CHOSEN).indices.tolist()
    return [
        Region(
            (column / GRID, row / GRID, (column + 1) / GRID, (row + 1) / GRID),
            f"{_third(_ROWS, row)} {_third(_COLUMNS, column)}".replace("middle centre", "centre"),
            round(weight, 4),
            number in chosen and weight > 0,
        )
        for number, ((row, column), weight) in enumerate(
            zip(product(range(GRID), repeat=2), weights.tolist(), strict=True)
        )
    ]


def blanked(pixels: np.ndarray, boxes: Iterable[Box]) -> np.ndarray:
    """A copy with the boxes filled with the picture's mean colour."""
    copy, colour = pixels.copy(), pixels[::4, ::4].mean((0, 1))
    for box in boxes:
        left, top, right, bottom = np.multiply(box, pixels.shape[1::-1] * 2).round().astype(int)
        copy[top:bottom, left:right] = colour
    return copy


@torch.inference_mode(False)
@torch.enable_grad()
def _by_patches(encoder: ImageEncoder, hidden: Tensor, slope: Tensor) -> Tensor:
    """(GRID, GRID), from -1 to 1: how far each cell's patches lie along the gradient.

    Two maps count alike. In one each patch has its own gradient. In the other all share the
    whole gradient, as in Grad-CAM, which also serves encoders that pool by a class token.
    """
    hidden = hidden.float().clone().requires_grad_()
    (gradient,) = torch.autograd.grad(encoder.pool(hidden), hidden, slope)
    patches, own = encoder.patch_grid(hidden.detach()), encoder.patch_grid(gradient)
    whole = gradient.sum(1)[..., None, None] if gradient.ndim == 3 else own.sum((2, 3), True)
    patches = patches - patches.mean((2, 3), True)
    maps = torch.cat([(patches * along).sum(1) for along in (own, whole)])
    maps = F.normalize(maps.flatten(1), eps=1e-30).view_as(maps).sum(0)
    return _to_one(F.adaptive_avg_pool2d(maps[None].cpu(), GRID)[0])


def _by_faces(faces: Sequence[Face]) -> Tensor:
    """(GRID, GRID), from 0 to 1: how much of each cell the faces cover."""
    edges, covered = torch.linspace(0, 1, GRID + 1), torch.zeros(GRID, GRID)
    for left, top, right, bottom in (face.box for face in faces):
        covered += edges.clamp(top, bottom).diff().outer(edges.clamp(left, right).diff())
    return _to_one(covered)


def _to_one(weights: Tensor) -> Tensor:
    return weights / weights.abs().max().clamp(min=1e-30)


def _third(names: tuple[str, ...], cell: int) -> str:
    return names[int(3 * (cell + 0.5) / GRID)]
