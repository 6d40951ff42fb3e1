"""Which of its readings' notes a post's `status` gives."""

from collections.abc import Collection, Iterator, Mapping

from cogsent_models.notes import Kind, Note
from cogsent_models.streams.clip import VIDEO
from cogsent_models.streams.stream import CONVERSATION, STREAMS, Reading
from cogsent_models.streams.transcript import CLIP, SECONDS


def notes_of(
    post: Mapping[str, Reading], columns: Collection[str], read: Collection[str]
) -> Iterator[Note]:
    """For the columns that were given, and a model that reads these streams."""
    has_clip = CLIP in post and bool(float(post[CLIP].facts[SECONDS]))  # so it needs no more
    for column in (own for own in columns if own != CONVERSATION):
        names = [name for name in read if STREAMS[name].column == column]
        if column == VIDEO:
            yield from _of_clip(post, [CLIP, *names], read)
        elif names:
            notes = (note for name in names for note in post[name].notes)
            yield from (own for own in notes if own.kind is not Kind.MISSING or not has_clip)
        else:
            yield Note(Kind.IGNORED, f"this model reads no {column}s")


def _of_clip(post: Mapping[str, Reading], names: list[str], read: Collection[str]) -> list[Note]:
    """Lacking a clip, speech or a face is no fault, unless that leaves nothing to read."""
    notes = list(dict.fromkeys(note for name in names for note in post[name].notes))
    if not any(post[name].present for name in read):
        return notes or [Note(Kind.MISSING, "nothing in the video that this model reads")]
    return [own for own in notes if own.kind is not Kind.MISSING]
