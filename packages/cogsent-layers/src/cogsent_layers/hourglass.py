"""The Hourglass of Emotions (Susanto, Livingstone, Ng and Cambria, 2020), as CEREBRAL uses it."""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import check_positive, check_shape

STEPS = (3, 2, 1, -1, -2, -3)
ACTIVE = 0.5  # from here on, a value is nearer to a level than to zero


class Sentics(NamedTuple):
    """A place in the Hourglass."""

    values: Tensor
    """(B, 4), from -3 to 3, in the order of `Hourglass.LEVELS`."""
    levels: Tensor
    """(B, 4, 6), from 0 to 1: how near each value lies to each of its levels, from +3 down."""
    polarity: Tensor
    """(B,), from -3 to 3: the mean of the active values, or 0 if none is."""


class Hourglass(nn.Module):
    """Project features onto the four affective dimensions: (B, dim) -> `Sentics`.

    The values run from -3 to 3, and `LEVELS` names the six levels of each. A level's weight is a
    Gaussian of its distance. The polarity is the mean of the values of size 0.5 or more.

    Args:
        dim: The width of the features.
        sigma: The width of the Gaussian around each level.

    >>> Hourglass(64)(torch.randn(2, 64)).levels.shape
    torch.Size([2, 4, 6])
    """

    LEVELS: ClassVar[dict[str, tuple[str, ...]]] = {
        "introspection": ("ecstasy", "joy", "contentment", "melancholy", "sadness", "grief"),
        "temper": ("bliss", "calmness", "serenity", "annoyance", "anger", "rage"),
        "attitude": ("delight", "pleasantness", "acceptance", "dislike", "disgust", "loathing"),
        "sensitivity": ("enthusiasm", "eagerness", "responsiveness", "anxiety", "fear", "terror"),
    }

    def __init__(
        self,
        dim: int,
        *,
        sigma: float = 0.5,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_positive(dim=dim, sigma=sigma)
        self.sigma = sigma
        self.projection = nn.Linear(dim, len(self.LEVELS), device=device, dtype=dtype)

    def forward(self, features: Tensor) -> Sentics:
        check_shape("features", features, batch=None, width=self.projection.in_features)
        return self.describe(3 * self.projection(features).tanh())  # eq. 3

    def describe(self, values: Tensor) -> Sentics:
        """The levels and the polarity of given (B, 4) values."""
        check_shape("values", values, batch=None, dimensions=len(self.LEVELS))
        distances = values[..., None] - values.new_tensor(STEPS)
        levels = (-distances.square() / (2 * self.sigma**2)).exp()  # eq. 4
        active = values.abs() >= ACTIVE
        return Sentics(values, levels, (values * active).sum(1) / active.sum(1).clamp(min=1))
