"""Standardise cues and frozen features with the training posts' means and deviations."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from cogsent_models.layout import Shape
from cogsent_models.networks.batches import Modality

CUE_LIMIT = 4.0
"""Counts have long tails. A thousand exclamation marks count as this many deviations."""


class Scaler(nn.Module):
    """Scales one stream. It does nothing until it is fitted, and keeps what is missing zero."""

    cue_moments: Tensor
    token_moments: Tensor

    def __init__(self, cues: int, tokens: Shape) -> None:
        super().__init__()
        token_shape = (tokens.length, tokens.width) if tokens.length else (tokens.width,)
        for name, shape in (("cue_moments", (cues,)), ("token_moments", token_shape)):
            self.register_buffer(name, torch.stack([torch.zeros(shape), torch.ones(shape)]))

    def forward(self, side: Modality) -> Modality:
        cues = (side.cues - self.cue_moments[0]) * self.cue_moments[1]
        cues = cues.nan_to_num().clamp(-CUE_LIMIT, CUE_LIMIT) * side.present[:, None]
        tokens = (side.tokens.float() - self.token_moments[0]) * self.token_moments[1]
        return Modality(cues, tokens * side.mask[..., None], side.mask.expand(tokens.shape[:2]))

    def fit(self, batches: Iterable[Modality], *, tokens: bool) -> None:
        """Fit the cues, and the tokens too if their encoder is frozen."""
        cue_sums, token_sums = _Sums(), _Sums()
        for side in batches:
            present = side.present
            cue_sums.add(side.cues[present])
            if tokens and present.any():
                by_position = self.token_moments.ndim == 3
                token_sums.add(side.tokens[present if by_position else side.mask])
        for moments, sums in ((self.cue_moments, cue_sums), (self.token_moments, token_sums)):
            if sums.count.any():
                moments.copy_(sums.mean_and_scale())

    def follow(self, others: Iterable["Scaler"]) -> None:
        """For earlier turns, whose tokens are the cues and the summaries of these streams."""
        pairs = ((own.cue_moments, own.token_moments) for own in others)
        moments = (part if part.ndim == 2 else part[:, 0] for pair in pairs for part in pair)
        self.token_moments.copy_(torch.cat([*moments], 1))


class _Sums:
    def __init__(self) -> None:
        self.count = self.values = self.squares = torch.zeros((), dtype=torch.float64)

    def add(self, rows: Tensor) -> None:
        self.count = self.count + rows.isfinite().sum(0)
        rows = rows.double().nan_to_num()
        self.values = self.values + rows.sum(0)
        self.squares = self.squares + rows.square_().sum(0)

    def mean_and_scale(self) -> Tensor:
        """A value that never varied gets the scale 0, as nothing was learned about it."""
        count = self.count.clamp(min=1)
        mean = self.values / count
        deviation = (self.squares / count - mean.square()).clamp(min=0).sqrt()
        return torch.stack([mean, torch.where(deviation > 1e-6 * mean.abs(), 1 / deviation, 0)])
