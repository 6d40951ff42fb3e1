"""Linear layers in 8-bit integers, on oneDNN's x86 kernels."""

from functools import cache

import torch
from torch import Tensor, nn

FAMILIES = {"roberta", "siglip", "siglip_vision_model", "vit"}
"""The model types whose features rounding moves by about a tenth of their deviation. BERT's move
by twice that, so it stays in floating point, as do the types that were not measured."""
CHECKPOINTS = {"24a5c215c05396326d9d94811bc22ef6"}
"""The shipped multilingual encoder's digest. It moves by 0.05, and its family's base by 0.25."""


class Int8Linear(nn.Module):
    """A frozen linear layer. Each token is rounded on its own scale, so no batch changes it."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        # Inputs that run large have small weights. Evening the weights out shrinks those inputs,
        # which would otherwise take up a token's whole range.
        columns = torch.linalg.vector_norm(weight, dim=0)
        self.evening = (columns / columns.median().clamp(min=1e-12)).clamp(min=0.05)
        weight = weight / self.evening
        self.steps = _reach(weight) / 127
        if largest_pair() < 2 * 127:
            pairs = _reach(weight[:, :-1:2] + weight[:, 1::2])
            self.steps = self.steps.maximum(pairs / largest_pair())
        weight.div_(self.steps[:, None]).round_()
        self.sums = weight.sum(1) * self.steps
        self.packed = torch.ops.onednn.qlinear_prepack(weight.to(torch.int8), None)
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.zeros(()) if bias is None else bias.clone()

    def forward(self, x: Tensor) -> Tensor:
        x = x * self.evening
        low = x.amin(-1, keepdim=True)
        step = ((x.amax(-1, keepdim=True) - low) / 255).clamp_(min=1e-12)
        levels = x.sub_(low - step / 2).div_(step).short().byte()  # faster than one cast
        y = _product(levels, self.packed, self.steps, self.zeros)
        return torch.addcmul(self.bias, y, step, out=y).addcmul_(low, self.sums)


@cache
def largest_pair() -> int:
    """The most that two neighbouring weights may add up to.

    A CPU without VNNI adds their two products in 16 bits, which would else overflow.
    """
    packed = torch.ops.onednn.qlinear_prepack(torch.full((64, 64), 127, dtype=torch.int8), None)
    levels = torch.full((64, 64), 255, dtype=torch.uint8)
    sums = _product(levels, packed, torch.ones(64), torch.zeros(64, dtype=torch.long))
    return 255 if (sums == 64 * 127 * 255).all() else 127


def _reach(rows: Tensor) -> Tensor:
    return rows.amax(1).maximum(-rows.amin(1)).clamp(min=1e-10)


def _product(levels: Tensor, packed: Tensor, steps: Tensor, zeros: Tensor) -> Tensor:
    return torch.ops.onednn.qlinear_pointwise(
        levels, 1.0, 0, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )
