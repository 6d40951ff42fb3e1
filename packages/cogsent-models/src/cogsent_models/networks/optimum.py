"""Fit a few weights to the bottom of a smooth loss."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor


@torch.enable_grad()
def minimise(weights: Iterable[Tensor], loss: Callable[[], Tensor], steps: int) -> None:
    """In place. The weights take no gradient afterwards."""
    free = [own.requires_grad_() for own in weights]
    optimizer = torch.optim.LBFGS(free, max_iter=steps, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value

    optimizer.step(closure)
    for own in free:
        own.requires_grad_(False).grad = None
