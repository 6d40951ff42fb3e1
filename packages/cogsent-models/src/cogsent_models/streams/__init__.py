"""From posts to cues and tokens, with a module for each stream. Nothing here imports torch."""

from . import face, image, text, turns, voice

__all__ = ["face", "image", "text", "turns", "voice"]
