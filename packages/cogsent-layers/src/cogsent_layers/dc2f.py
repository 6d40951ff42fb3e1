"""Dynamic Cross-Modal Cognition Fusion (eq. 13 to 16).

With two tokens, a row of attention is one number: the weight on the other modality. So the layer
works on `cross`, (B, 2, H), which holds a[t→i] and then a[i→t], and builds no 2×2 matrices.
"""

from enum import IntEnum
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from cogsent_layers._arguments import (
    Factory,
    as_mask,
    check_choice,
    check_heads,
    check_positive,
    check_shape,
    input_projection,
)
from cogsent_layers._masking import masked_mean, zero_padding

DC2FMode = Literal["adaptive", "fixed", "text_dominant", "unmasked"]

THRESHOLD_MARGIN = 0.01  # ε of eq. 14
MASK_FLOOR = 1e-6  # ε of eq. 16


class HeadState(IntEnum):
    """The state of a head. The dominant modality does not read the other."""

    TEXT_DOMINANT = 0
    IMAGE_DOMINANT = 1
    BALANCED = 2


class DC2FDetails(NamedTuple):
    """What DC²F decided.

    Attributes:
        thresholds: (B, 2), δ for text and for image. None in the modes that have no thresholds.
        states: (B, H), a `HeadState` per head. A modality that is present alone is dominant.
        attention: (B, H, 2, 2) after masking. Rows are queries, and text comes first.
    """

    thresholds: Tensor | None
    states: Tensor
    attention: Tensor


