"""The stream of a post's earlier turns, with one token for each."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from affect_cues import Turn

from cogsent_models.arrays import chunks, digest
from cogsent_models.streams.stream import CONVERSATION, STREAMS, Reading, Stream, register_stream

TURNS = "turns"

Read = Callable[[dict[str, list[Any]]], Iterable[Mapping[str, Reading]]]


@register_stream(TURNS)
class TurnsStream(Stream):
    """A token has each other stream's cues and summary in turn, and NaN for one that is missing.

    It is read by `read_turns`, as it needs those streams.
    """

    column, sequential = CONVERSATION, True
    groups: ClassVar = {}
    labels: ClassVar = {TURNS: "The earlier turns"}

    @classmethod
    def missing(cls, why: str | None = None) -> Reading:
        """A first turn has no fault."""
        return super().missing()._replace(notes=())


def read_turns(
    cells: Iterable[Turn | None], read: Read, widths: Mapping[str, int]
) -> Iterator[Reading]:
    """`read` gives the readings of posts, and `widths` has that of each stream's tokens."""
    for turns in chunks(cells, Stream.at_once):
        posts = {id(post): post for turn in turns if turn for post in turn.earlier}
        columns = dict.fromkeys(column for post in posts.values() for column in post)
        readings = read({name: [post.get(name) for post in posts.values()] for name in columns})
        tokens = {key: _token(own, widths) for key, own in zip(posts, readings, strict=True)}
        for turn in turns:
            rows = [tokens[id(post)] for post in turn.earlier] if turn else []
            rows = [row for row in rows if np.isfinite(row).any()]
            reading = TurnsStream.missing()._replace(key=digest(turn.conversation) if turn else "")
            yield reading._replace(tokens=np.stack(rows)) if rows else reading


def _token(post: Mapping[str, Reading], widths: Mapping[str, int]) -> np.ndarray:
    parts = []
    for name, width in widths.items():
        cues, tokens = (own := post[name])[:2]
        if own.present:
            parts += [cues, tokens.mean(0, np.float32) if STREAMS[name].sequential else tokens[0]]
        else:
            parts.append(np.full(len(cues) + width, np.nan))
    return np.concatenate(parts, dtype=np.float32)
