"""Daubechies wavelets along the token axis, and the layer that treats the two bands apart."""

import math
from typing import Literal

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import Factory, check_choice, check_heads, check_tokens
from cogsent_layers._attention import Attention

Wavelet = Literal["db1", "db2", "db3", "db4", "db5"]


class FrequencyDecoupling(nn.Module):
    """Split a picture's tokens into a low and a high band, refine each, and join them again.

    The low band passes self-attention and the high band a learned gate. All tokens are real.

    The transform has one level and runs along the token axis. It equals PyWavelets' in its
    `periodization` mode.

    Args:
        dim: The width of the tokens.
        heads: The number of attention heads, which must divide `dim`.
        wavelet: "db1" (Haar) to "db5".
        dropout: Applied to the output of the attention.

    >>> FrequencyDecoupling(64, 4)(torch.randn(2, 197, 64)).shape
    torch.Size([2, 197, 64])
    """

    def __init__(
        self,
        dim: int,
        heads: int,
        *,
        wavelet: Wavelet = "db2",
        dropout: float = 0.1,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        check_heads(dim, heads)
        check_choice("wavelet", wavelet, Wavelet)
        factory = Factory(device=device, dtype=dtype)
        self.dim, self.wavelet, self.filters = dim, wavelet, _daubechies(int(wavelet[2:]))
        self.attention = Attention(dim, heads, factory)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(dim, **factory)
        self.gate = nn.Linear(dim, dim, **factory)

    def extra_repr(self) -> str:
        return f"wavelet={self.wavelet!r}"

    def forward(self, tokens: Tensor) -> Tensor:
        """(B, L, dim) -> (B, L, dim)."""
        check_tokens("tokens", tokens, None, self.dim)
        low, high = self.split(tokens)
        low = self.norm(low + self.dropout(self.attention(low, low, None)[0]))
        return self.join(low, high * self.gate(high).sigmoid())[:, : tokens.shape[1]]

    def split(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """(B, L, D) -> the low and the high band, each (B, ⌈L / 2⌉, D).

        The sequence wraps around, and one of odd length has its last token twice.
        """
        if tokens.shape[1] % 2:
            tokens = torch.cat([tokens, tokens[:, -1:]], dim=1)
        low, high = (self._matrix(tokens) @ tokens).chunk(2, dim=1)
        return low, high

    def join(self, low: Tensor, high: Tensor) -> Tensor:
        """The inverse of `split`."""
        bands = torch.cat([low, high], dim=1)
        return self._matrix(bands).T @ bands

    def _matrix(self, tokens: Tensor) -> Tensor:
        """The transform, as an orthogonal (L, L) matrix whose upper half gives the low band."""
        filters, length = tokens.new_tensor(self.filters), tokens.shape[1]
        places = torch.arange(length, device=tokens.device)
        taps = torch.arange(filters.shape[1], device=tokens.device)
        read = (places[::2, None] + len(taps) // 2 - taps) % length
        picked = (read[..., None] == places).to(tokens)
        return torch.einsum("ft,ktl->fkl", filters, picked).flatten(0, 1)


def _daubechies(order: int) -> list[list[float]]:
    """The low-pass and the high-pass filter, by spectral factorisation (Daubechies, 1988).

    The low-pass has `order` zeros at -1. The others come from the roots of Σ C(order-1+k, k) yᵏ
    with y = (2 - z - 1/z) / 4, and of each pair the one within the unit circle is taken.
    """
    terms = [math.comb(order - 1 + k, k) for k in range(order)]
    companion = torch.eye(order, dtype=torch.float64, device="cpu")[1:, :-1]
    companion[-1:] = -companion.new_tensor(terms[:-1]) / terms[-1]
    middles = (1 - 2 * torch.linalg.eigvals(companion)).tolist()
    zeros = [min(m + (m * m - 1) ** 0.5, m - (m * m - 1) ** 0.5, key=abs) for m in middles]
    taps = [1 + 0j]
    for zero in [-1] * order + zeros:
        taps = [a - zero * b for a, b in zip([*taps, 0], [0, *taps], strict=True)]
    low = [(math.sqrt(2) * tap / sum(taps)).real for tap in taps]
    return [low[::-1], [tap if number % 2 else -tap for number, tap in enumerate(low)]]
