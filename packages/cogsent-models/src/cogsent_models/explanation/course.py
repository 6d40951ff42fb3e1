"""The course of a clip's sentiment, by scoring each stretch of it as a post of its own."""

import json
import math
from itertools import pairwise
from typing import Any

import numpy as np
from affect_cues import read_clip

from cogsent_models.arrays import chunks
from cogsent_models.explanation.findings import Moment, PickedSpeaker
from cogsent_models.model.in_torch import TorchPredictor
from cogsent_models.results.tasks import Classes
from cogsent_models.streams.clip import ClipStream, spans_of
from cogsent_models.streams.face import SPEAKER
from cogsent_models.streams.featurizer import Post
from cogsent_models.streams.stream import POST, STREAMS, Reading
from cogsent_models.streams.transcript import CLIP, SECONDS, phrases_of

MOST_MOMENTS, WORDLESS = 16, 2.0
"""A clip without words is cut into stretches of at least WORDLESS seconds."""


def course_of(model: TorchPredictor, post: Post) -> list[Moment]:
    """Pictures and typed words belong to no moment, so they are left out."""
    has_course = CLIP in post and model.task == Classes()
    if not (stretches := _stretches(post[CLIP]) if has_course else []):
        return []
    streams = {name: own for name, own in post.items() if name != CLIP}
    posts = [
        {name: _during(name, own, start, end) for name, own in streams.items()}
        for start, end, _ in stretches
    ]
    if "text" in model.config.streams:
        texts = model.featurizer.without_cache().read("text", [words for *_, words in stretches])
        posts = [own | {"text": text} for own, text in zip(posts, texts, strict=True)]
    shares = model.shares(posts)

    def verdict(name: str, number: int) -> str | None:
        own = shares[name][number] if name in shares else [math.nan]
        return None if math.isnan(own[0]) else model.classes[int(np.argmax(own))]

    return [
        Moment(
            *stretch,
            prediction=prediction,
            probabilities=dict(zip(model.classes, shares[POST][n].round(6).tolist(), strict=True)),
            face_sentiment=verdict("face", n),
            voice_sentiment=verdict("voice", n),
        )
        for n, stretch in enumerate(stretches)
        if (prediction := verdict(POST, n))
    ]


def _stretches(heard: Reading) -> list[tuple[float, float, str]]:
    if phrases := phrases_of(heard):
        groups = chunks(phrases, math.ceil(len(phrases) / MOST_MOMENTS))
        return [(own[0][0], own[-1][1], " ".join(words for *_, words in own)) for own in groups]
    if not (seconds := float(heard.facts[SECONDS])):
        return []
    count = min(max(int(seconds / WORDLESS), 1), MOST_MOMENTS)
    return [(*own, "") for own in pairwise(np.linspace(0, seconds, count + 1).round(2).tolist())]


def _during(name: str, reading: Reading, start: float, end: float) -> Reading:
    if not (issubclass(STREAMS[name], ClipStream) and reading.present):
        return STREAMS[name].missing()
    first, last = spans_of(reading).T
    shared = np.minimum(last, end) - np.maximum(first, start)
    inside = shared > np.minimum(last - first, end - start) / 3
    return (
        reading._replace(tokens=reading.tokens[inside]) if inside.any() else STREAMS[name].missing()
    )


def speaker_of(post: Post, cell: Any) -> tuple[PickedSpeaker | None, np.ndarray | None]:
    """Who was taken for the speaker, and their head."""
    if not ("face" in post and post["face"].present):
        return None, None
    speaker = PickedSpeaker(**json.loads(post["face"].facts[SPEAKER]))
    if (frame := next(read_clip(cell).frames_at([speaker.time]), None)) is None:
        return speaker, None
    left, top, right, bottom = np.multiply(speaker.box, frame.shape[1::-1] * 2)
    reach, x, y = 0.7 * (bottom - top) + 1, (left + right) / 2, (top + bottom) / 2
    return speaker, frame[
        max(int(y - reach), 0) : int(y + reach), max(int(x - reach), 0) : int(x + reach)
    ]