class DC2F(nn.Module):
    """Fuse two vectors with attention in which each head picks, per sample, who may read whom.

    Masks are soft in training and hard after `eval()`. Call `anneal` once per epoch. Both
    vectors pass the same weights: give `text_dim` and `image_dim` unless they come from layers
    that are trained with this one.

    Args:
        dim: The width of the layer and of its output.
        heads: The number of attention heads, which must divide `dim`.
        text_dim: The width of the text vector. If given, the vector is projected to `dim`.
        image_dim: The width of the image vector. If given, the vector is projected to `dim`.
        feedforward_dim: The width of the feed-forward block, if it is not `4 * dim`.
        dropout: Applied after the attention, and within and after the feed-forward block.
        mode: The variants of Figure 5: thresholds that are "adaptive" to the sample or "fixed",
            every head "text_dominant", or every head "unmasked".
        threshold: Both thresholds of the "fixed" mode.
        initial_temperature: τ at epoch 0.
        min_temperature: The floor of τ.
        temperature_decay: The factor on τ per epoch.
        center_gradient: Not in the paper. Train "adaptive" thresholds only on how the samples of
            a batch differ, so that they do not all run to the modality that is usually better.
        straight_through: Not in the paper. Train with the hard masks of inference, and take the
            gradient from the soft ones.

    >>> DC2F(64, 4, image_dim=96)(torch.randn(2, 64), torch.randn(2, 96)).shape
    torch.Size([2, 64])
    """

    epoch: Tensor

    def __init__(
        self,
        dim: int,
        heads: int,
        *,
        text_dim: int | None = None,
        image_dim: int | None = None,
        feedforward_dim: int | None = None,
        dropout: float = 0.1,
        mode: DC2FMode = "adaptive",
        threshold: float = 0.5,
        initial_temperature: float = 1.0,
        min_temperature: float = 0.3,
        temperature_decay: float = 0.8,
        center_gradient: bool = False,
        straight_through: bool = False,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.dim, self.heads, self.mode, self.threshold = dim, heads, mode, threshold
        self.text_dim = dim if text_dim is None else text_dim
        self.image_dim = dim if image_dim is None else image_dim
        inner = 4 * dim if feedforward_dim is None else feedforward_dim
        self.initial_temperature, self.min_temperature = initial_temperature, min_temperature
        self.temperature_decay = temperature_decay
        self.center_gradient, self.straight_through = center_gradient, straight_through
        check_heads(dim, heads)
        check_positive(text_dim=self.text_dim, image_dim=self.image_dim, feedforward_dim=inner)
        check_choice("mode", mode, DC2FMode)
        if not 0 < threshold < 1:
            raise ValueError(f"threshold must lie between 0 and 1, got {threshold}")
        if not 0 < min_temperature <= initial_temperature:
            raise ValueError(
                "min_temperature must be positive and at most initial_temperature "
                f"({initial_temperature}), got {min_temperature}"
            )
        if not 0 < temperature_decay <= 1:
            raise ValueError(f"temperature_decay must lie in (0, 1], got {temperature_decay}")

        factory = Factory(device=device, dtype=dtype)
        self.text_projection = input_projection(text_dim, dim, factory)
        self.image_projection = input_projection(image_dim, dim, factory)
        self.query = nn.Linear(dim, dim, **factory)
        self.key = nn.Linear(dim, dim, bias=False, **factory)  # softmax would cancel a bias
        self.value = nn.Linear(dim, dim, **factory)
        self.output = nn.Linear(dim, dim, **factory)
        self.thresholds = _ThresholdLogits(dim, factory) if mode == "adaptive" else None
        self.dropout = nn.Dropout(dropout)
        self.attention_norm = nn.LayerNorm(dim, **factory)
        self.feedforward = nn.Sequential(
            nn.Linear(dim, inner, **factory),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(inner, dim, **factory),
        )
        self.feedforward_norm = nn.LayerNorm(dim, **factory)
        # An integer, so that casting the layer to half precision leaves the schedule alone.
        self.register_buffer("epoch", torch.zeros((), dtype=torch.long, device=device))

    def reset_parameters(self) -> None:
        """Start the annealing again. Submodules reset their own weights, as is usual in torch."""
        self.epoch.zero_()

    def extra_repr(self) -> str:
        return f"dim={self.dim}, heads={self.heads}, mode={self.mode!r}"

    @property
    def temperature(self) -> Tensor:
        """τ of eq. 15, at the epoch that `anneal` last set."""
        decayed = self.initial_temperature * self.temperature_decay**self.epoch
        # The upper bound is for loaders that leave a buffer unset when a checkpoint lacks it.
        return decayed.clamp(self.min_temperature, self.initial_temperature)

    def forward(
        self,
        text: Tensor,
        image: Tensor,
        present: Tensor | None = None,
        *,
        return_details: bool = False,
    ) -> Tensor | tuple[Tensor, DC2FDetails]:
        """Fuse to (B, dim).

        Args:
            text: (B, text_dim).
            image: (B, image_dim).
            present: (B, 2), False or 0 where the text or the image is missing. What stands in its
                place has no effect, and a sample with neither gives zeros.
            return_details: Also return the thresholds, the states and the attention.
        """
        check_shape("text", text, batch=None, width=self.text_dim)
        check_shape("image", image, batch=text.shape[0], width=self.image_dim)
        if present is not None:
            present = as_mask("present", present, batch=text.shape[0], modalities=2)
            text, image = zero_padding(text, present[:, 0]), zero_padding(image, present[:, 1])
        text, image = self.text_projection(text), self.image_projection(image)
        tokens = torch.stack([text, image], dim=1)

        scores = self._cross_scores(tokens, image - text)
        cross = scores.sigmoid()
        paired = None if present is None else present.all(1)
        thresholds = self._thresholds(text, image, scores, cross, paired)
        cross, states = self._mask(scores, cross, thresholds)
        if paired is not None:
            cross = cross * paired[:, None, None]

        value = self.value(tokens).unflatten(-1, (self.heads, -1))
        read = torch.lerp(value, value.flip(1), cross.unsqueeze(-1).to(value.dtype))
        tokens = self.attention_norm(tokens + self.dropout(self.output(read.flatten(2))))
        tokens = self.feedforward_norm(tokens + self.dropout(self.feedforward(tokens)))
        fused = masked_mean(tokens, present)
        return (fused, _details(thresholds, states, cross, present)) if return_details else fused

    def _cross_scores(self, tokens: Tensor, difference: Tensor) -> Tensor:
        """Eq. 13: a query's score on the other key less that on its own, in float32 or better."""
        query = self.query(tokens).unflatten(-1, (self.heads, -1))
        key = self.key(difference).unflatten(-1, (self.heads, -1))
        key = key.to(torch.promote_types(key.dtype, torch.float32)) * key.shape[-1] ** -0.5
        return (query * torch.stack([key, -key], dim=1)).sum(-1)

    def _thresholds(
        self, text: Tensor, image: Tensor, scores: Tensor, cross: Tensor, paired: Tensor | None
    ) -> Tensor | None:
        """Eq. 14: δ for text and for image, (B, 2), in the modes that have them."""
        if self.thresholds is None:
            return torch.full_like(cross[:, :, 0], self.threshold) if self.mode == "fixed" else None
        logits = self.thresholds(text, image, scores, cross)
        if self.center_gradient and self.training:
            mean = masked_mean(logits[None], None if paired is None else paired[None])
            logits = logits - (mean - mean.detach())  # zero, but it takes the gradient's mean away
        return THRESHOLD_MARGIN + (1 - 2 * THRESHOLD_MARGIN) * logits.sigmoid()

    def _mask(
        self, scores: Tensor, cross: Tensor, thresholds: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Choose the state of each head, and return `cross` as masked, with the states."""
        if thresholds is None:
            state = HeadState.BALANCED if self.mode == "unmasked" else HeadState.TEXT_DOMINANT
            states = torch.full_like(cross[:, 0], state.value, dtype=torch.long)
            return cross * _open_links(states), states

        # eq. 15. Text dominates when the image reads it strongly, hence the flip.
        margins = cross.flip(1) - thresholds.unsqueeze(-1)
        lead, leader = margins.max(1)
        states = leader.masked_fill(lead < 0, HeadState.BALANCED.value)  # the likeliest state
        if not self.training:
            return cross * _open_links(states), states
        logits = torch.cat([margins, -lead.unsqueeze(1)], dim=1) / self.temperature
        # eq. 16
        kept = 1 - logits.softmax(1)[:, :2]
        if self.straight_through:
            return cross * (_open_links(states) + (kept - kept.detach())), states
        return (scores + kept.clamp(min=MASK_FLOOR).log()).sigmoid(), states


def anneal(model: nn.Module, epoch: int) -> None:
    """Set the temperature of every DC²F in `model` to that of `epoch`, counted from 0."""
    if not epoch >= 0:
        raise ValueError(f"epoch must be 0 or more, got {epoch}")
    for module in model.modules():
        if isinstance(module, DC2F):
            module.epoch.fill_(epoch)


class _ThresholdLogits(nn.Module):
    """Eq. 14 up to its sigmoid, (B, 2)."""

    def __init__(self, dim: int, factory: Factory) -> None:
        super().__init__()
        features, hidden = 4 * dim + 6, max(dim // 2, 1)
        self.norm = nn.LayerNorm(features, **factory)
        self.predictors = nn.ModuleList(
            nn.Sequential(
                nn.Linear(features, hidden, **factory), nn.ReLU(), nn.Linear(hidden, 1, **factory)
            )
            for _ in ("text", "image")
        )

    def forward(self, text: Tensor, image: Tensor, scores: Tensor, cross: Tensor) -> Tensor:
        mean = cross.mean(-1)
        entropy = (F.softplus(scores) - scores * cross).flatten(1).mean(1, keepdim=True)
        statistics = [mean, cross.std(-1, correction=0), torch.sub(*mean.chunk(2, 1)), entropy]
        text, image = text.to(cross.dtype), image.to(cross.dtype)  # their product may pass float16
        features = torch.cat([text, image, (text - image).abs(), text * image, *statistics], dim=1)
        features = self.norm(features.to(self.norm.weight.dtype))
        return torch.cat([predict(features) for predict in self.predictors], dim=1).to(cross.dtype)


def _open_links(states: Tensor) -> Tensor:
    """The hard mask, (B, 2, H): False where a modality dominates, and so reads only itself."""
    dominant = (HeadState.TEXT_DOMINANT, HeadState.IMAGE_DOMINANT)
    return torch.stack([states != state.value for state in dominant], dim=1)


def _details(
    thresholds: Tensor | None, states: Tensor, cross: Tensor, present: Tensor | None
) -> DC2FDetails:
    if present is not None:
        has_text, has_image = present[:, :1], present[:, 1:]
        states = states.masked_fill(~has_image, HeadState.TEXT_DOMINANT.value)
        states = states.masked_fill(~has_text, HeadState.IMAGE_DOMINANT.value)
        states = states.masked_fill(~has_text & ~has_image, HeadState.BALANCED.value)
    to_image, to_text = cross.unbind(1)
    attention = torch.stack([1 - to_image, to_image, to_text, 1 - to_text], dim=-1)
    return DC2FDetails(thresholds, states, attention.unflatten(-1, (2, 2)))
