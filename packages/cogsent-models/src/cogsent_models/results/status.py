"""Which of its readings' notes a post's `status` gives."""

from collections.abc import Collection, Iterator, Mapping

from cogsent_models.notes import Kind, Note
from cogsent_models.streams.clip import VIDEO
from cogsent_models.streams.stream import STREAMS, Reading
from cogsent_models.streams.transcript import CLIP


def notes_of(
    post: Mapping[str, Reading], columns: Collection[str], read: Collection[str]
) -> Iterator[Note]:
    """For the columns that were given, and a model that reads these streams."""
    for column in columns:
        names = [name for name in read if STREAMS[name].column == column]
        if column == VIDEO:
            yield from _of_clip(post, [CLIP, *names], read)
        elif names:
            yield from (note for name in names for note in post[name].notes)
        else:
            yield Note(Kind.IGNORED, f"this model reads no {column}s")


def _of_clip(post: Mapping[str, Reading], names: list[str], read: Collection[str]) -> list[Note]:
    """It is no fault to lack speech or a face, unless that leaves nothing to read."""
    notes = list(dict.fromkeys(note for name in names for note in post[name].notes))
    if not any(post[name].present for name in read):
        return notes or [Note(Kind.MISSING, "nothing in the video that this model reads")]
    return [own for own in notes if own.kind is not Kind.MISSING or own.words == f"no {VIDEO}"]
