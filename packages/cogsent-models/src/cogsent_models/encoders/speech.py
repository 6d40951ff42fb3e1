"""Find the speech in a sound with Silero VAD, as Whisper invents words for silence and music."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from affect_cues import InputError
from scipy.signal import resample_poly

RATE, WINDOW = 16_000, 29 * 16_000
FRAME = 512  # samples for each of the detector's probabilities
SETTINGS = {"min_silence_duration_ms": 300, "speech_pad_ms": 150, "max_speech_duration_s": 12}


class Window(NamedTuple):
    """At most 29 seconds that start and end with speech, and are silent where there is none."""

    start: float
    samples: np.ndarray
    stretches: list[tuple[int, int]]
    """The first sample of each stretch of speech, and the one after its last."""

    def halves(self) -> tuple["Window", "Window"]:
        """Cut at the middle one of its pauses."""
        half = len(self.stretches) // 2
        first, later = self.stretches[half][0], self.stretches[half:]
        return (
            Window(self.start, self.samples[: self.stretches[half - 1][1]], self.stretches[:half]),
            Window(
                self.start + first / RATE,
                self.samples[first:],
                [(a - first, b - first) for a, b in later],
            ),
        )


@cache
def _detector() -> Any:
    threads = torch.get_num_threads()
    try:
        import silero_vad
    except ImportError as error:
        raise InputError('Clips need an extra. Run: pip install "cogsent-models[video]"') from error
    torch.set_num_threads(threads)  # the import sets it to 1
    model = silero_vad.load_silero_vad(sequence=True)

    def stretches(samples: np.ndarray) -> list[dict[str, int]]:
        """It takes a high shout for no speech, so it also hears the sound slowed, and so lower."""
        if not len(usual := model.audio_forward(samples)):
            return []
        slowed = model.audio_forward(resample_poly(samples, 3, 2).astype(np.float32))
        either = usual.clip(min=np.interp(np.arange(len(usual)) * 1.5, range(len(slowed)), slowed))
        found = silero_vad.get_speech_timestamps_from_probs(
            either, audio_length_samples=len(samples), **SETTINGS
        )
        return [
            own for own in found if _is_speech(either[own["start"] // FRAME : own["end"] // FRAME])
        ]

    return stretches


def _is_speech(probabilities: np.ndarray) -> bool:
    """The start of a note can pass for speech, but only for a moment."""
    return (probabilities > 0.5).sum() * FRAME >= RATE / 4


def speech_in(sound: Iterable[np.ndarray]) -> Iterator[Window]:
    """From blocks at 16 kHz. It holds one window at a time, and cuts between stretches."""
    blocks, waiting, done, more = iter(sound), [np.zeros(0, np.float32)], 0, True
    while more:
        size = len(waiting[0])
        while size <= WINDOW and (block := next(blocks, None)) is not None:
            waiting.append(block)
            size += len(block)
        samples, more, end = np.concatenate(waiting), size > WINDOW, WINDOW
        found = [(own["start"], own["end"]) for own in _detector()(samples[:WINDOW])]
        if more and found and found[-1][1] > WINDOW - RATE // 2 and found[-1][0] > WINDOW // 4:
            end = found.pop()[0]  # it may go on
        if found:
            first, speech = found[0][0], np.zeros_like(samples)
            for start, stop in found:
                speech[start:stop] = samples[start:stop]
            stretches = [(start - first, stop - first) for start, stop in found]
            yield Window((done + first) / RATE, speech[first : found[-1][1]], stretches)
        waiting, done = [samples[end:]], done + end
