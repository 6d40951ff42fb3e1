"""NAPS: who speaks in a clip, and where they are."""

from dataclasses import dataclass

import cv2

from ..errors import InputError
from ..sources import Sources
from .choice import choose
from .read import Clip, ClipSource, read_clip
from .sightings import SEARCH_EVERY, Watcher
from .tracks import CUT, JOLT, Track, Tracker
from .voice import Contour

RATE, SIDE = 30, 384  # the most frames a second, and their shorter side


@dataclass(frozen=True)
class Speaker:
    """What `find_speaker` found.

    Attributes:
        tracks: Up to five people, with the one who is seen longest first.
        pick: The speaker's position among them. None if the clip shows no face.
        reason: Why, in words.
        sure: False for a close call, and in the low-light mode.
        low_light: Whether only faint traces of faces in dark frames were found.
        cuts: The times at which a new shot begins, in seconds.
        size: The width and height of the frames to which the boxes refer.
        frames: How many frames were analysed.
        status: ``"ok"``, or what is wrong with the file.
    """

    tracks: list[Track]
    pick: int | None
    reason: str
    sure: bool
    low_light: bool
    cuts: list[float]
    size: tuple[int, int]
    frames: int
    status: str

    @property
    def track(self) -> Track | None:
        """The speaker's."""
        return None if self.pick is None else self.tracks[self.pick]


def find_speaker(video: ClipSource, *, sound: bool = True, sources: Sources = Sources()) -> Speaker:
    """Track the faces in a video, and pick the one that speaks.

    These are our readings of the stages of NAPS, from the paper on DS-TAFNet:

    - Tracking. The detector searches four times a second, and at once when a face moves or the
      shot changes. Faces are matched between frames by the Hungarian method, on the overlap of
      their boxes and the likeness of their looks in equal parts.
    - Merging. Pieces of tracks are joined if their mean looks are alike, the likest first, but
      never two that share a frame. The five longest stay.
    - Profiles. A person who faces the camera, within 30 degrees, in under 35% of their frames is
      left out, unless all are.
    - The kind of scene. If the two longest tracks share under 30% of the shorter one's frames, the
      longest is the speaker.
    - The lips. A frame weighs 1 up to a yaw of 30 degrees, and 0.5 up to 53. CV is the weighted
      deviation of the lips' opening over its mean, and DR the changes between open and closed in a
      second.
    - The pick. The highest CV × DR wins among those with a CV of 0.3 and a DR of 1, or else among
      those with three changes, or else among all.
    - Steadying. A square follows the face by a moving average, and starts anew at a cut or a jump.

    Dark frames are brightened. If no clear face is found, faint ones in those frames count from
    three frames on, and the pick is called unsure.

    Args:
        video: A path, a file's bytes or a `Clip`. One that cannot be read raises `InputError`.
        sound: Whether to prefer lips that move with the voice. Without, the rule is the paper's.
        sources: The face detector to use.
    """
    clip = read_clip(video)
    if not clip.is_readable:
        raise InputError(f"Cannot read the clip: {clip.status}.")
    return speaker_of(clip, Contour.of(clip.sound()) if sound else None, sources)


def speaker_of(
    clip: Clip,
    voice: Contour | None,
    sources: Sources,
    side: int = SIDE,
    every: float = SEARCH_EVERY,
) -> Speaker:
    watch, tracker, cuts = Watcher(sources.detector, every), Tracker(), []
    frames, size, before = 0, (0, 0), None
    for time, pixels in clip.frames(RATE, side):
        frames, size = frames + 1, (pixels.shape[1], pixels.shape[0])
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[::4, ::4]
        change = 0 if before is None else float(cv2.absdiff(grey, before).mean())
        if change > CUT:
            cuts.append(time)
        tracker.add(time, watch(time, pixels, cut=change > JOLT), change)
        before = grey
    tracks, low_light = tracker.tracks(frames)
    pick, reason, sure = choose(tracks, voice) if tracks else (None, "no face was found", False)
    reason += ", but the light is too low to be sure" * low_light
    sure = sure and not low_light
    return Speaker(tracks, pick, reason, sure, low_light, cuts, size, frames, clip.status)
