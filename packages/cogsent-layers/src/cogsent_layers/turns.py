"""CEREBRAL's two ways to use earlier turns. Neither looks ahead, or across the batch."""

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import Factory, check_positive, check_shape, check_tokens, token_mask
from cogsent_layers._masking import masked_softmax, zero_padding


class TemporalGraph(nn.Module):
    """Let each turn read the earlier ones, the more the nearer they are in time and in feeling.

    (B, T, dim) turns, their (B, T, 4) Hourglass values and a (B, T) mask -> (B, T, dim).
    A first turn is returned as it is, and a masked one as zeros.

    Args:
        dim: The width of a turn.
        sigma: The distance between Hourglass values at which an edge starts to fade. It is learned.
    """

    def __init__(
        self,
        dim: int,
        *,
        sigma: float = 2.0,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_positive(dim=dim, sigma=sigma)
        factory = Factory(device=device, dtype=dtype)
        self.log_rates = nn.Parameter(torch.tensor([0.5 / sigma**2, 0.5], **factory).log())
        self.message = nn.Linear(dim, dim, bias=False, **factory)
        self.gate = nn.Linear(2 * dim, dim, **factory)

    def forward(self, turns: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
        check_tokens("turns", turns, None, self.message.in_features)
        check_shape("values", values, batch=turns.shape[0], length=turns.shape[1], dimensions=4)
        mask = token_mask("mask", mask, turns)
        turns, values = zero_padding(turns, mask), zero_padding(values, mask)
        places = mask.cumsum(1)
        steps = places[:, :, None] - places[:, None]
        edges = (steps > 0) & mask[:, :, None] & mask[:, None]
        of_feeling, of_time = self.log_rates.exp()
        costs = (
            of_feeling * (values[:, :, None] - values[:, None]).square().sum(3) + of_time * steps
        )
        weights = masked_softmax(-costs, edges)
        read = self.message(weights.to(turns.dtype) @ turns)
        return turns + self.gate(torch.cat([turns, read.to(turns.dtype)], 2)).sigmoid() * read


class EpisodicMemory(nn.Module):
    """A Neural Turing Machine's memory (Graves, Wayne and Danihelka, 2014), addressed by content.

    (B, T, dim) turns and a (B, T) mask -> (B, T, dim). Each turn reads, and then writes. Every row
    starts with an empty memory, so a first turn is returned as it is, and a masked one as zeros.

    Args:
        dim: The width of a turn.
        slots: The number of places in the memory.
    """

    def __init__(
        self,
        dim: int,
        slots: int = 8,
        *,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_positive(dim=dim, slots=slots)
        factory = Factory(device=device, dtype=dtype)
        self.addresses = nn.Parameter(torch.randn(slots, dim, **factory))  # tell empty slots apart
        self.controller = nn.Linear(dim, 4 * dim, **factory)
        self.output = nn.Linear(dim, dim, bias=False, **factory)

    def forward(self, turns: Tensor, mask: Tensor | None = None) -> Tensor:
        check_tokens("turns", turns, None, self.output.in_features)
        mask = token_mask("mask", mask, turns)
        turns = zero_padding(turns, mask)
        memory, reads = turns.new_zeros(turns.shape[0], *self.addresses.shape), []
        for controls, real in zip(self.controller(turns).unbind(1), mask.unbind(1), strict=True):
            read_key, write_key, erase, add = controls[:, None].chunk(4, 2)
            reads.append((self._focus(memory, read_key) * memory).sum(1))
            focus = self._focus(memory, write_key) * real[:, None, None]
            memory = memory * (1 - focus * erase.sigmoid()) + focus * add.tanh()
        return turns + zero_padding(self.output(torch.stack(reads, 1)), mask)

    def _focus(self, memory: Tensor, key: Tensor) -> Tensor:
        """(B, slots, 1), which sums to 1."""
        likeness = ((memory + self.addresses) * key).sum(2, keepdim=True)
        return (likeness / key.shape[2] ** 0.5).softmax(1)
