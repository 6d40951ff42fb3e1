"""Many clips in, one table of cues out."""

import math
import os
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd

from ..columns import chosen_groups
from ..errors import InputError
from ..runtime import in_threads
from ..sources import Sources
from . import face, voice
from .read import Clip, ClipSource, read_clip
from .speaker import Speaker, speaker_of

VIDEO_GROUPS = {
    group: tuple(cue.name for cue in module.CUES)
    for group, module in {"speaker": face, "voice": voice}.items()
}


class Measured(NamedTuple):
    """A clip, its cues by name, and its speaker if that group was asked for."""

    clip: Clip
    cues: dict[str, float]
    speaker: Speaker | None


def measure_clip(
    video: ClipSource, groups: Iterable[str] = VIDEO_GROUPS, sources: Sources = Sources()
) -> Measured:
    """The cues of one clip, for a program that also needs the speaker's track."""
    clip, speaker, cues = read_clip(video), None, dict[str, float]()
    contour = voice.Contour.of(clip.sound())
    if "speaker" in groups:
        if sources.face != Sources.face:
            raise InputError("DeepFace reads no clips. Leave --face out, or the group speaker.")
        speaker = speaker_of(clip, contour, sources)
        cues |= face.cues_of_track(speaker.track)
    return Measured(
        clip, cues | (voice.cues_of_contour(contour) if "voice" in groups else {}), speaker
    )


def video_cues(
    videos: Iterable[Any] | ClipSource,
    *,
    groups: Iterable[str] | None = None,
    sources: Sources = Sources(),
) -> pd.DataFrame:
    """The cues of each video or sound file, as a table with one row per item.

    Args:
        videos: A list, Series or generator of paths or files' bytes. A Series keeps its index. A
            clip with no face, or no sound, has missing values in that group.
        groups: ``"speaker"``, ``"voice"`` or, by default, both. Only these are computed.
        sources: The face detector to use.

    Returns:
        The groups' columns, then `n_people` (with the group ``"speaker"``), `seconds` and
        `status`: "ok", or what was wrong with the file.

    >>> video_cues([None], groups="voice").loc[0, "status"]
    'no video'
    """
    chosen = chosen_groups(groups, VIDEO_GROUPS, "video")
    if isinstance(videos, pd.DataFrame):
        raise InputError("video_cues takes one column of clips, such as table['video'].")
    if isinstance(videos, str | bytes | os.PathLike) or not isinstance(videos, Iterable):
        videos = [videos]

    def row(video: Any) -> dict[str, Any]:
        clip, cues, speaker = measure_clip(video, chosen, sources)
        people = len(speaker.tracks) if speaker and clip.has_frames else math.nan
        return cues | {
            "n_people": people,
            "seconds": clip.seconds or math.nan,
            "status": clip.status,
        }

    columns = [*chain(*chosen.values()), *["n_people"] * ("speaker" in chosen), "seconds"]
    index = videos.index if isinstance(videos, pd.Series) else None
    table = pd.DataFrame(list(in_threads(row, videos)), index, [*columns, "status"])
    return table.astype(dict.fromkeys(columns, float) | {"status": "str"})
