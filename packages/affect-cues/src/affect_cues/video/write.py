"""Write the speaker's steadied face, or the whole clip with a box on each person."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from heapq import merge
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..image.pixels import Pixels
from .read import SAMPLE_RATE, Clip
from .speaker import Speaker
from .steady import SHARPEST, Window

MOST_FRAMES, TICK = 30, Fraction(1, 1000)
GREEN, WHITE = (40, 220, 90), (255, 255, 255)

Frames = Iterable[tuple[float, Pixels]]


def face_frames(clip: Clip, speaker: Speaker) -> Frames:
    window = Window(speaker.tracks[speaker.pick or 0], speaker)
    return ((t, window.face(t, frame)) for t, frame in clip.frames(MOST_FRAMES, SHARPEST))


def preview_frames(clip: Clip, speaker: Speaker) -> Frames:
    windows = [Window(track, speaker) for track in speaker.tracks]
    for time, frame in clip.frames(MOST_FRAMES):
        for number, window in enumerate(windows):
            if box := window.at(time, frame.shape[1]):
                left, top, right, bottom = map(round, box.corners)
                picked = number == speaker.pick
                name, colour = f"{number + 1}{' speaks' * picked}", GREEN if picked else WHITE
                cv2.rectangle(frame, (left, top), (right, bottom), colour, 1 + picked)
                place = left, max(top - 6, 14)
                cv2.putText(frame, name, place, cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1 + picked)
        yield time, frame


def write_mp4(path: Path, frames: Frames, clip: Clip) -> None:
    """H.264, with the clip's sound."""
    import av

    with path.open("wb") as file, av.open(file, "w", "mp4") as container:
        video = container.add_stream("libx264", MOST_FRAMES, {"preset": "veryfast"}, time_base=TICK)
        audio = container.add_stream("aac", SAMPLE_RATE, layout="mono") if clip.has_sound else None

        def pictures() -> Iterator[tuple[Any, Any]]:
            last = -1
            for time, pixels in frames:
                even = np.pad(pixels, [(0, n % 2) for n in pixels.shape[:2]] + [(0, 0)], "edge")
                if last < 0:
                    video.cctx.height, video.cctx.width, _ = even.shape
                frame = av.VideoFrame.from_ndarray(even, "rgb24")
                frame.pts = last = max(round(time / TICK), last + 1)
                frame.time_base = TICK
                yield frame, video

        def sounds() -> Iterator[tuple[Any, Any]]:
            done = 0
            for block in clip.sound():
                frame = av.AudioFrame.from_ndarray(block[None], "flt", "mono")
                frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
                frame.pts, done = done, done + len(block)
                yield frame, audio

        for frame, stream in merge(pictures(), sounds(), key=lambda own: own[0].time):
            container.mux(stream.encode(frame))
        for stream in container.streams:
            container.mux(stream.encode(None))  # type: ignore[attr-defined]
