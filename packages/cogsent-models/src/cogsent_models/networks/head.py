"""What every model in the registry is: a head on the cues and the encoders' tokens."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Annotated, Any, ClassVar

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from cogsent_models.layout import ONLY_TABLE, Shape
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.reasoning.proof import Reasons
from cogsent_models.streams.stream import POST, STREAMS

Labelled = Iterable[tuple[Batch, Tensor]]
"""Scaled batches, each with its posts' (B,) class numbers. They can be read once."""


@dataclass(frozen=True)
class Shapes:
    """What a head reads and gives. `shapes.text_width` is short for `streams["text"].width`."""

    streams: Mapping[str, Shape]
    classes: tuple[str, ...]
    others: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The classes of each table, if it is trained on several. `classes` are those of `table`."""
    table: str = ONLY_TABLE

    @property
    def tables(self) -> dict[str, tuple[str, ...]]:
        return {**self.others, self.table: self.classes}

    def __getattr__(self, name: str) -> int:
        if not name.endswith("_width") or (stream := name[:-6]) not in self.streams:
            raise AttributeError(name)
        return self.streams[stream].width


def spans_of(tables: Mapping[str, Sequence[str]]) -> dict[str, slice]:
    """Where each table's classes lie among those of all."""
    ends = pairwise(accumulate(map(len, tables.values()), initial=0))
    return {name: slice(*own) for name, own in zip(tables, ends, strict=True)}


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
    """A scaled batch -> (B, classes) logits. A missing stream has zeros and an empty mask.

    Attributes:
        settings_class: A frozen dataclass whose fields have defaults and fit into JSON.
        streams: The streams that it reads.
        judges_sides: Whether it gives logits by name, for "post" and for each stream alone.
        probed: Whether logistic regressions stand beside such a head, and are blended with it.
        encoders: Its source's encoder for a stream. A recipe that tunes encoders uses these.
        own_encoders: Whether it uses them under every recipe, and without our text adapter.
        tunes: The encoders that train with it, under a recipe that tunes any. None is all.
        cue_groups: The groups of cues that it may read, which explanations weigh.
        standardised: Whether its cues and frozen tokens are standardised.
        augmented: Whether its training posts are mixed and get noise, if its encoders are frozen.
        takes_any_task: Whether it can learn tags and scores. It then needs `judges_sides`, and
            neither its `loss` nor the labels in `prepare`.
        takes_tables: Whether it can train on several tables. It then gives the log-probabilities of
            each table's classes, one table after another, and its targets are as wide.
    """

    settings_class: ClassVar[type] = Settings
    streams: ClassVar[tuple[str, ...]] = ("text", "image")
    judges_sides: ClassVar[bool] = False
    probed: bool = False
    encoders: ClassVar[dict[str, str]] = {}
    own_encoders: ClassVar[bool] = False
    tunes: ClassVar[tuple[str, ...] | None] = None
    cue_groups: tuple[str, ...]
    standardised: ClassVar[bool] = True
    augmented: ClassVar[bool] = True
    takes_any_task: ClassVar[bool] = False
    takes_tables: ClassVar[bool] = False

    def __init__(self, settings: Any, shapes: Shapes) -> None:
        super().__init__()
        self.settings = settings
        every = tuple(group for name in shapes.streams for group in STREAMS[name].groups)
        self.cue_groups = getattr(self, "cue_groups", every)

    @classmethod
    def reads(cls, settings: Any) -> tuple[str, ...]:
        """The streams that it needs. No other is downloaded, loaded or computed."""
        return tuple(cls.encoders) if cls.own_encoders else cls.streams

    @classmethod
    def encodes(cls, settings: Any) -> tuple[str, ...]:
        """Those of which it reads the tokens, and not only the cues."""
        return cls.reads(settings)

    @classmethod
    def stream_options(cls, settings: Any) -> Mapping[str, Mapping[str, Any]]:
        """Keyword arguments for `configure`, by the stream's name."""
        return {}

    @classmethod
    def suited(cls, settings: Any, columns: Collection[str]) -> Any:
        """The settings of a new model, for posts that have these columns."""
        return settings

    @classmethod
    def grown(cls, settings: Any, columns: Collection[str]) -> Any:
        """The settings of a saved model that is trained further on such posts."""
        return settings

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        """Fit whatever takes no gradient, once, before the loop trains the rest.

        The training posts come in random order.
        """

    def loss(self, batch: Batch, targets: Scores) -> Tensor:
        """(B,) for targets by name, which may be soft, and are zero for a missing stream."""
        return cross_entropy(self(batch), targets)

    def extras(self, batch: Batch, probabilities: Scores) -> Mapping[str, Sequence[Any]]:
        """More columns for the results, such as a reasoning trace: a text or a number per post."""
        return {}

    def reasons(self, batch: Batch) -> Sequence[Reasons | None]:
        """Each post's place in the Hourglass and its proof, for explanations."""
        return [None] * len(batch.present)

    def records(self) -> dict[str, str]:
        """Files for people to read, by name, which are saved with the model."""
        return {}

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        """Inner values to study, each with a row per post."""
        return {}


def named(logits: Tensor | Scores) -> Scores:
    return {POST: logits} if isinstance(logits, Tensor) else logits


def cross_entropy(logits: Tensor | Scores, targets: Scores) -> Tensor:
    """(B,): the post's loss, plus that of each stream that the logits name."""
    losses = [targets[name] * own.float().log_softmax(1) for name, own in named(logits).items()]
    return -torch.stack(losses).sum((0, 2))


def binary_entropy(logits: Tensor | Scores, targets: Scores) -> Tensor:
    """The same for outputs that are independent. A target has every yes, and then every no."""
    losses = [
        targets[name] * nn.functional.logsigmoid(torch.cat([own, -own], 1).float())
        for name, own in named(logits).items()
    ]
    return -torch.stack(losses).sum((0, 2))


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
