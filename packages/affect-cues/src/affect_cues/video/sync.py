"""Whether a person's lips move with the voice.

Loudness alone says little, as lips open to breathe and nearly close for a loud "oo". The spectrum
tells such sounds apart. Two pairs of weighted sums, of its bands and of the lips' opening and
width, rise and fall together in a speaker (see training/train_sync.py).
"""

import json
from functools import cache
from pathlib import Path

import lazy_loader
import numpy as np

from .tracks import Track
from .voice import PER_SECOND, Contour

scipy = lazy_loader.load("scipy")  # texts and pictures need none of it

WEIGHTS = Path(__file__).with_name("sync.json")
LEAD, REACH, SLOW = 0.02, 0.1, 0.3
"""Seconds: that lips lead the sound by, that count around speech, and that make change drift."""
STILL = 0.2  # of a talking mouth's variance; lips that move less cannot agree by chance
SYLLABLES = 5  # a second, which is about how many independent values there are


@cache
def _weights() -> dict[str, np.ndarray]:
    return {name: np.array(own) for name, own in json.loads(WEIGHTS.read_bytes()).items()}


def paired(track: Track, voice: Contour) -> tuple[np.ndarray, np.ndarray, float]:
    """The quick changes of the bands and the lips in each frame with sound, and their seconds."""
    at = np.round((track.times + LEAD) * PER_SECOND).astype(int).clip(max=len(voice.level) - 1)
    heard = scipy.ndimage.maximum_filter1d(voice.sounding, round(2 * REACH * PER_SECOND) + 1)[at]
    at, rows = at[heard], track.rows[heard]
    if len(at) < 4:
        return np.zeros((0, voice.bands.shape[1])), np.zeros((0, 2)), 0
    near = (at[:, None] + np.arange(-3, 4)).clip(0, len(voice.level) - 1)
    floor = np.quantile(voice.level, 0.99) - 45
    bands = np.logaddexp(voice.bands[near] / 4.343, floor / 4.343).mean(1, dtype=float)  # in nepers
    lips = np.column_stack([rows["opening"], 3 * rows["mouth_width"]])
    return _quick(bands, at), _quick(lips, at), len(at) * np.median(np.diff(at)) / PER_SECOND


def _quick(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Less their local mean, for values at uneven times."""
    places, sums = (at - at[0]) // 4, np.zeros(((at[-1] - at[0]) // 4 + 1, values.shape[1] + 1))
    np.add.at(sums, places, np.column_stack([values, np.ones(len(at))]))
    local = scipy.ndimage.gaussian_filter1d(sums, SLOW * PER_SECOND / 4, 0, mode="constant")[places]
    return values - local[:, :-1] / local[:, -1:]


def agreement(track: Track, voice: Contour) -> float:
    """In standard errors, so about 0 for lips that have nothing to do with the sound."""
    bands, lips, seconds = paired(track, voice)
    if not seconds:
        return 0
    weights = _weights()
    heard, seen, usual = bands @ weights["bands"], lips @ weights["lips"], weights["correlations"]
    found = (heard * seen).mean(0) / np.sqrt((heard.var(0) + 1e-6) * (seen.var(0) + STILL))
    return float(found @ usual / np.linalg.norm(usual) * np.sqrt(SYLLABLES * seconds))
