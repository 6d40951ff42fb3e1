"""CEREBRAL's two ends of a solver: features become facts, and its answer set features again."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import Factory, check_positive, check_shape


class Facts(NamedTuple):
    """What `Predicates` gives."""

    logits: Tensor
    """(B, count). A loss on these trains the layer, as no gradient passes `holds`."""
    holds: Tensor
    """(B, count), True for the predicates that go to the solver."""


class Predicates(nn.Module):
    """Turn features into the facts of which they are sure (eq. 7): (B, dim) -> `Facts`.

    Args:
        dim: The width of the features.
        count: The number of predicates.
        threshold: The probability above which one holds.
    """

    def __init__(
        self,
        dim: int,
        count: int,
        *,
        threshold: float = 0.7,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_positive(dim=dim, count=count)
        if not 0 < threshold < 1:
            raise ValueError(f"threshold must lie between 0 and 1, got {threshold}")
        self.threshold, self.linear = threshold, nn.Linear(dim, count, device=device, dtype=dtype)

    def forward(self, features: Tensor) -> Facts:
        check_shape("features", features, batch=None, width=self.linear.in_features)
        logits = self.linear(features)
        return Facts(logits, logits.sigmoid() > self.threshold)


class SymbolicBridge(nn.Module):
    """Join features with an answer set (eq. 9): (B, dim) and (B, atoms) -> (B, dim).

    The answer set has True for each atom that the solver derived. The result is added to the
    features, so a rule can refine them but need not carry them.

    Args:
        dim: The width of the features.
        atoms: The number of atoms that an answer set may hold.
    """

    def __init__(
        self,
        dim: int,
        atoms: int,
        *,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_positive(dim=dim, atoms=atoms)
        factory = Factory(device=device, dtype=dtype)
        self.embedding = nn.Linear(atoms, dim, bias=False, **factory)
        self.fusion = nn.Sequential(
            nn.Linear(2 * dim, dim, **factory), nn.ReLU(), nn.Linear(dim, dim, **factory)
        )

    def forward(self, features: Tensor, answer: Tensor) -> Tensor:
        check_shape("features", features, batch=None, width=self.embedding.out_features)
        check_shape("answer", answer, batch=features.shape[0], atoms=self.embedding.in_features)
        symbols = self.embedding(answer.to(features.dtype))
        return features + self.fusion(torch.cat([features, symbols.to(features.dtype)], 1))
