"""Dynamic Cross-Modal Cognition Fusion (eq. 13 to 16), for M modalities.

The masks come down to a gate for each modality and head. At 0 the modality reads only itself, and
at 1 it reads all, as in a plain Transformer layer.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import (
    Factory,
    check_choice,
    check_heads,
    check_positive,
    input_projection,
)
from cogsent_layers._dominance import Links, ThresholdLogits
from cogsent_layers._masking import masked_mean
from cogsent_layers._modalities import Modalities, input_widths, listed

DC2FMode = Literal["adaptive", "fixed", "text_dominant", "unmasked"]

THRESHOLD_MARGIN = 0.01  # ε of eq. 14
MASK_FLOOR = 1e-6  # ε of eq. 16
NO_MARGIN = -1e3  # of a missing modality. Infinity would give NaN where all are missing


class HeadState(IntEnum):
    """The state of a head with two modalities. The dominant one does not read the other."""

    TEXT_DOMINANT = 0
    IMAGE_DOMINANT = 1
    BALANCED = 2


class DC2FDetails(NamedTuple):
    """What DC²F decided.

    Attributes:
        thresholds: (B, M), δ for each modality. None in the modes that have no thresholds.
        states: (B, H), the number of each head's dominant modality, or M if it is balanced. With
            two modalities that is a `HeadState`. A modality that is present alone is dominant.
        attention: (B, H, M, M) after masking, between the modalities' means. Rows are queries.
    """

    thresholds: Tensor | None
    states: Tensor
    attention: Tensor


class DC2F(nn.Module):
    """Fuse modalities with attention in which each head picks, per sample, who may read whom.

    Masks are soft in training and hard after `eval()`. Call `anneal` once per epoch. All
    modalities pass the same weights: give their widths unless they come from layers that are
    trained with this one.

    With sequences, a head's state is decided on each modality's mean token. For eq. 15 we take the
    mean weight that the others give to a modality, each as if the two were alone, so 0.5 is even
    attention for any number of modalities. In training, a token's result mixes restricted and full
    attention by the share that eq. 16 gives for the mean tokens.

    Args:
        dim: The width of the layer and of its output.
        heads: The number of attention heads, which must divide `dim`.
        modalities: Their number, or the width of each. One that has a width is projected to `dim`.
        text_dim: The width of the first modality, if `modalities` is a number.
        image_dim: The same for the second.
        feedforward_dim: The width of the feed-forward block, if it is not `4 * dim`.
        dropout: Applied after the attention, and within and after the feed-forward block.
        mode: The variants of Figure 5: thresholds that are "adaptive" to the sample or "fixed",
            "text_dominant" for the first modality in every head, or every head "unmasked".
        threshold: The thresholds of the "fixed" mode.
        initial_temperature: τ at epoch 0.
        min_temperature: The floor of τ.
        temperature_decay: The factor on τ per epoch.
        center_gradient: Not in the paper. Train "adaptive" thresholds only on how the samples of
            a batch differ, so that they do not all run to the modality that is usually better.
        straight_through: Not in the paper. Train with the hard masks of inference, and take the
            gradient from the soft ones.

    >>> DC2F(64, 4, image_dim=96)(torch.randn(2, 64), torch.randn(2, 96)).shape
    torch.Size([2, 64])
    >>> words, sound, face = torch.randn(2, 9, 30), torch.randn(2, 50, 7), torch.randn(2, 12)
    >>> DC2F(64, 4, modalities=[30, 7, 12])([words, sound, face]).shape
    torch.Size([2, 64])
    """

    epoch: Tensor

    def __init__(
        self,
        dim: int,
        heads: int,
        *,
        modalities: int | Sequence[int | None] = 2,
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
        widths = input_widths(modalities, text_dim, image_dim)
        self.widths = [dim if width is None else width for width in widths]
        inner = 4 * dim if feedforward_dim is None else feedforward_dim
        self.initial_temperature, self.min_temperature = initial_temperature, min_temperature
        self.temperature_decay = temperature_decay
        self.center_gradient, self.straight_through = center_gradient, straight_through
        check_heads(dim, heads)
        check_positive(feedforward_dim=inner)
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
        first, second, *more = (input_projection(width, dim, factory) for width in widths)
        self.text_projection, self.image_projection = first, second
        self.more_projections = nn.ModuleList(more)
        self.query = nn.Linear(dim, dim, **factory)
        self.key = nn.Linear(dim, dim, bias=False, **factory)  # softmax would cancel a bias
        self.value = nn.Linear(dim, dim, **factory)
        self.output = nn.Linear(dim, dim, **factory)
        self.thresholds = ThresholdLogits(dim, len(widths), factory) if mode == "adaptive" else None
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
        text: Tensor | Sequence[Tensor],
        image: Tensor | None = None,
        present: Tensor | None = None,
        *,
        masks: Sequence[Tensor | None] | None = None,
        return_details: bool = False,
    ) -> Tensor | tuple[Tensor, DC2FDetails]:
        """Fuse to (B, dim). What is masked has no effect, and a sample with nothing gives zeros.

        Args:
            text: A list of all modalities, as for `torch.cat`, or the first of two. Each is a
                batch of vectors (B, width) or of tokens (B, length, width).
            image: The second of two.
            present: (B, M), False or 0 where a sample lacks a modality.
            masks: For each modality, None or a (B, length) that is True or 1 for real tokens.
            return_details: Also return the thresholds, the states and the attention.
        """
        projections = self.text_projection, self.image_projection, *self.more_projections
        given = Modalities(listed(text, image, present), projections, self.widths, masks, present)
        vectors = given.means(given.tokens)
        query, key = self._by_head(vectors, self.query, self.key)
        links = Links(query, key, given.present)  # eq. 13
        thresholds = self._thresholds(vectors, links)
        gates, states = self._gates(links, thresholds, given.present)

        if given.are_vectors:
            [value] = self._by_head(vectors, self.value)
            weights = links.gated(gates).to(value.dtype)
            read = (weights[..., None] * value[:, None]).sum(2)
        else:
            query, key, value = self._by_head(given.tokens, self.query, self.key, self.value)
            read = given.read(query, key, value, gates)
        tokens = self.attention_norm(given.tokens + self.dropout(self.output(read.flatten(2))))
        tokens = self.feedforward_norm(tokens + self.dropout(self.feedforward(tokens)))
        fused = masked_mean(given.means(tokens), given.present if given.is_masked else None)
        if not return_details:
            return fused
        count, first = given.present.sum(1, keepdim=True), given.present.long().argmax(1, True)
        states = torch.where(count == 1, first, states)
        return fused, DC2FDetails(thresholds, states, links.gated(gates).permute(0, 3, 1, 2))

    def _by_head(self, tokens: Tensor, *layers: nn.Module) -> list[Tensor]:
        return [layer(tokens).unflatten(-1, (self.heads, -1)) for layer in layers]

    def _thresholds(self, vectors: Tensor, links: Links) -> Tensor | None:
        """Eq. 14: δ for each modality, (B, M), in the modes that have them."""
        if self.thresholds is None:
            like = links.scores[:, :, 0, 0]
            return torch.full_like(like, self.threshold) if self.mode == "fixed" else None
        logits = self.thresholds(vectors, links)
        if self.center_gradient and self.training:
            contested = links.shares.sum((2, 3))  # 1 if it is present beside another
            mean = (logits * contested).sum(0) / contested.sum(0).clamp(min=1)
            logits = logits - (mean - mean.detach())  # zero, but it takes the gradient's mean away
        return THRESHOLD_MARGIN + (1 - 2 * THRESHOLD_MARGIN) * logits.sigmoid()

    def _gates(
        self, links: Links, thresholds: Tensor | None, present: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The (B, M, H) gates, and the (B, H) states."""
        is_read, balanced = links.pairwise.sum(1), len(self.widths)
        numbers = torch.arange(balanced, device=present.device)[:, None]
        if thresholds is None:
            leads = present[:, :1] & (self.mode == "text_dominant")
            states = torch.where(leads, 0, balanced).expand(-1, self.heads)
            return (states[:, None] != numbers).to(is_read.dtype), states

        # eq. 15. A modality dominates when the others read it strongly.
        margins = (is_read - thresholds[..., None]).where(present[..., None], NO_MARGIN)
        lead, leader = margins.max(1)
        states = leader.masked_fill(lead < 0, balanced)  # the likeliest state
        hard = (states[:, None] != numbers).to(is_read.dtype)
        if not self.training:
            return hard, states
        logits = torch.cat([margins, -lead[:, None]], dim=1) / self.temperature
        kept = 1 - logits.softmax(1)[:, :-1]
        if self.straight_through:
            return hard + (kept - kept.detach()), states
        # eq. 16 multiplies the weights on the others by `kept`, and normalises the row again.
        kept, own = kept.clamp(min=MASK_FLOOR), (links.attention * links.own).sum(2)
        return kept / (own + kept * (1 - own)), states


def anneal(model: nn.Module, epoch: int) -> None:
    """Set the temperature of every DC²F in `model` to that of `epoch`, counted from 0.

    This also works through `torch.compile` and `DistributedDataParallel`, and causes no
    recompilation. The epoch is a buffer, so it survives `state_dict`. `from_pretrained` of
    transformers leaves that buffer unset if the checkpoint lacks it, and τ is then arbitrary
    within its range until the first call.
    """
    if not epoch >= 0:
        raise ValueError(f"epoch must be 0 or more, got {epoch}")
    for module in model.modules():
        if isinstance(module, DC2F):
            module.epoch.fill_(epoch)
