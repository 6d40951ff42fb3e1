"""Signals whose answers can be worked out on paper."""

import numpy as np
import pytest
from affect_cues.video.voice import Contour, cues_of_contour
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

RATE = 16_000


def tone(hertz, seconds=1.0, size=0.1):
    return size * np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE)


def silence(seconds):
    return np.zeros(int(seconds * RATE))


def cues(*parts):
    return cues_of_contour(Contour.of([np.float32(part) for part in parts]))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(70, 550))
def test_the_pitch_is_the_fundamental_even_if_an_overtone_is_louder(hertz):
    found = cues(tone(hertz) + tone(2 * hertz, size=0.15) + tone(3 * hertz, size=0.05))
    assert found["voice_pitch"] == approx(hertz, rel=0.01)
    assert found["voice_pitched_share"] > 0.95


def test_an_octave_apart_is_a_spread_of_six_semitones():
    assert cues(tone(150), tone(300))["voice_pitch_spread"] == approx(6, abs=0.1)


def test_loudness_is_in_decibels_of_full_scale():
    found = cues(tone(200, 3, 0.5), tone(200, 3, 0.05))  # -9.03 and -29.03
    assert found["voice_loudness"] == approx(-19.03, abs=0.2)
    assert found["voice_loudness_spread"] == approx(10, abs=0.2)


@pytest.mark.parametrize("pace", [2, 4, 6])
def test_each_swell_is_a_syllable(pace):
    found = cues(tone(180, 4) * (1.2 - np.cos(2 * np.pi * pace * np.arange(4 * RATE) / RATE)))
    assert found["voice_pace"] == approx(pace, rel=0.04)
    assert found["voice_pace_spread"] < 0.05


@pytest.mark.parametrize("noise", [0, 0.008])
def test_pauses_lie_between_sounds_and_last_long_enough(noise):
    gaps = silence(2), silence(0.5), silence(0.1), silence(1.5)
    sound = np.concatenate([part for gap in gaps for part in (gap, tone(200))])
    found = cues(sound + np.random.default_rng(0).normal(0, noise, len(sound)))
    assert found["voice_pauses"] == approx(2 / 6.1 * 60, rel=0.02)
    assert (found["voice_pause_length"], found["voice_pause_spread"]) == approx((1, 0.5), abs=0.04)


def test_a_knock_before_quiet_speech_changes_nothing():
    speech, knock = tone(110, 2, 0.005), np.random.default_rng(0).normal(0, 0.3, 800)
    plain, knocked = (cues(silence(0.2), own, silence(1), speech) for own in (0 * knock, knock))
    assert knocked == approx(plain, nan_ok=True, abs=0.01)


def test_silence_has_no_cues_and_noise_no_pitch():
    assert np.isnan([*cues(silence(1)).values(), *cues().values()]).all()
    found = cues(np.random.default_rng(0).normal(0, 0.1, RATE))
    assert np.isnan(found["voice_pitch"])
    assert (found["voice_loudness"], found["voice_pace"]) == (approx(-20, abs=0.3), 0)


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 10 * RATE), max_size=6))
def test_the_blocks_do_not_matter(ends):
    sound = np.concatenate([tone(120, 4), silence(1), tone(310, 5)])
    assert cues(*np.split(sound, sorted(ends))) == approx(cues(sound), nan_ok=True, rel=1e-4)
