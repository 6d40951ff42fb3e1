"""Arguments that the layers share, and errors that name the one at fault."""

from typing import TypedDict, get_args

import torch
from torch import Tensor, nn


class Factory(TypedDict):
    """Where, and in what precision, a layer creates its parameters."""

    device: torch.device | str | None
    dtype: torch.dtype | None


def input_projection(width: int | None, dim: int, factory: Factory) -> nn.Module:
    """Project an input whose width was given, and leave any other alone."""
    return nn.Identity() if width is None else nn.Linear(width, dim, **factory)


def check_positive(**values: float) -> None:
    for name, value in values.items():
        if not value > 0:
            raise ValueError(f"{name} must be positive, got {value}")


def check_heads(dim: int, heads: int) -> None:
    check_positive(dim=dim, heads=heads)
    if dim % heads:
        raise ValueError(f"dim ({dim}) must be divisible by heads ({heads})")


def check_choice(name: str, value: str, literal: object) -> None:
    if value not in get_args(literal):
        raise ValueError(f"{name} must be one of {get_args(literal)}, got {value!r}")


def check_shape(name: str, tensor: Tensor, **sizes: int | None) -> None:
    """Require one axis per keyword, in order. An axis given as None may have any size."""
    if not isinstance(tensor, Tensor):
        raise TypeError(f"{name} must be a tensor, got {type(tensor).__name__}")
    if tensor.ndim != len(sizes) or any(
        size is not None and size != actual
        for size, actual in zip(sizes.values(), tensor.shape, strict=True)
    ):
        axes = ", ".join(axis if size is None else f"{axis}={size}" for axis, size in sizes.items())
        raise ValueError(f"{name} must have shape ({axes}), got {tuple(tensor.shape)}")


def check_tokens(name: str, tokens: Tensor, batch: int | None, width: int) -> None:
    check_shape(name, tokens, batch=batch, length=None, width=width)
    if tokens.shape[1] == 0:
        raise ValueError(f"{name} must have at least one token; pad an empty sequence and mask it")


def as_mask(name: str, mask: Tensor, **sizes: int) -> Tensor:
    """Take booleans, or the 0s and 1s of a tokenizer. Floats may be additive, where 0 keeps."""
    check_shape(name, mask, **sizes)
    if mask.is_floating_point():
        raise TypeError(f"{name} must be bool or integer (True or 1 to keep), got {mask.dtype}")
    return mask.bool()


def token_mask(name: str, mask: Tensor | None, tokens: Tensor) -> Tensor:
    """The (B, L) mask of (B, L, D) tokens. With none given, every token is real."""
    if mask is None:
        return tokens.new_ones(tokens.shape[:2], dtype=torch.bool)
    return as_mask(name, mask, batch=tokens.shape[0], length=tokens.shape[1])
