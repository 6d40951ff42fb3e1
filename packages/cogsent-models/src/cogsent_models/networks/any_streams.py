"""What models share that read whichever streams their training posts have."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from cogsent_models.networks.batches import Batch, Modality
from cogsent_models.networks.head import Head, Shapes, mean_token
from cogsent_models.streams.clip import VIDEO
from cogsent_models.streams.stream import STREAMS, all_streams
from cogsent_models.streams.turns import TURNS

CUE_WEIGHT = 2.0
"""Cues are few and dense in meaning, so they are penalised less than an encoder's features."""


@dataclass(frozen=True)
class StreamChoice:
    streams: tuple[str, ...] = ()
    """By default, all that the training posts have a column for."""

    def __post_init__(self) -> None:
        if unknown := {*self.streams} - all_streams().keys():
            raise ValueError(f"no stream is called {min(unknown)!r}")
        if self.streams == (TURNS,):
            raise ValueError("earlier turns are made of the other streams, so name one of those")


class AnyStreams(Head):
    """Its encoders stay frozen under every recipe."""

    tunes = ()

    @classmethod
    def reads(cls, settings: Any) -> tuple[str, ...]:
        return tuple(sorted(settings.streams or cls.streams, key=lambda name: name == TURNS))

    @classmethod
    def suited(cls, settings: Any, columns: Collection[str]) -> Any:
        columns = [*columns, *["text", "image"] * (VIDEO in columns)]
        streams = tuple(name for name, own in all_streams().items() if own.column in columns)
        return replace(settings, streams=settings.streams or streams)

    @classmethod
    def grown(cls, settings: Any, columns: Collection[str]) -> Any:
        streams = *settings.streams, *[TURNS] * (STREAMS[TURNS].column in columns)
        return replace(settings, streams=tuple(dict.fromkeys(streams)))


def summary(name: str, own: Modality) -> Tensor:
    """(B, width): one token for a stream."""
    return mean_token(own.tokens, own.mask) if STREAMS[name].sequential else own.tokens[:, 0]


def summaries(batch: Batch) -> Tensor:
    """(B, features): each stream's cues and summary. What earlier turns lack counts as the mean."""
    known = {
        name: own._replace(tokens=own.tokens.nan_to_num())
        for name, own in batch.items()
        if name == TURNS
    }
    pairs = ((CUE_WEIGHT * own.cues, summary(name, own)) for name, own in (batch | known).items())
    return torch.cat([part for pair in pairs for part in pair], 1)


def summaries_width(shapes: Shapes) -> int:
    return sum(len(STREAMS[name].cue_names()) + own.width for name, own in shapes.streams.items())
