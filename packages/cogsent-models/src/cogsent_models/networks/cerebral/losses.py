"""The four terms of CEREBRAL's loss that hold it to the Hourglass (eq. 10)."""

import numpy as np
import torch
from cogsent_layers import Sentics
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.reasoning.places import Places, levels

COMPOUNDS = ("love", "pride", "jealousy")
"""With the 24 levels, these are the inner classes."""
HOURGLASS, POLARITY, COMPOUND, SMOOTHNESS = 0.1, 0.1, 0.05, 0.05
OTHERS = 0.4
"""The weight of a value that a class's place leaves at zero. With 1, a post would reach no level
unless its class were likelier than all others together."""


class Constraints(nn.Module):
    aims: Tensor
    anchors: Tensor
    signs: Tensor
    parts: Tensor

    def __init__(self, places: Places, classes: list[tuple[str, str]]) -> None:
        super().__init__()
        names = list(places.anchors)
        constants = {
            "aims": [np.isin(names, places.aims(*own)) for own in classes],
            "anchors": [*places.anchors.values()],
            "signs": [places.sign(*own) for own in classes],
            "parts": [places.anchors[name] for name in COMPOUNDS],
        }
        for name, values in constants.items():
            self.register_buffer(name, torch.tensor(np.array(values)).float(), persistent=False)

    def forward(self, sentics: Sentics, inner: Tensor, previous: Tensor, targets: Tensor) -> Tensor:
        """(B,), from the (B, 27) inner logits and the (B, 4) values of the turn before, or NaN."""
        values, (of_levels, of_compounds) = sentics.values, inner.split(len(levels()), 1)
        # Distances count in full, not squared, so that a doubtful post is not a milder one.
        pairs = torch.broadcast_tensors(values[:, None], self.anchors)
        gaps = F.smooth_l1_loss(pairs[0], pairs[1], reduction="none", beta=0.5)
        distances = (gaps * torch.where(self.anchors == 0, OTHERS, 1)).sum(2)
        nearest = distances[:, None].where(self.aims > 0, torch.inf).amin(2).nan_to_num(posinf=0)
        tie = _mismatch(of_levels, sentics.levels.flatten(1))
        # A class with several places pulls gently, or a post would stick at the first that it met.
        pulls = torch.where(self.aims.sum(1) > 1, 0.5, 2)
        hourglass = (targets * pulls * nearest).sum(1) + tie

        # The polarity's own mean passes no gradient while all four values are near zero.
        lean = (values * (3 * values.abs()).softmax(1)).sum(1)
        polarity = (targets * F.relu(1 - self.signs * lean[:, None]) * self.signs.abs()).sum(1)

        reached = (4 * (values[:, None] * self.parts.sign() - self.parts.abs() + 0.5)).sigmoid()
        compound = _mismatch(of_compounds, reached.where(self.parts != 0, 1).prod(2))

        change = (values - previous.nan_to_num()).abs() * previous.isfinite()
        return (
            HOURGLASS * hourglass
            + POLARITY * polarity
            + COMPOUND * compound
            + SMOOTHNESS * change.mean(1)
        )


def _mismatch(logits: Tensor, shares: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, shares.detach(), reduction="none").sum(1)
