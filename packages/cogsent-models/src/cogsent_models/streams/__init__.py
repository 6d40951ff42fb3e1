"""From posts to cues and tokens, with a module for each stream. Nothing here imports torch."""

from . import image, text

__all__ = ["image", "text"]
