import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from affect_cues import (
    VIDEO_GROUPS,
    InputError,
    Speaker,
    Track,
    find_speaker,
    post_cues,
    read_clip,
    read_posts,
)
from affect_cues.cli import main
from affect_cues.image.boxes import Box
from affect_cues.video import sync
from affect_cues.video.choice import Lips, choose
from affect_cues.video.face import cues_of_track
from affect_cues.video.sightings import ROW, Sighting
from affect_cues.video.steady import Window
from affect_cues.video.tracks import Tracker
from affect_cues.video.voice import Contour
from click.testing import CliRunner
from pytest import approx

TIMES = np.arange(100) / 25


def track(times=TIMES, **fields):
    rows = np.zeros(len(times), ROW)
    for name, values in ({"time": times, "height": 50, "width": 40} | fields).items():
        rows[name] = values
    return Track(rows)


def talking(hertz, size=0.2):
    return 0.2 + size * np.sin(2 * np.pi * hertz * TIMES + 0.1)


def test_the_papers_statistics_worked_out_on_paper():
    lips = Lips.of(track(opening=np.tile(np.repeat([0.1, 0.3], 5), 10)))
    assert lips == approx((0.1 / 0.2, 19, 19 / 3.96))
    turned = track(TIMES[:3], opening=[0.1, 0.4, 9], yaw=np.radians([0, 40, 60]))  # 1, 0.5 and 0
    assert Lips.of(turned).variation == approx((0.03 / 1.5) ** 0.5 / 0.2)


def test_the_papers_rule():
    yawning, twitching = track(opening=(TIMES > 3) * 0.8), track(opening=talking(6, 0.03))
    speaking = track(opening=talking(3))
    assert choose([yawning, twitching, speaking], None)[:2] == (2, "the lips move most")
    assert choose([yawning, twitching], None).pick == 1
    assert not choose([yawning, track(opening=0.1)], None).sure
    assert choose([track(opening=talking(3), yaw=0.7), twitching], None).pick == 1
    later = track(TIMES[:50] + 4, opening=talking(3)[:50])
    assert choose([yawning, later], None)[:2] == (0, "on screen longest, and mostly alone")


def test_the_voice_picks_the_lips_that_move_with_it():
    """The spectrum swings between the ones that go with an open and a closed mouth."""
    weights, clock = sync._weights(), np.arange(400) / 100 - sync.LEAD
    opened = np.sign(weights["bands"][:, 0] * weights["lips"][0, 0])
    bands = -30 + 5 * np.outer(np.sin(2 * np.pi * 2 * clock), opened)
    voice = Contour(np.full(400, -20.0), np.full(400, 150.0), bands)
    people = [track(opening=talking(3.25)), track(opening=talking(2, 0.1)), track(opening=0.1)]
    assert choose(people, voice) == (1, "the lips move with the voice", True)
    assert choose(people, None).pick == 0


def sighting(time, x, person):
    box = Box(x, 50, 40, 50)
    row = track([time], x=x, score=1, tilt=person).rows
    return Sighting(box, np.eye(4, dtype="f4")[person], row.tobytes())


def test_people_stay_themselves_when_they_cross_swap_places_or_leave():
    tracker = Tracker()
    for n, time in enumerate(TIMES):
        places = [n * 4, 200 - n * 4] if n < 50 else [0, 200]  # a cut that nobody noticed
        seen = [sighting(time, x, who) for who, x in enumerate(places)]
        tracker.add(time, seen[:1] if 60 < n < 90 else seen[:: (-1) ** n])
    tracks, _ = tracker.tracks(100)
    assert [(len(own), {*own.rows["tilt"]}) for own in tracks] == [(100, {0}), (71, {1})]


def test_twins_who_share_a_frame_are_never_joined():
    tracker = Tracker()
    for time in TIMES:
        tracker.add(time, [sighting(time, 0, 0), sighting(time, 200, 0)])
    assert [{*own.rows["x"]} for own in tracker.tracks(100)[0]] in ([{0}, {200}], [{200}, {0}])


def test_the_low_light_mode_takes_faint_faces_only_in_the_dark():
    for dark in (True, False):
        tracker = Tracker()
        for time in TIMES[:3]:
            row = track([time], score=0.25, dark=dark).rows.tobytes()
            tracker.add(time, [sighting(time, 0, 0)._replace(row=row)])
        tracks, low_light = tracker.tracks(100)
        assert (len(tracks), low_light) == (dark, dark)


def test_the_window_follows_slowly_and_starts_anew_at_a_cut():
    own = track(x=np.where(TIMES < 2, 100, 110))
    speaker = Speaker([own], 0, "", True, False, [], (1000, 500), 100, "ok")
    window = Window(own, speaker)
    assert [window.at(time, 1000).x for time in (1, 2, 2.04)] == approx([100, 101, 101.9], abs=0.01)
    assert (window.at(1, 2000).x, window.at(9, 1000)) == (approx(200), None)
    assert Window(own, replace(speaker, cuts=[2])).at(2, 1000).x == approx(110)


