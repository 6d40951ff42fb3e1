"""Intuition-Guided Cognition Refinement (eq. 10 to 12)."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import (
    Factory,
    as_mask,
    check_choice,
    check_heads,
    check_positive,
    check_tokens,
    input_projection,
)
from cogsent_layers._attention import Attention
from cogsent_layers._masking import masked_mean, zero_padding

IGCRMode = Literal["intuition_guided", "reverse", "bidirectional", "concat"]


class IGCRDetails(NamedTuple):
    """What IGCR decided. The fields of a path that the mode lacks are None.

    Attributes:
        attention: (B, H, G, L), the weight of each intuitive token on each rational one.
        gate: (B, D), the share of the refined rational tokens; the rest is intuitive.
        reverse_attention: (B, H, L, G), the weight of each rational token on each intuitive one.
        reverse_gate: (B, D), the share of the refined intuitive tokens; the rest is rational.
    """

    attention: Tensor | None
    gate: Tensor | None
    reverse_attention: Tensor | None
    reverse_gate: Tensor | None


class IGCR(nn.Module):
    """Let a few intuitive tokens guide a sequence of rational ones, and pool both to a vector.

    Args:
        dim: The width of the layer and of its output.
        heads: The number of attention heads, which must divide `dim`.
        intuitive_dim: The width of the intuitive tokens. If given, they are projected to `dim`.
        rational_dim: The width of the rational tokens. If given, they are projected to `dim`.
        dropout: Applied to the output of each attention.
        mode: The variants of Table 7. "reverse" swaps the roles of the inputs, "bidirectional"
            averages both paths, and "concat" projects the two means, with no attention or gate.

    >>> IGCR(64, 4)(torch.randn(2, 3, 64), torch.randn(2, 20, 64)).shape
    torch.Size([2, 64])
    """

    def __init__(
        self,
        dim: int,
        heads: int,
        *,
        intuitive_dim: int | None = None,
        rational_dim: int | None = None,
        dropout: float = 0.1,
        mode: IGCRMode = "intuition_guided",
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.dim, self.heads, self.mode = dim, heads, mode
        self.intuitive_dim = dim if intuitive_dim is None else intuitive_dim
        self.rational_dim = dim if rational_dim is None else rational_dim
        check_heads(dim, heads)
        check_positive(intuitive_dim=self.intuitive_dim, rational_dim=self.rational_dim)
        check_choice("mode", mode, IGCRMode)

        factory = Factory(device=device, dtype=dtype)
        self.intuitive_projection = input_projection(intuitive_dim, dim, factory)
        self.rational_projection = input_projection(rational_dim, dim, factory)
        guided = mode in ("intuition_guided", "bidirectional")
        reverse = mode in ("reverse", "bidirectional")
        self.guided = _Refinement(dim, heads, dropout, factory) if guided else None
        self.reverse = _Refinement(dim, heads, dropout, factory) if reverse else None
        self.concat = nn.Linear(2 * dim, dim, **factory) if mode == "concat" else None
        self.norm = nn.LayerNorm(dim, **factory)

    def extra_repr(self) -> str:
        return f"dim={self.dim}, heads={self.heads}, mode={self.mode!r}"

    def forward(
        self,
        intuitive: Tensor,
        rational: Tensor,
        mask: Tensor | None = None,
        *,
        return_details: bool = False,
    ) -> Tensor | tuple[Tensor, IGCRDetails]:
        """Refine and pool to (B, dim).

        Args:
            intuitive: (B, G, intuitive_dim).
            rational: (B, L, rational_dim).
            mask: (B, L), True or 1 for real rational tokens. A row with none is computed from
                its intuitive tokens alone.
            return_details: Also return the attention and the gate.
        """
        check_tokens("intuitive", intuitive, None, self.intuitive_dim)
        check_tokens("rational", rational, intuitive.shape[0], self.rational_dim)
        if mask is not None:
            mask = as_mask("mask", mask, batch=rational.shape[0], length=rational.shape[1])
        intuitive = self.intuitive_projection(intuitive)
        rational = self.rational_projection(zero_padding(rational, mask))

        paths = []
        attention = gate = reverse_attention = reverse_gate = None
        if self.guided is not None:
            path, attention, gate = self.guided(intuitive, None, rational, mask, return_details)
            paths.append(path)
        if self.reverse is not None:
            path, reverse_attention, reverse_gate = self.reverse(
                rational, mask, intuitive, None, return_details
            )
            paths.append(path)
        if self.concat is not None:
            means = [intuitive.mean(1), masked_mean(rational, mask)]
            paths.append(self.concat(torch.cat(means, dim=-1)))

        output = self.norm(torch.stack(paths).mean(0))
        if return_details:
            return output, IGCRDetails(attention, gate, reverse_attention, reverse_gate)
        return output


class _Refinement(nn.Module):
    """One path of IGCR: `guide` steers the refinement of `target`."""

    def __init__(self, dim: int, heads: int, dropout: float, factory: Factory) -> None:
        super().__init__()
        self.cross_attention = Attention(dim, heads, factory)
        self.self_attention = Attention(dim, heads, factory)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(dim, **factory)
        self.gate = nn.Linear(2 * dim, dim, **factory)

    def forward(
        self,
        guide: Tensor,
        guide_mask: Tensor | None,
        target: Tensor,
        target_mask: Tensor | None,
        need_weights: bool,
    ) -> tuple[Tensor, Tensor | None, Tensor]:
        # eq. 10
        evidence, weights = self.cross_attention(guide, target, target_mask, need_weights)
        guided = target + masked_mean(self.dropout(evidence), guide_mask).unsqueeze(1)
        if weights is not None and guide_mask is not None:
            weights = weights * guide_mask[:, None, :, None]
        # eq. 11
        context, _ = self.self_attention(guided, guided, target_mask)
        refined = self.norm(guided + self.dropout(context))
        # eq. 12
        refined, prior = masked_mean(refined, target_mask), masked_mean(guide, guide_mask)
        gate = self.gate(torch.cat([refined, prior], dim=-1)).sigmoid()
        return gate * refined + (1 - gate) * prior, weights, gate
