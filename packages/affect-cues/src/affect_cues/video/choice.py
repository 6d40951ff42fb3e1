"""Stages 3 to 6 of NAPS: which of the people speaks, by their lips and, beyond it, by the voice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .sync import agreement
from .tracks import PATIENCE, Track
from .voice import Contour

FRONTAL, PROFILE = np.radians([30, 53])
"""The second yaw leaves a mouth 0.7 of its width at the first, as the paper's two widths do."""
LEAST_FRONTAL, TOGETHER = 0.35, 0.3
LEAST_VARIATION, LEAST_RATE, FEWEST_CHANGES = 0.3, 1.0, 3  # the paper's 0.04 a frame, at 25 fps
JITTER = 0.015  # of the opening; the model's error from one frame to the next stays within it
LEAST_AGREEMENT, CLEAR_LEAD = 0.3, 0.5


class Choice(NamedTuple):
    pick: int
    reason: str
    sure: bool


class Lips(NamedTuple):
    """The paper's CV, its N_trans, and its DR for each second."""

    variation: float
    changes: int
    rate: float

    @classmethod
    def of(cls, track: Track) -> "Lips":
        if not (valid := (weights := pose_weights(track)) > 0).any():
            return cls(0, 0, 0)
        opening = track.rows["opening"][valid].clip(min=0)
        mean = np.average(opening, weights=weights[valid])
        deviation = np.average((opening - mean) ** 2, weights=weights[valid]) ** 0.5
        states = opening[abs(opening - mean) > JITTER] > mean
        changes = int(np.count_nonzero(np.diff(states)))
        seconds = max(seconds_seen(track.times[valid]), PATIENCE)
        return cls(float(deviation / max(mean, 2 * JITTER)), changes, changes / seconds)

    @property
    def tier(self) -> int:
        if self.variation >= LEAST_VARIATION and self.rate >= LEAST_RATE:
            return 1
        return 2 if self.changes >= FEWEST_CHANGES else 3


def pose_weights(track: Track) -> np.ndarray:
    yaw = abs(track.rows["yaw"])
    return np.select([yaw <= FRONTAL, yaw <= PROFILE], [1, 0.5])


def seconds_seen(times: np.ndarray) -> float:
    steps = np.diff(times)
    return float(steps[steps <= PATIENCE].sum())


def choose(tracks: Sequence[Track], voice: Contour | None) -> Choice:
    """For at least one track, with the longest first. Without a voice, it is the paper's rule."""
    if len(tracks) == 1:
        return Choice(0, "the only person in the clip", True)
    if voice and voice.sounding.any():
        scores = np.array([agreement(track, voice) for track in tracks])
        second, best = np.sort(scores)[-2:]
        if best >= LEAST_AGREEMENT:
            sure = bool(best - second >= CLEAR_LEAD)
            return Choice(int(scores.argmax()), "the lips move with the voice", sure)
    frontal = [
        n for n, own in enumerate(tracks) if (pose_weights(own) == 1).mean() >= LEAST_FRONTAL
    ]
    first, *others = candidates = frontal or range(len(tracks))
    if not others:
        return Choice(first, "the only person who faces the camera", True)
    if np.isin(tracks[others[0]].times, tracks[first].times).mean() < TOGETHER:
        return Choice(first, "on screen longest, and mostly alone", False)
    lips = {n: Lips.of(tracks[n]) for n in candidates}
    pick = min(lips, key=lambda n: (lips[n].tier, -lips[n].variation * lips[n].rate))
    if lips[pick].tier == 3:
        return Choice(pick, "nobody's lips move clearly, and these move most", False)
    return Choice(pick, "the lips move most", sum(own.tier < 3 for own in lips.values()) == 1)
