"""The `speaker` group: the speaker's expression and movement over time."""

import math

import numpy as np

from ..columns import Cue
from ..image.face import EMOTIONS
from .choice import Lips, pose_weights
from .tracks import PATIENCE, Track

VALENCE = np.array([{"joy": 1, "surprise": 0, "neutral": 0}.get(name, -1) for name in EMOTIONS])
"""Joy, less anger, disgust, fear and sadness."""

_FER = "A classifier trained on FER-2013 (Goodfellow et al., 2013)"
_MESH = "A model taught by FaceMesh (Kartynnik et al., 2019)"
CUES = (
    *(
        Cue(f"speaker_{name}", f"Mean probability of the expression {name}", "0 to 1", _FER)
        for name in EMOTIONS
    ),
    Cue(
        "speaker_valence_spread",
        "Deviation over time of joy less the four negative expressions",
        "0 to 1",
        _FER,
    ),
    Cue(
        "speaker_valence_change",
        "That valence in the second half, less that in the first",
        "-2 to 2",
        _FER,
    ),
    Cue(
        "speaker_lip_opening",
        "Mean gap between the lips, over the mouth's width",
        "0 to about 1",
        _MESH,
    ),
    Cue("speaker_lip_spread", "Standard deviation of that gap", "0 or more", _MESH),
    Cue("speaker_lip_rate", "Changes between open and closed lips a second", "0 or more", _MESH),
    Cue(
        "speaker_mouth_width",
        "Mean width of the mouth, over that of both eyes",
        "About 0.4 to 0.8",
        _MESH,
    ),
    Cue(
        "speaker_eye_opening", "Mean height of the eyes, over their width", "0 to about 0.5", _MESH
    ),
    Cue(
        "speaker_brow_spread",
        "Deviation of the brows' height, over the width of both eyes",
        "0 or more",
        _MESH,
    ),
    Cue("speaker_turning", "Standard deviation of the head's yaw", "0 or more degrees", _MESH),
    Cue("speaker_nodding", "Standard deviation of the head's pitch", "0 or more degrees", _MESH),
    Cue(
        "speaker_frontal_share",
        "Share of the frames with a yaw of at most 30 degrees",
        "0 to 1",
        _MESH,
    ),
    Cue(
        "speaker_motion",
        "Median speed of the head across the frame",
        "Face heights a second",
        "The face detector",
    ),
)


def cues_of_track(track: Track | None) -> dict[str, float]:
    """Missing values without a speaker."""
    if track is None:
        return dict.fromkeys((cue.name for cue in CUES), math.nan)
    rows, steps = track.rows, np.diff(track.times)
    emotions = rows["emotions"][np.isfinite(rows["emotions"][:, 0])].astype(float)
    valence, half = emotions @ VALENCE, len(emotions) // 2
    moves = np.hypot(np.diff(rows["x"]), np.diff(rows["y"])) / rows["height"][1:]
    speeds = moves[near := (steps > 0) & (steps <= PATIENCE)] / steps[near]
    values = (
        *(emotions.mean(0) if len(emotions) else [math.nan] * len(EMOTIONS)),
        valence.std() if half else math.nan,
        valence[-half:].mean() - valence[:half].mean() if half else math.nan,
        rows["opening"].clip(min=0).mean(),
        rows["opening"].clip(min=0).std(),
        Lips.of(track).rate,
        rows["mouth_width"].mean(),
        rows["eye_opening"].mean(),
        rows["brow_height"].std(),
        np.degrees(rows["yaw"].std()),
        np.degrees(rows["pitch"].std()),
        np.mean(pose_weights(track) == 1),
        np.median(speeds) if len(speeds) else math.nan,
    )
    return {cue.name: float(value) for cue, value in zip(CUES, values, strict=True)}
