"""What a clip adds to a post's text and pictures: its spoken words, and a few of its frames."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from affect_cues import Clip, pictures_in, read_clip

from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.notes import Kind, Note
from cogsent_models.streams.clip import SPANS, notes_of, spans_fact, spans_of
from cogsent_models.streams.stream import Reading

CLIP = "clip"
"""A post with a video column has a reading of this name too, with these facts and its notes."""
TRANSCRIPT, PHRASES, SECONDS = "transcript", "phrases", "seconds"
FRAMES = 3
BLANK = 4  # a frame whose levels deviate by less shows nothing


def listen(whisper: Checkpoint, cells: Sequence[Any]) -> list[Reading]:
    """The words of each clip, in the form that the cache keeps."""
    return [_heard(whisper, read_clip(cell)) for cell in cells]


def _heard(whisper: Checkpoint, clip: Clip) -> Reading:
    from cogsent_models.encoders.speech import speech_in
    from cogsent_models.encoders.whisper import transcribe_all

    windows = speech_in(clip.sound()) if clip.has_sound else ()
    parts = [part for window in windows for part in transcribe_all(whisper, window)]
    spans = [(start, end) for part in parts for start, end, _ in part]
    phrases, understood = [words for part in parts for *_, words in part], list(map(bool, parts))
    notes = notes_of(clip, lacks=None if understood else "speech")
    if not all(understood):
        notes += (Note(Kind.CUT, f"{'some ' * any(understood)}speech not understood"),)
    facts = {
        TRANSCRIPT: " ".join(phrases),
        PHRASES: json.dumps(phrases),
        SECONDS: str(clip.seconds),
    }
    return Reading(np.zeros(0), notes=notes, facts=facts | spans_fact(spans))


def unheard(cell: Any) -> Reading:
    """For a post whose words are not needed."""
    clip = read_clip(cell)
    return Reading(
        np.zeros(0), notes=notes_of(clip), facts={SECONDS: str(clip.seconds), SPANS: "[]"}
    )


def phrases_of(heard: Reading) -> list[tuple[float, float, str]]:
    """The start, the end and the words of each."""
    phrases = json.loads(heard.facts.get(PHRASES, "[]"))
    return [(*span, words) for span, words in zip(spans_of(heard).tolist(), phrases, strict=True)]


def frames_of(cell: Any) -> dict[str, np.ndarray]:
    """The middle frame of each third of the clip, by what explanations call it."""
    times = ((np.arange(FRAMES) + 0.5) / FRAMES * (clip := read_clip(cell)).seconds).tolist()
    frames = zip(times, clip.frames_at(times), strict=False)
    return {f"frame at {t:.1f} s": own for t, own in frames if own[::4, ::4, 1].std() > BLANK}


def with_frames(pictures: Any, clip: Any) -> list[Any]:
    return [*pictures_in(pictures), *frames_of(clip).values()]
