"""What every stream is, what it gives for a post, and the streams by name."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from affect_cues import Sources

from cogsent_models.cores import spread
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.notes import Kind, Note
from cogsent_models.recipes import Recipe
from cogsent_models.registry import Registry

if TYPE_CHECKING:
    from cogsent_models.encoders.base import Encoder

POST = "post"
"""Scores and labels go by the names of the streams, and by this one for the whole post."""
CONVERSATION = "conversation"


class Reading(NamedTuple):
    """One stream of one post.

    Attributes:
        cues: (cues,) float32, in the order of the stream's groups. NaN counts as the mean.
        tokens: (length, width). While an encoder is tuned, its input. The default suits a stream
            that has only cues, and one that the post lacks has length 0.
        notes: What the post's `status` should say.
        key: Equal for equal content. Posts that share one stay on one side of a split.
        facts: What it found out, for the results' columns of those names.
    """

    cues: np.ndarray
    tokens: np.ndarray = np.zeros((1, 1), np.float16)
    notes: tuple[Note, ...] = ()
    key: str = ""
    facts: Mapping[str, str] = {}

    @property
    def present(self) -> bool:
        return len(self.tokens) > 0


@dataclass(frozen=True)
class StreamConfig:
    """How a stream reads, as saved with a model."""

    settings: dict[str, Any] = field(default_factory=dict)
    encoders: dict[str, Checkpoint] = field(default_factory=dict)
    """Its pretrained encoders. The first has the stream's own name."""


class Stream:
    """One kind of thing in a post. A subclass needs only `column`, `groups` and `read`.

    Attributes:
        column: The column of a table that it reads. In Python the argument has an s more.
        groups: The names of its cues, by group.
        labels: What explanations call each group, and the tokens, which go by the stream's name.
        sequential: Whether its tokens are a sequence of any length, as words are. Otherwise every
            post has as many, each place has one meaning, and the first sums the others up.
        facts: The names of its readings' facts.
        at_once: The most cells that `read` is given.
    """

    column: ClassVar[str]
    groups: ClassVar[Mapping[str, Sequence[str]]]
    labels: ClassVar[Mapping[str, str]] = {}
    sequential: ClassVar[bool] = False
    facts: ClassVar[tuple[str, ...]] = ()
    at_once: ClassVar[int] = 128

    def __init__(self, config: StreamConfig, sources: Sources) -> None:
        self.config, self.sources = config, sources
        self.encoders = {name: self.open_encoder(own) for name, own in config.encoders.items()}

    def read(self, cells: Sequence[Any]) -> list[Reading]:
        """A reading for each cell, whatever is wrong with it."""
        raise NotImplementedError

    def prepare(self, cells: list[Any]) -> list[Any]:
        """Any part of `read` that needs no encoder. It may run in another process."""
        return cells

    def prepared(self, cells: Sequence[Any]) -> Iterator[Any]:
        """What `prepare` gives for each cell. It goes on, on all cores, while the caller works."""
        bare = copy.copy(self)
        bare.encoders = {}
        light = self.sources.aff == self.sources.face == "builtin"
        return spread(bare.prepare, cells, light=light)

    def identify(self, cells: Sequence[Any]) -> list[tuple[str, Any]] | None:
        """To be cached, give a key for each cell's content, and what `read` should get for it."""
        return None

    @classmethod
    def configure(cls, encoder: str | None, recipe: Recipe, *, published: bool) -> StreamConfig:
        """For a new model that reads its tokens.

        Args:
            encoder: The hub id or folder that the user or the model asks for, if any.
            published: Whether the encoder is to be used as its authors do, without our additions.

        A model's `stream_options` for this stream come as further keyword arguments.
        """
        return StreamConfig()

    def open_encoder(self, checkpoint: Checkpoint) -> Any:
        """An `Encoder`. Import it here, so that reading needs no torch."""
        raise NotImplementedError

    @classmethod
    def cue_names(cls) -> list[str]:
        return [name for group in cls.groups.values() for name in group]

    @classmethod
    def missing(cls, why: str | None = None) -> Reading:
        """For a post that lacks this stream or, with `why`, in which it could not be read."""
        note = Note(Kind.UNREADABLE, why) if why else Note(Kind.MISSING, f"no {cls.noun()}")
        return Reading(np.zeros(len(cls.cue_names()), np.float32), np.zeros((0, 1)), (note,))

    @classmethod
    def noun(cls) -> str:
        """What messages call it."""
        return cls.column


def through(encoder: "Encoder", readings: Sequence[Reading]) -> list[Reading]:
    """With the encoder's tokens in place of its inputs. What is missing stays so."""
    tokens = iter(encoder.tokens([own.tokens for own in readings if own.present]))
    return [own._replace(tokens=next(tokens)) if own.present else own for own in readings]


STREAMS = Registry[type[Stream]]("stream")


def register_stream(name: str) -> Callable[[type[Stream]], type[Stream]]:
    """A decorator that lets models read a subclass of `Stream` under `name`."""
    return STREAMS.register(name)


def all_streams() -> dict[str, type[Stream]]:
    """The text, the picture, and then the others by name."""
    return {name: STREAMS[name] for name in ("text", "image", *STREAMS.names())}


def other_columns() -> tuple[str, ...]:
    """The columns that streams read, beyond those that the table reader has options for."""
    columns = dict.fromkeys(stream.column for stream in all_streams().values())
    return tuple(name for name in columns if name not in ("text", "image", "video", CONVERSATION))
