"""What every model in the registry is: a head on the cues and the encoders' tokens."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import torch
from affect_cues import IMAGE_GROUPS, TEXT_GROUPS
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from cogsent_models.batches import Batch

SideName = Literal["text", "image"]
SIDES: tuple[SideName, ...] = ("text", "image")
Labelled = Iterable[tuple[Batch, Tensor]]
"""Scaled batches, each with its posts' (B,) class numbers. They can be read once."""


@dataclass(frozen=True)
class Shapes:
    """What a head reads and gives."""

    text_width: int
    image_width: int
    classes: tuple[str, ...]


@dataclass(frozen=True)
class NoSettings:
    pass


@dataclass(frozen=True)
class Settings:
    """The size of a network. A recipe sets it, so that all models have the same."""

    dim: PositiveInt = 768
    heads: PositiveInt = 8
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1

    def __post_init__(self) -> None:
        if self.dim % (2 * self.heads):
            raise ValueError(f"dim ({self.dim}) must be an even multiple of heads ({self.heads})")


class Head(nn.Module):
    """A scaled batch -> (B, classes) logits. A missing side has zeros and an empty mask.

    Attributes:
        settings_class: A frozen dataclass whose fields have defaults and fit into JSON.
        judges_sides: Whether the logits are (B, 3, classes), for the post, the text alone and
            the picture alone.
        encoders: Its source's encoder for a side. A recipe that tunes encoders uses these.
        own_encoders: Whether it uses them under every recipe, and without our text adapter.
        tunes: The encoders that train with it, under a recipe that tunes any.
        cue_groups: The groups of cues that it may read, which explanations weigh.
        standardised: Whether its cues and frozen tokens are standardised.
    """

    settings_class: ClassVar[type] = Settings
    judges_sides: ClassVar[bool] = False
    encoders: ClassVar[dict[SideName, str]] = {}
    own_encoders: ClassVar[bool] = False
    tunes: ClassVar[tuple[SideName, ...]] = SIDES
    cue_groups: tuple[str, ...] = (*TEXT_GROUPS, *IMAGE_GROUPS)
    standardised: ClassVar[bool] = True

    def __init__(self, settings: Any, shapes: Shapes) -> None:
        super().__init__()
        self.settings = settings

    @classmethod
    def reads(cls, settings: Any) -> tuple[SideName, ...]:
        """The sides that it needs. The other is never computed."""
        return tuple(cls.encoders) if cls.own_encoders else SIDES

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        """Fit whatever takes no gradient, once, before the loop trains the rest.

        The training posts come in random order.
        """

    def loss(self, batch: Batch, targets: Tensor) -> Tensor:
        """(B,) for (B, 3, classes) targets, which may be soft, and are zero for a missing side."""
        return cross_entropy(self(batch), targets)

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        """Inner values to study, each with a row per post."""
        return {}


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """(B,): the post's, plus the sides' if the logits have them."""
    logs = logits.float().log_softmax(-1)
    if logs.ndim == 2:
        return -(targets[:, 0] * logs).sum(1)
    return -(targets * logs).sum((1, 2))


def class_counts(batches: Labelled, classes: int) -> Tensor:
    return torch.cat([labels for _, labels in batches]).bincount(minlength=classes)


def first_posts(batches: Iterator[tuple[Batch, Tensor]], count: int) -> Labelled:
    """Whole batches until they hold `count` posts. The rest stay in `batches`."""
    while count > 0 and (pair := next(batches, None)):
        count -= len(pair[1])
        yield pair


def mean_token(tokens: Tensor, mask: Tensor) -> Tensor:
    """(B, L, D) and (B, L) -> (B, D), the mean of the real tokens, or zeros if there are none."""
    shares = mask.to(tokens.dtype) / mask.sum(1, keepdim=True).clamp(min=1)
    return torch.einsum("bl,bld->bd", shares, tokens)
