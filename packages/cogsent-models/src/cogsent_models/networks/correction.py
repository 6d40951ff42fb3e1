"""What a user's labels add to a trained network, which itself stays as it is."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import cross_entropy
from cogsent_models.networks.optimum import minimise
from cogsent_models.networks.probes import pooled
from cogsent_models.streams.stream import POST

OF_A_FEATURE, OF_A_LOGIT = 0.05, 0.3
"""The size that a weight is expected to have. The same suits 200 labels and thousands."""
FEWEST_SEEN = 10


def kinds_in(batch: Batch) -> Tensor:
    """(B, 2 × streams) for an unscaled batch: whether a post has each stream with its cues, and
    whether it has it without most of them, as for a text that is not English."""
    lacking = torch.stack([own.cues.isnan().float().mean(1) > 0.5 for own in batch.values()], 1)
    return torch.cat([batch.present & ~lacking, batch.present & lacking], 1)


class Correction(nn.Module):
    """A linear term for each stream, which is added to its own logits and to the post's.

    It reads the stream's pooled features and its logits. A post that has anything of a kind that
    training has not seen, such as a picture or another language, is left as it is.

    Args:
        classes: How many the network has.
        kept: The numbers of those that the user's labels have.
    """

    seen: Tensor

    def __init__(self, widths: Mapping[str, int], classes: int, kept: list[int]) -> None:
        super().__init__()
        self.kept = kept
        self.weights: Any = nn.ParameterDict(
            {name: torch.zeros(width + classes + 1, classes) for name, width in widths.items()}
        )
        self.requires_grad_(False)
        self.register_buffer("seen", torch.zeros(2 * len(widths), dtype=torch.bool))

    def see(self, kinds: Tensor) -> None:
        """Those of the training posts. A stray few do not count."""
        self.seen |= kinds.sum(0) >= min(FEWEST_SEEN, len(kinds) / 5)

    def inputs(self, logits: Scores, scaled: Batch, kinds: Tensor) -> dict[str, Tensor]:
        rows, is_familiar = {}, (self.seen | ~kinds).all(1)
        for name, features in pooled(scaled).items():
            leaning = logits[name] - logits[name].mean(1, keepdim=True)
            parts = OF_A_FEATURE * features, OF_A_LOGIT * leaning, torch.ones_like(leaning[:, :1])
            rows[name] = torch.cat(parts, 1) * (scaled[name].present & is_familiar)[:, None]
        return rows

    def forward(self, logits: Scores, inputs: Mapping[str, Tensor]) -> Scores:
        changes: Any = {name: own @ self.weights[name] for name, own in inputs.items()}
        changes[POST] = sum(changes.values())
        return {name: (logits[name] + own)[:, self.kept] for name, own in changes.items()}

    def fit(self, logits: Scores, inputs: Mapping[str, Tensor], targets: Scores) -> None:
        """A logistic regression, whose penalty holds the weights near their present values."""
        before = {name: own.clone() for name, own in self.weights.items()}

        def loss() -> Tensor:
            distance = sum((own - before[n]).square().sum() for n, own in self.weights.items())
            return cross_entropy(self(logits, inputs), targets).sum() + distance / 2

        minimise(self.parameters(), loss, 100)
