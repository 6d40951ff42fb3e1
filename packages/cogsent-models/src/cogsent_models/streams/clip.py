"""What the streams of a clip share: its key, its notes, and the times of their tokens."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from affect_cues import Clip, pictures_in

from cogsent_models.arrays import digest, sha256_of
from cogsent_models.encoders import hub
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.notes import Kind, Note
from cogsent_models.streams.stream import Reading, Stream

VIDEO = "video"
WHISPER = Checkpoint(name := "openai/whisper-base", hub.COMMITS[name])
SPANS = "spans"
"""The fact that has the start and the end of each token, in seconds, as JSON."""
LARGEST_HASHED = 2**30


class ClipStream(Stream):
    column, sequential, at_once = VIDEO, True, 32

    def identify(self, cells: Sequence[Any]) -> list[tuple[str, Any]]:
        return [(key_of(cell), cell) for cell in cells]

    @classmethod
    def lacking(cls, clip: Clip, what: str) -> Reading:
        return cls.missing()._replace(notes=notes_of(clip, lacks=what))


def notes_of(clip: Clip, lacks: str | None = None) -> tuple[Note, ...]:
    """The clip's faults. For one that can be read, also what it `lacks`."""
    if not clip.is_readable:
        return (Note(Kind.MISSING if clip.status == "no video" else Kind.UNREADABLE, clip.status),)
    absent = [Note(Kind.MISSING, f"no {lacks}")] if lacks else []
    return (*(Note(Kind.CUT, fault) for fault in clip.faults), *absent)


def key_of(cell: Any) -> str:
    """Equal for equal content. A huge file goes by its path, size and time."""
    first, *more = pictures_in(cell) or [None]
    first = first.file if isinstance(first, Clip) else first
    if isinstance(first, bytes):
        return digest(hashlib.sha256(first).hexdigest(), bool(more))
    if isinstance(first, str | os.PathLike):
        with suppress(OSError, ValueError):  # read_clip names the fault
            if (path := Path(first).resolve()).is_file():
                status = path.stat()
                return digest(_hashed(path, status.st_size, status.st_ctime_ns), bool(more))
    return digest(str(first))


@lru_cache(256)
def _hashed(path: Path, size: int, changed: int) -> str:
    return digest(path, size, changed) if size > LARGEST_HASHED else sha256_of(path)


def spans_fact(spans: Any) -> dict[str, str]:
    return {SPANS: json.dumps(np.round(spans, 2).tolist())}


def spans_of(reading: Reading) -> np.ndarray:
    """(tokens, 2)"""
    return np.reshape(json.loads(reading.facts.get(SPANS, "[]")), (-1, 2))
