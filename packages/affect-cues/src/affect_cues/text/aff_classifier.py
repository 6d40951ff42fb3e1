"""What every emotion classifier behind the `aff` group takes and gives."""

from typing import Protocol

EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral")
MAX_TOKENS = 128


class Classifier(Protocol):
    def __call__(self, text: str) -> tuple[list[float], bool]:
        """The probabilities in the order of `EMOTIONS`, and whether the text had to be cut."""
