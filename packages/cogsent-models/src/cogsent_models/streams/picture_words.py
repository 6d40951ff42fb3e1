"""The words in a post's picture, which count as the author's own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from affect_cues import in_threads, picture_words, text_of

from cogsent_models.streams.image import ImageStream
from cogsent_models.streams.stream import Reading

GATE = "words"
"""The part of a model's weights that says which pictures to read. Without it none is read."""
IMAGE_TEXT = "image_text"
UNREAD = "picture has illegible words"


def carries_words(picture: Reading, gate: Mapping[str, Any]) -> bool:
    """A logistic regression on the encoder's summary, so that a photograph costs nothing more."""
    return picture.present and picture.tokens[0] @ np.asarray(gate["weight"]) > -float(gate["bias"])


def read_words(cells: Sequence[Any]) -> list[Reading]:
    """The words of each picture, in the form that the cache keeps."""
    found = in_threads(picture_words, cells)
    return [Reading(np.zeros(0), facts={} if own is None else {IMAGE_TEXT: own}) for own in found]


def with_facts(picture: Reading, words: Reading | None) -> Reading:
    """A screenshot says nothing but its words, so without them it counts as unreadable."""
    if words is None:
        return picture
    return picture._replace(facts=words.facts) if words.facts else ImageStream.missing(UNREAD)


def with_words(typed: Any, words: str | None) -> Any:
    """What was typed comes last, as a comment on the picture. Memes' capitals are no shouting."""
    if not words:
        return typed
    capitals = sum(map(str.isupper, words)) > 2 * sum(map(str.islower, words))
    return f"{words.capitalize() if capitals else words}\n{text_of(typed)[0]}".strip()
