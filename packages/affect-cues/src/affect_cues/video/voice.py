"""The `voice` group: pitch, loudness, pace and pauses, from a measure of the sound every 10 ms."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import lazy_loader
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..columns import Cue
from .read import SAMPLE_RATE

scipy = lazy_loader.load("scipy")  # texts and pictures need none of it

PER_SECOND, BANDS = 100, 20
HOP, WINDOW = SAMPLE_RATE // PER_SECOND, 400
SHORTEST, LONGEST = SAMPLE_RATE // 600, SAMPLE_RATE // 60  # periods, in samples
MOST_NOISE = 0.2  # YIN's measure, which is 0 for a tone and about 1 for noise
SILENCE, RANGE, DIP = -70, 25, 2  # decibels: the least, below the loudest, and between syllables
KNOCK = 6  # decibels above the loudest sound that has a pitch
PAUSE = 0.3  # seconds

_YIN, _NUCLEI = "YIN (de Cheveigné and Kawahara, 2002)", "de Jong and Wempe (2009)"
CUES = (
    Cue("voice_pitch", "Median pitch", "60 to 600 Hz", _YIN),
    Cue("voice_pitch_spread", "Standard deviation of the pitch", "0 or more semitones", _YIN),
    Cue("voice_pitched_share", "Share of the sounding time that has a pitch", "0 to 1", _YIN),
    Cue(
        "voice_loudness", "Mean level while it sounds", "-70 to 0 dB of full scale", "RMS of 25 ms"
    ),
    Cue(
        "voice_loudness_spread", "Standard deviation of that level", "0 or more dB", "RMS of 25 ms"
    ),
    Cue("voice_pace", "Syllables a second, without the pauses", "0 to about 8", _NUCLEI),
    Cue(
        "voice_pace_spread",
        "Deviation over mean of the times between syllables",
        "0 or more",
        _NUCLEI,
    ),
    Cue("voice_pauses", "Silences of 0.3 s or more a minute, between sounds", "0 or more", _NUCLEI),
    Cue("voice_pause_length", "Mean length of those pauses", "0 with none, or seconds", _NUCLEI),
    Cue("voice_pause_spread", "Standard deviation of their lengths", "0 or more seconds", _NUCLEI),
)


class Contour(NamedTuple):
    """Every 10 ms: the level in decibels, the pitch in hertz or NaN, and each band's level."""

    level: np.ndarray
    pitch: np.ndarray
    bands: np.ndarray

    @classmethod
    def of(cls, sound: Iterable[np.ndarray]) -> "Contour":
        """From blocks of any length, of which only a few seconds are held."""
        waiting, size, parts = [np.zeros(WINDOW // 2, np.float32)], 0, []
        for block in sound:
            waiting.append(block)
            if (size := size + len(block)) > 4 * SAMPLE_RATE:
                parts.append(_measured(samples := np.concatenate(waiting)))
                waiting, size = [samples[HOP * len(parts[-1]) :]], 0
        parts.append(_measured(np.concatenate([*waiting, np.zeros(WINDOW + LONGEST, np.float32)])))
        values = np.vstack(parts)
        return cls(values[:, 0], values[:, 1], values[:, 2:])

    @property
    def sounding(self) -> np.ndarray:
        """Near the loudest part. Without a pitch, it must also stand out from any steady noise."""
        rest = ~self.knocks
        noise, top = np.quantile(self.level[rest], [0.05, 0.99])
        distinct = np.isfinite(self.pitch) | (self.level > min(noise + 5, top - 10))
        return rest & distinct & (self.level > max(SILENCE, top - RANGE))

    @property
    def knocks(self) -> np.ndarray:
        """Noises that are far louder than anything with a pitch, if they are brief in all."""
        voice = self.level[np.isfinite(self.pitch)]
        loud = self.level > voice.max(initial=SILENCE) + KNOCK
        return scipy.ndimage.maximum_filter1d(loud & (loud.sum() < len(voice) / 2), 7)


def _measured(samples: np.ndarray) -> np.ndarray:
    """(frames, 2 + BANDS): the level, the pitch and the bands."""
    frames = sliding_window_view(samples, WINDOW + LONGEST)[::HOP]
    frames = frames - frames.mean(1, keepdims=True)
    sums = np.pad(np.square(frames).cumsum(1, dtype=float), ((0, 0), (1, 0)))
    energy = sums[:, WINDOW:] - sums[:, :-WINDOW]  # of the window at each lag
    products = scipy.fft.irfft(
        scipy.fft.rfft(frames, 768) * scipy.fft.rfft(frames[:, :WINDOW], 768).conj()
    )
    difference = (energy[:, :1] + energy - 2 * products[:, : LONGEST + 1]).clip(min=1e-12)
    noise = difference * np.arange(LONGEST + 1) / difference.cumsum(1)
    before, here, after = (noise[:, SHORTEST + n : LONGEST + n] for n in (-1, 0, 1))
    dips = (here < MOST_NOISE) & (here < before) & (here <= after)
    rows, first = np.arange(len(frames)), dips.argmax(1)
    left, low, right = (own[rows, first] for own in (before, here, after))
    period = SHORTEST + first + (left - right) / (2 * (left + right - 2 * low)).clip(min=1e-9)
    level = 10 * np.log10(energy[:, 0] / WINDOW + 1e-10)
    pitch = SAMPLE_RATE / np.where(dips.any(1), period, np.nan)
    return np.column_stack([level, pitch, _bands(frames[:, :WINDOW])]).astype(np.float32)


def _bands(frames: np.ndarray) -> np.ndarray:
    """The level in bands of equal width on the mel scale, from 100 to 6,000 Hz."""
    mels = np.log1p(scipy.fft.rfftfreq(512, 1 / SAMPLE_RATE) / 700)
    centres, step = np.linspace(
        math.log1p(100 / 700), math.log1p(6000 / 700), BANDS + 2, retstep=True
    )
    triangles = (1 - abs(mels[:, None] - centres[1:-1]) / step).clip(min=0)
    power = abs(scipy.fft.rfft(frames * np.hanning(WINDOW), 512)) ** 2 / (256 * WINDOW * 3 / 8)
    return 10 * np.log10(power @ triangles + 1e-10)


def cues_of_contour(contour: Contour) -> dict[str, float]:
    """Missing values for silence, and for the pitch of a sound that has none."""
    sounding = contour.sounding
    if len(at := np.flatnonzero(sounding)) < PER_SECOND / 10:
        return dict.fromkeys((cue.name for cue in CUES), math.nan)
    pitched = sounding & np.isfinite(contour.pitch)
    pitch, level = contour.pitch[pitched].astype(float), contour.level[sounding].astype(float)
    gaps = (np.diff(at) - 1) / PER_SECOND
    pauses, span = gaps[gaps >= PAUSE], (at[-1] - at[0] + 1) / PER_SECOND
    peaks, _ = scipy.signal.find_peaks(
        scipy.ndimage.uniform_filter1d(contour.level, 5), prominence=DIP, distance=9
    )
    syllables = peaks[pitched[peaks]]
    stretch = np.searchsorted(at[1:][gaps >= PAUSE], syllables, side="right")
    beats = np.diff(syllables)[np.diff(stretch) == 0]
    values = (
        np.median(pitch) if len(pitch) else math.nan,
        np.std(12 * np.log2(pitch)) if len(pitch) else math.nan,
        len(pitch) / len(at),
        level.mean(),
        level.std(),
        len(syllables) / (span - pauses.sum()),
        beats.std() / beats.mean() if len(beats) else math.nan,
        60 * len(pauses) / span,
        pauses.mean() if len(pauses) else 0,
        pauses.std() if len(pauses) else 0,
    )
    return {cue.name: float(value) for cue, value in zip(CUES, values, strict=True)}
