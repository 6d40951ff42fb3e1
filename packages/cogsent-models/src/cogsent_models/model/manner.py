"""How a speaker's face and voice count, for a model of sentiment that learned from no clips.

Each is judged by a logistic regression on its mean token (see training/train_manner.py). They
decide only as far as the words leave the sentiment open.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax

from cogsent_models.streams.stream import Reading

WEIGHTS = Path(__file__).parents[1] / "pretrained" / "manner.safetensors"
CLASSES, NEUTRAL = ["negative", "neutral", "positive"], 1
JUDGED = ("face", "voice")
FRAMES_OF_A_TALKER, FRAMES_OF_A_FACE = 0.2, 0.4


@cache
def _weights() -> dict[str, np.ndarray]:
    return load_file(WEIGHTS)


def judge(name: str, reading: Reading) -> np.ndarray:
    """The probability of each of CLASSES by the face or the voice alone. NaN if it is missing."""
    if not reading.present:
        return np.full(len(CLASSES), np.nan)
    mean = reading.tokens.mean(0, dtype=float)
    return softmax(_weights()[f"{name}/weight"] @ mean + _weights()[f"{name}/bias"])


def with_manner(
    post: np.ndarray, words: np.ndarray, face: np.ndarray, voice: np.ndarray
) -> np.ndarray:
    """A post's probabilities, from those of the network, its words alone, its face and its voice.

    Any may be NaN. The words' neutral share is what they leave open, and the speaker decides it.
    Where the speaker is neutral too, it stays with the network, which has read the pictures.
    """
    if not (there := [own for own in (face, voice) if _known(own)]):
        return post
    manner = softmax(np.log(there).sum(0) / len(there) ** 0.5)  # they are not independent
    if not _known(post):
        return manner
    if _known(face) and not _known(words):
        # The frames then show that same face, and one still of a calm face often looks glum.
        share = FRAMES_OF_A_TALKER if _known(voice) else FRAMES_OF_A_FACE
        return share * post + (1 - share) * manner
    openness = words[NEUTRAL] if _known(words) else 1
    polar = openness * np.where(np.arange(len(manner)) == NEUTRAL, 0, manner)
    return (1 - polar.sum()) * post + polar


def _known(probabilities: np.ndarray) -> bool:
    return bool(np.isfinite(probabilities[0]))
