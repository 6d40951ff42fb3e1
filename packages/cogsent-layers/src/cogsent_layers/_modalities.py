"""The inputs of DC²F: each modality is a vector, or a sequence of tokens with a mask."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from cogsent_layers._arguments import as_mask, check_positive, check_shape, check_tokens, token_mask
from cogsent_layers._attention import attend
from cogsent_layers._masking import zero_padding


class Modalities:
    """The projected tokens of M modalities, side by side. A vector is one token.

    Attributes:
        tokens: (B, N, D).
        lengths: How many of the N each modality has.
        masks: A (B, L) for each modality, True for real tokens.
        present: (B, M), whether a modality has any.
    """

    def __init__(
        self,
        given: Sequence[Any],
        projections: Sequence[nn.Module],
        widths: Sequence[int],
        masks: Sequence[Tensor | None] | None,
        present: Tensor | None,
    ) -> None:
        count = len(widths)
        if len(given) != count:
            raise ValueError(
                f"this layer fuses {count} modalities, got {len(given)}; build it with "
                f"modalities={len(given)}"
            )
        names = ["text", "image"] if count == 2 else [f"modality {n}" for n in range(count)]
        if masks is not None and (isinstance(masks, Tensor) or len(masks) != count):
            raise ValueError(f"masks must be a list of {count}: a mask or None for each modality")
        batch, parts = None, []
        for name, own, width in zip(names, given, widths, strict=True):
            parts.append(_as_tokens(name, own, batch, width))
            batch = own.shape[0]
        self.are_vectors = all(own.ndim == 2 for own in given)
        self.lengths = [own.shape[1] for own in parts]
        self.masks = [
            token_mask(f"the mask of {name}", masks[n] if masks else None, parts[n])
            for n, name in enumerate(names)
        ]
        if present is not None:
            present = as_mask("present", present, batch=given[0].shape[0], modalities=count)
            self.masks = [own & present[:, n, None] for n, own in enumerate(self.masks)]
        self.is_masked = masks is not None or present is not None
        if self.is_masked:
            parts = [zero_padding(*pair) for pair in zip(parts, self.masks, strict=True)]
        self.tokens = torch.cat([own(parts[n]) for n, own in enumerate(projections)], 1)
        self.present = torch.stack([own.any(1) for own in self.masks], 1)

    def means(self, tokens: Tensor) -> Tensor:
        """(B, N, D) -> (B, M, D), the mean of each one's real tokens, or zeros if it has none."""
        if self.are_vectors:
            return zero_padding(tokens, self.present if self.is_masked else None)
        rows = zip(self.masks, tokens.split(self.lengths, 1), strict=True)
        means = [
            (mask.to(own.dtype) / mask.sum(1, keepdim=True).clamp(min=1))[:, None] @ own
            for mask, own in rows
        ]
        return torch.cat(means, 1)

    def read(self, query: Tensor, key: Tensor, value: Tensor, gates: Tensor) -> Tensor:
        """(B, N, H, d) attention, over a token's own modality at a gate of 0, and over all at 1."""
        heads = query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2)
        masks = self.masks if self.is_masked else [None] * len(self.masks)
        everyone = attend(*heads, torch.cat(self.masks, 1) if self.is_masked else None)
        parts = zip(*(own.split(self.lengths, 2) for own in (*heads, everyone)), strict=True)
        read = [
            torch.lerp(attend(q, k, v, mask), whole, gate[..., None, None].to(whole.dtype))
            for (q, k, v, whole), mask, gate in zip(parts, masks, gates.unbind(1), strict=True)
        ]
        return torch.cat([own.transpose(1, 2) for own in read], 1)


def input_widths(
    modalities: int | Sequence[int | None], text_dim: int | None, image_dim: int | None
) -> list[int | None]:
    """With None for a modality that is not projected."""
    if isinstance(modalities, int):
        widths = [text_dim, image_dim, *[None] * modalities][:modalities]
    elif (text_dim, image_dim) == (None, None):
        widths = list(modalities)
    else:
        raise ValueError("give the widths either in modalities, or as text_dim and image_dim")
    if len(widths) < 2:
        raise ValueError(f"modalities must be two or more, got {modalities}")
    names = ["text_dim", "image_dim"] if isinstance(modalities, int) else ["a width"] * len(widths)
    for name, width in zip(names, widths, strict=False):
        check_positive(**{name: 1 if width is None else width})
    return widths


def listed(first: Any, second: Any, present: Any) -> list[Any]:
    """The modalities of a call, which come as two arguments or as one list."""
    if isinstance(first, list | tuple):
        if second is not None:
            raise TypeError("after a list of modalities, pass present= and masks= by name")
        return list(first)
    if isinstance(first, dict):
        raise TypeError("pass the modalities as a list, in the order of their widths")
    if isinstance(present, Tensor) and present.is_floating_point() and present.shape[-1] != 2:
        raise TypeError(
            "for three modalities, build the layer with modalities=3 and pass them as one list"
        )
    return [first, second]


def _as_tokens(name: str, given: Tensor, batch: int | None, width: int) -> Tensor:
    if isinstance(given, Tensor) and given.ndim > 2:
        check_tokens(name, given, batch, width)
        return given
    check_shape(name, given, batch=batch, width=width)
    return given[:, None]
