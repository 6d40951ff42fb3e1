"""CEREBRAL, which places a post in the Hourglass of Emotions and reasons about it."""

from . import model

__all__ = ["model"]
