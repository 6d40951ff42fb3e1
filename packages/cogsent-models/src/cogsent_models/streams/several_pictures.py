"""One reading for a post that has several pictures, whatever their order."""

from collections.abc import Callable, Sequence

import numpy as np
from affect_cues import picture_notes

from cogsent_models.notes import Kind, Note, status_of
from cogsent_models.streams.picture_words import IMAGE_TEXT
from cogsent_models.streams.stream import Reading

COUNTED = "counted"
"""The fact that gives the position of the picture that was chosen."""

Choose = Callable[[list[Reading]], Reading]


def as_one(pictures: Sequence[Reading], choose: Choose) -> Reading:
    """The chosen picture, with the words and the notes of all."""
    if len(pictures) == 1:
        return pictures[0]
    faults = picture_notes([status_of(own.notes) for own in pictures])
    notes = tuple(Note(Kind.UNREADABLE, words) for words in faults)
    by_key = {own.key: own for own in pictures if own.present}
    if not (readable := [by_key[key] for key in sorted(by_key)]):
        return pictures[0]._replace(notes=notes)
    chosen = choose(readable)
    words = dict.fromkeys(filter(None, (own.facts.get(IMAGE_TEXT) for own in readable)))
    place = [own.key for own in pictures].index(chosen.key)
    return chosen._replace(notes=notes, facts={IMAGE_TEXT: "\n".join(words), COUNTED: str(place)})


def average(pictures: list[Reading]) -> Reading:
    """For training, when no network can choose yet. A tuned encoder needs one real picture."""
    first = pictures[0]
    if first.tokens.dtype == np.uint8:
        return first
    return first._replace(
        cues=np.mean([own.cues for own in pictures], 0),
        tokens=np.mean([own.tokens for own in pictures], 0),
    )
