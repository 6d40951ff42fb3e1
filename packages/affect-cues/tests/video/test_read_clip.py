import socket
import sys

import numpy as np
import pytest
from affect_cues import InputError, read_clip, video_cues
from affect_cues.video import read
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.io import wavfile

TONE = 0.3 * np.sin(2 * np.pi * 220 * np.arange(32_000) / 16_000)


def ramp(count=50):
    """Frame n has the level 4n, but for a white corner at the top left."""
    frames = np.repeat(np.arange(0, 4 * count, 4, dtype=np.uint8), 48 * 64 * 3).reshape(
        -1, 48, 64, 3
    )
    frames[:, :16, :16] = 255
    return frames


def numbers(frames):
    return [round(frame[-8:, -8:].mean() / 4) for frame in frames]


@pytest.fixture(scope="module")
def whole(write_clip, tmp_path_factory):
    noise = np.random.default_rng(0).integers(0, 255, (50, 48, 64, 3), np.uint8)
    path = tmp_path_factory.mktemp("clips") / "a.mp4"
    return write_clip(path, noise, TONE, movflags="faststart").read_bytes()


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mov", "libx265"), ("a.webm", "libvpx-vp9"), ("a.mkv", "mpeg4")],
)
def test_each_format_gives_its_frames_and_its_sound(write_clip, tmp_path, name, codec):
    path = write_clip(tmp_path / name, ramp(), TONE, codec=codec)
    clip = read_clip(path.rename(tmp_path / "named otherwise é%d.txt"))
    times, frames = zip(*clip.frames(), strict=True)
    assert times == approx(np.arange(50) / 25, abs=0.07)
    assert numbers(frames) == approx(range(50), abs=1)
    assert np.concatenate([*clip.sound()])[4000:28000].std() == approx(0.3 / 2**0.5, rel=0.05)
    assert (clip.seconds, clip.status) == (approx(2, abs=0.15), "ok")


def test_a_gif_has_frames_and_a_sound_file_has_none(write_clip, tmp_path):
    gif = read_clip(write_clip(tmp_path / "a.gif", ramp(), codec="gif"))
    assert (len([*gif.frames()]), [*gif.sound()], gif.status) == (50, [], "ok")
    for name in ("a.wav", "a.mp3", "a.m4a"):
        clip = read_clip(write_clip(tmp_path / name, sound=TONE).read_bytes())
        assert ([*clip.frames()], clip.has_sound, clip.status) == ([], True, "ok")


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_a_phone_s_rotation_is_applied(write_clip, tmp_path, quarters, mirrored):
    stored = np.rot90(ramp(3)[:, :, :: -1 if mirrored else 1], -quarters, (1, 2))
    path = write_clip(tmp_path / "a.mov", stored, turn=(90 * quarters, mirrored))
    _, frame = next(read_clip(path).frames())
    assert frame.shape == (48, 64, 3)
    assert frame[:12, :12].min() > 200


def test_stereo_is_as_loud_as_mono_and_too_many_channels_end_no_run(tmp_path):
    for count in (1, 2, 9):
        wavfile.write(tmp_path / f"{count}.wav", 16_000, np.tile(np.float32(TONE), (count, 1)).T)
    mono, stereo, odd = video_cues(sorted(tmp_path.iterdir()), groups="voice").to_dict("records")
    assert stereo["voice_loudness"] == approx(mono["voice_loudness"], abs=0.01)
    assert odd["status"].startswith("video damaged")


def test_a_varying_frame_rate_goes_by_the_clock(write_clip, tmp_path):
    times = np.r_[np.arange(40) / 50, 1 + np.arange(10)]
    clip = read_clip(write_clip(tmp_path / "a.mkv", ramp(), times=times))
    assert [time for time, _ in clip.frames()] == approx(times, abs=1e-3)
    assert sum(time < 0.8 for time, _ in clip.frames(rate=10)) in (8, 9)
    assert numbers(clip.frames_at([0.1, 0.1, 7.5, 99])) == approx([5, 5, 47, 49], abs=1)


def test_a_cut_off_file_gives_what_is_there_and_a_note(whole):
    clip = read_clip(whole[: len(whole) // 2])
    assert clip.status == "video cut off"
    assert 5 < len([*clip.frames()]) < 45


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.mkv"])
def test_a_cut_off_sound_has_a_note(write_clip, tmp_path, name):
    content = write_clip(tmp_path / name, sound=TONE).read_bytes()
    assert read_clip(content[: len(content) // 2 + 3]).status == "video cut off"


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.floats(0, 1), st.binary(min_size=1, max_size=400), st.booleans())
def test_no_damage_ends_a_run(whole, where, junk, cut):
    at = int(where**3 * len(whole))
    damaged = whole[:at] + junk + (b"" if cut else whole[at + len(junk) :])
    table = video_cues([damaged, whole], groups="voice")
    assert table["voice_pitch"][1] == approx(220, rel=0.01)
    assert len([*read_clip(damaged).frames_at([0, 5])]) <= 2


@pytest.mark.parametrize(
    ("cell", "status"),
    [
        (None, "no video"),
        (" ", "no video"),
        ("gone.mp4", "video not found"),
        (b"", "video file empty"),
        (b"<html>Not found</html>", "video cut off or format not recognised"),
        ("https://example.org/a.mp4", "video is a web address: save it as a file"),
        (3.5, "float is not a video's path or bytes"),
    ],
)
def test_what_is_no_clip_has_a_status_and_missing_values(cell, status):
    table = video_cues([cell])
    assert table.pop("status")[0] == status
    assert table.isna().all(axis=None)


def test_a_playlist_opens_no_other_file_and_no_address(whole, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.mp4").write_bytes(whole)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n"
        for name, text in (
            ("a.ffconcat", "ffconcat version 1.0\nfile secret.mp4\n"),
            ("a.m3u8", hls.format("secret.mp4")),
            ("b.m3u8", hls.format(f"http://127.0.0.1:{server.getsockname()[1]}/a.ts")),
        ):
            (tmp_path / name).write_text(text)
            assert read_clip(name).status == "video cut off or format not recognised"
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("MAX_HOURS", 1e-4, "hours"),
        ("MAX_GIGABYTES", 1e-6, "GB"),
        ("MAX_MEGAPIXELS", 1e-3, "megapixels"),
    ],
)
def test_a_clip_past_a_limit_is_refused(whole, monkeypatch, limit, value, unit):
    monkeypatch.setattr(read, limit, value)
    clip = read_clip(whole)
    assert (clip.status, clip.has_frames) == (f"video over the limit of {value} {unit}", False)


def test_a_missing_extra_is_named(whole, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert read_clip(None).status == "no video"
    with pytest.raises(InputError, match=r"affect-cues\[video\]"):
        read_clip(whole)
