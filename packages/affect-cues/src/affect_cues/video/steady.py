"""Stage 7 of NAPS: a square that follows the speaker's face without shaking."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..image.boxes import Box, upright
from ..image.pixels import Pixels
from .read import Clip
from .speaker import Speaker
from .tracks import PATIENCE, Track

SIDE, SPAN = 224, 1.5  # pixels, and heights of the face's box
SMOOTHING, PAPER_RATE = 0.1, 25  # the paper's share of each new frame, at so many frames a second
MOST_ZOOM, MOST_SHIFT = 0.3, 0.15  # of the square's side, and of the frame's width
SHARPEST = 720  # the shorter side of the frames from which faces are cut


class Window:
    """The steadied place of one track, at any time."""

    def __init__(self, track: Track, speaker: Speaker) -> None:
        self.times, (self.width, _) = track.times, speaker.size
        self.places = np.column_stack([track.rows[name] for name in ("x", "y", "height")])
        shots, steps = np.searchsorted(speaker.cuts, self.times + 1e-3), np.diff(self.times)
        self.follows = np.r_[False, (steps <= PATIENCE) & (np.diff(shots) == 0), False]
        for n in np.flatnonzero(self.follows):
            before, change = self.places[n - 1], self.places[n] - self.places[n - 1]
            jump = (
                abs(change[2]) > MOST_ZOOM * before[2] or abs(change[0]) > MOST_SHIFT * self.width
            )
            self.follows[n] = not jump
            if not jump:
                self.places[n] -= (1 - SMOOTHING) ** (PAPER_RATE * steps[n - 1]) * change

    def at(self, time: float, width: int) -> Box | None:
        """In a frame of this width. None while the person is not seen."""
        n = int(np.searchsorted(self.times, time + 1e-3)) - 1
        if n < 0 or not (self.follows[n + 1] or time - self.times[n] < 0.02):
            return None
        place = self.places[n]
        if self.follows[n + 1]:
            share = (time - self.times[n]) / max(self.times[n + 1] - self.times[n], 1e-3)
            place = place + share * (self.places[n + 1] - place)
        x, y, height = (place * width / self.width).tolist()
        return Box(x, y, height, height)

    def face(self, time: float, frame: Pixels, side: int = SIDE) -> Pixels:
        """It is black while the person is not seen."""
        box = self.at(time, frame.shape[1])
        return upright(frame, box, SPAN, side) if box else np.zeros((side, side, 3), np.uint8)


def speaker_faces(
    clip: Clip, speaker: Speaker, times: Sequence[float], side: int = SIDE
) -> Iterator[Pixels]:
    """The speaker's steadied face, as an RGB square, at each of these rising times."""
    if speaker.track:
        window, frames = Window(speaker.track, speaker), clip.frames_at(times, SHARPEST)
        yield from (window.face(t, frame, side) for t, frame in zip(times, frames, strict=False))