def test_the_cues_of_a_known_track():
    emotions = np.eye(7)[np.where(TIMES < 2, 3, 4)]  # joy, and then sadness
    own = track(
        emotions=emotions, x=25 * TIMES, yaw=np.radians(40) * (TIMES >= 2), opening=talking(2)
    )
    cues = cues_of_track(own)
    expected = {
        "joy": 0.5,
        "sadness": 0.5,
        "valence_spread": 1,
        "valence_change": -2,
        "motion": 0.5,
    }
    expected |= {
        "turning": 20,
        "frontal_share": 0.5,
        "lip_opening": 0.2,
        "lip_spread": 0.2 / 2**0.5,
    }
    assert {name: cues[f"speaker_{name}"] for name in expected} == approx(expected, abs=1e-3)
    assert cues["speaker_lip_rate"] == approx(4, abs=0.3)


@pytest.fixture(scope="module")
def scene(write_clip, head, tmp_path_factory):
    """Two heads, of which the right one opens its mouth twice a second."""
    frames = []
    for time in TIMES[:50]:
        stretched = np.arange(160.0) - 7 * (1 + np.sin(4 * np.pi * time)) * (np.arange(160) > 97)
        speaking = head[np.maximum(stretched, np.minimum(np.arange(160), 97)).astype(int)]
        gap = int(3.5 * (1 + np.sin(4 * np.pi * time)))
        cv2.ellipse(speaking, (79, 98 + gap), (11, gap), 0, 0, 360, (30, 5, 5), -1)
        frames.append(np.hstack([head[:, ::-1], speaking]))
    return write_clip(tmp_path_factory.mktemp("scene") / "scene.mp4", frames, np.zeros(32_000))


def test_the_speaker_is_found_in_a_video(scene):
    speaker = find_speaker(scene)
    assert (len(speaker.tracks), speaker.reason, speaker.size) == (
        2,
        "the lips move most",
        (320, 160),
    )
    assert speaker.track.rows["x"] == approx(240, abs=10)


@pytest.mark.parametrize("light", [1, 0.1])
def test_a_head_is_followed_as_it_moves_and_tilts(write_clip, head, tmp_path, light):
    moves = [
        cv2.getRotationMatrix2D((80, 80), n - 20, 1) + np.eye(2, 3, 2) * 3 * n for n in range(40)
    ]
    frames = [np.uint8(light * cv2.warpAffine(head, move, (280, 160))) for move in moves]
    [found] = find_speaker(write_clip(tmp_path / "a.mp4", frames)).tracks
    assert found.rows["x"] == approx(80 + 3 * np.arange(40), abs=10)
    assert np.degrees(found.rows["tilt"][0] - found.rows["tilt"][-1]) == approx(39, abs=15)


def test_no_face_is_no_speaker_and_no_clip_an_error(write_clip, tmp_path):
    path = write_clip(tmp_path / "a.mp4", np.zeros((9, 48, 64, 3), np.uint8))
    assert (find_speaker(path).track, find_speaker(path).reason) == (None, "no face was found")
    result = CliRunner().invoke(main, ["speaker", str(path), "-o", str(tmp_path / "b.mp4")])
    assert "No face" in result.output
    assert [*tmp_path.iterdir()] == [path]
    with pytest.raises(InputError, match="video not found"):
        find_speaker("gone.mp4")


def test_the_command_writes_the_face_and_a_preview(scene, tmp_path):
    face, preview = tmp_path / "face.mp4", tmp_path / "preview.mp4"
    result = CliRunner().invoke(
        main, ["speaker", str(scene), f"--out={face}", f"--preview={preview}"]
    )
    assert "speaks: the lips move most" in result.output
    assert (len(find_speaker(face).tracks), find_speaker(face).size) == (1, (224, 224))
    assert read_clip(face).has_sound
    frame = next(read_clip(preview).frames_at([1])).astype(int)
    green = frame[..., 1] - frame[..., 0] > 100
    assert green[:, 160:].sum() > 100 > green[:, :160].sum()


def test_extract_reads_a_table_or_a_folder_of_clips(scene, tmp_path, caplog):
    def extract(source, *options):
        result = CliRunner().invoke(
            main, ["extract", str(source), f"-o{tmp_path / 'o.csv'}", *options]
        )
        return pd.read_csv(tmp_path / "o.csv") if result.exit_code == 0 else result.output

    (table := tmp_path / "posts.csv").write_text("id,clip\n1,scene.mp4\n2,gone.mp4\n3,\n")
    assert "--video-column clip" in extract(table)
    assert "None of the clips" in extract(table, "--video-column=clip")
    cues = extract(table, "--video-column=clip", f"--picture-folder={scene.parent}")
    assert cues["status"].tolist() == ["ok", "video not found", "no video"]
    assert list(cues)[2:-3] == [*VIDEO_GROUPS["speaker"], *VIDEO_GROUPS["voice"]]
    assert extract(scene.parent)[["video", "n_people"]].to_numpy().tolist() == [["scene.mp4", 2]]
    table.write_text("text,video\nhello,My holiday\n")
    assert extract(table, "--groups=sty")["status"].tolist() == ["ok"]
    assert "names no files" in caplog.text


def test_it_needs_no_torch(scene):
    program = (
        f"import sys, affect_cues as a; a.video_cues({str(scene)!r}); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"False"


def test_a_post_needs_no_picture_beside_its_clip(scene, head, tmp_path):
    cues = post_cues(None, [head, None, None], [None, scene, None], groups=["chr", "voice"])
    assert cues["status"].tolist() == ["ok", "ok", "no picture; no video"]
    pd.DataFrame({"video": [scene.read_bytes()]}).to_parquet(tmp_path / "a.parquet")
    assert next(read_posts(tmp_path / "a.parquet", insist=True)).videos == [scene.read_bytes()]
