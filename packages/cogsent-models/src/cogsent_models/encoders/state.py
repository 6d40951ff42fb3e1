"""The ways in which an encoder is used."""

from enum import Enum, auto


class State(Enum):
    FROZEN = auto()
    """It runs when a post is read, in the fastest precision, and its output is cached."""
    TUNED = auto()
    """It runs inside the training step, so a post's reading holds its input."""
    WRITTEN = auto()
    """It is a copy in float32, from which an ONNX graph is being written."""
