"""How a speaker's face and voice count, for a model of sentiment that learned from no clips.

Each is judged by a logistic regression on its mean token (see training/train_manner.py). They
decide only as far as the words leave the sentiment open.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax

from cogsent_models.streams.stream import Reading

WEIGHTS = Path(__file__).parents[1] / "pretrained" / "manner.safetensors"
CLASSES, NEUTRAL = ["negative", "neutral", "positive"], 1
JUDGED = ("face", "voice")


@cache
def _weights() -> dict[str, np.ndarray]:
    return load_file(WEIGHTS)


def judge(name: str, reading: Reading) -> np.ndarray:
    """The probability of each of CLASSES by the face or the voice alone. NaN if it is missing."""
    if not reading.present:
        return np.full(len(CLASSES), np.nan)
    mean = reading.tokens.mean(0, dtype=float)
    return softmax(_weights()[f"{name}/weight"] @ mean + _weights()[f"{name}/bias"])


def with_manner(post: np.ndarray, words: np.ndarray, judged: Iterable[np.ndarray]) -> np.ndarray:
    """A post's probabilities, from those of the network, its words alone, its face and its voice.

    Any may be NaN. The words' neutral share is what they leave open, and the speaker decides it.
    Where the speaker is neutral too, it stays with the network, which has read the pictures.
    """
    if not (there := [own for own in judged if np.isfinite(own[0])]):
        return post
    manner = softmax(np.log(there).sum(0) / len(there) ** 0.5)  # they are not independent
    if np.isnan(post[0]) or np.isnan(words[0]):
        return manner if np.isnan(post[0]) else _decided(post, manner, 1)
    return _decided(post, manner, words[NEUTRAL])


def _decided(post: np.ndarray, manner: np.ndarray, openness: float) -> np.ndarray:
    polar = np.where(np.arange(len(manner)) == NEUTRAL, 0, manner)
    return (1 - openness * polar.sum()) * post + openness * polar
