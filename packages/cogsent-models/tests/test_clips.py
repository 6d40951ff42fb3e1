"""A tone stands in for speech, and its pitch for the words. The integration tests use Whisper."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner
from cogsent_models import LabelledPosts, load, train, write_report
from cogsent_models.app.cli import main
from cogsent_models.encoders import face, speech, whisper
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.flow import dis_flow, flow_of_levels, with_flow
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.model import manner
from cogsent_models.networks.baselines.ds_tafnet import focal_loss
from cogsent_models.streams import voice
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

RATE, SHARES = 16_000, ["p_negative", "p_neutral", "p_positive"]
SAID = {
    100: "we saw this awful bus",
    200: "the day and the town tuesday",
    300: "this one day lovely",
}


def tone(hertz, seconds=1):
    return 0.2 * np.sin(2 * np.pi * hertz * np.arange(seconds * RATE) / RATE)


def loud_stretches(samples):
    loud = abs(samples[: len(samples) // 320 * 320]).reshape(-1, 320).max(1) > 0.05
    edges = 320 * np.flatnonzero(np.diff(np.r_[0, loud, 0]))
    return [{"start": start, "end": end} for start, end in edges.reshape(-1, 2)]


def pitch_of(samples):
    return round(abs(np.fft.rfft(samples)).argmax() * RATE / len(samples), -2)


@pytest.fixture(autouse=True)
def stand_ins(monkeypatch, encoders):
    def transcribe(_, samples):
        found = [(own["start"], own["end"]) for own in loud_stretches(samples)]
        phrases = [(a / RATE, b / RATE, SAID.get(pitch_of(samples[a:b]))) for a, b in found]
        return [own for own in phrases if own[2]]

    def encode(_, pieces):
        """A pitch of 400 is a very negative voice, and any other a neutral one."""
        return [np.float32([[pitch_of(own) == 400, pitch_of(own) / 400]]) for own in pieces]

    monkeypatch.setattr(speech, "_detector", lambda: loud_stretches)
    monkeypatch.setattr(whisper, "transcribe", transcribe)
    monkeypatch.setattr(whisper.VoiceEncoder, "encode", encode)
    monkeypatch.setattr(voice, "WHISPER", Checkpoint(encoders["text_encoder"]))
    fake = {"voice/weight": np.array([[9, 0], [0, 0], [0, 0]]), "voice/bias": np.array([0, 4, 0])}
    real = manner._weights()
    monkeypatch.setattr(manner, "_weights", lambda: real | fake)


@pytest.fixture(scope="module")
def clips(write_clip, head, tmp_path_factory):
    folder, pause = tmp_path_factory.mktemp("clips"), np.zeros(RATE)
    made = {f"{hertz}.wav": ((), tone(hertz)) for hertz in (100, 200, 300, 400)}
    made |= {"quiet.wav": ((), pause), "smile.mp4": ([head] * 20, None)}
    made["both.mp4"] = [head] * 75, np.r_[tone(300), pause, tone(100)]
    return {name: str(write_clip(folder / name, *own)) for name, own in made.items()}


def test_spoken_words_count_as_typed_ones(model, clips):
    results = model.predict(videos=[clips[f"{hertz}.wav"] for hertz in SAID])
    typed = model.predict([*SAID.values()])
    assert results["transcript"].tolist() == [*SAID.values()]
    assert results["text_sentiment"].tolist() == typed["prediction"].tolist()
    np.testing.assert_allclose(results[SHARES], typed[SHARES], atol=0.05)
    assert {*results["status"]} == {"ok"}
    assert "transcript" not in typed


def test_a_post_is_scored_from_what_its_clip_has(model, clips):
    videos = [clips["400.wav"], clips["smile.mp4"], clips["quiet.wav"], "gone.mp4", b"junk", None]
    results = model.predict(videos=videos)
    assert results["status"].tolist() == [
        "speech not understood",
        "ok",
        "no speech; no face",
        "video not found",
        "video cut off or format not recognised",
        "no video",
    ]
    assert results["voice_sentiment"][0] == results["prediction"][0] == "negative"
    assert results["face_sentiment"][1] == results["prediction"][1] == "positive"
    assert results["transcript"].isna().all() and results["prediction"][2:].isna().all()
    beside = model.predict(["lovely day"] * 2, videos=["gone.mp4", None])
    np.testing.assert_allclose(beside[SHARES][:1], model.predict(["lovely day"])[SHARES], atol=1e-5)


def test_a_sentence_that_whisper_passes_over_is_heard_again(model, clips, monkeypatch):
    def first_only(_, samples):
        return [(0, len(samples) / RATE, SAID[pitch_of(samples[:RATE])][-6:])]

    monkeypatch.setattr(whisper, "transcribe", first_only)
    monkeypatch.setattr(model.featurizer, "cache", None)
    assert model.predict(videos=[clips["both.mp4"]])["transcript"][0] == "lovely ul bus"


def test_a_looped_sentence_counts_once_and_a_stuck_one_not_at_all():
    looped = [(n, n + 1, "The phone broke after two days.") for n in range(7)]
    assert whisper.without_loops(looped) == looped[:1]
    assert whisper.without_loops(looped[:2]) == looped[:2]
    assert whisper.without_loops([(0, 9, "la " * 50)]) == []


def test_a_mixed_table_has_no_notes_for_what_posts_do_not_need(model, clips, head):
    results = model.predict(["sad", None], [head, None], [None, clips["100.wav"]])
    assert results["status"].tolist() == ["ok", "ok"]


def test_the_rule_worked_out_on_paper():
    post, angry, none = np.array([0.1, 0.6, 0.3]), np.array([0.5, 0.5, 1e-12]), np.full(3, np.nan)
    plain, opinion = np.array([0.2, 0.8, 0]), np.array([0, 0, 1])
    assert manner.with_manner(post, plain, angry, none) == approx([0.46, 0.36, 0.18])
    assert manner.with_manner(post, opinion, angry, angry) == approx(post)
    assert manner.with_manner(none, none, none, angry) == approx(angry)
    assert manner.with_manner(post, none, none, angry) == approx([0.55, 0.3, 0.15])
    assert manner.with_manner(post, none, angry, angry) == approx([0.42, 0.52, 0.06])


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 20), min_size=2, max_size=12))
def test_long_sound_is_cut_into_windows_that_lose_no_speech(seconds):
    sound = np.concatenate([tone(100, own) * (n % 2) for n, own in enumerate(seconds)])
    heard = np.zeros_like(sound)
    for start, samples, _ in speech.speech_in(np.array_split(sound, len(sound) // 1000)):
        assert len(samples) <= 30 * RATE
        heard[round(start * RATE) :][: len(samples)] += samples
    np.testing.assert_array_equal(heard, sound)


def test_an_explanation_has_the_course_the_words_and_the_speaker(model, clips, tmp_path):
    why = model.explain(video=clips["both.mp4"])
    assert [(round(m.start), round(m.end), m.words) for m in why.course] == [
        (0, 1, SAID[300]),
        (2, 3, SAID[100]),
    ]
    assert [own.prediction for own in why.course] == ["positive", "negative"]
    assert why.confidence == model.predict(videos=[clips["both.mp4"]])["confidence"][0]
    total = why.baseline[why.prediction] + sum(own.effects[why.prediction] for own in why.parts)
    assert total == approx(why.confidence, abs=1e-4)
    assert {own.stream for own in why.parts} == {"text", "image", "face", "voice"}
    for shown in (str(why), why.to_html()):
        assert all(own in shown for own in ("Over time", "0:02–0:03", "the only person"))
    why.save(tmp_path / "a.png")
    assert json.loads(json.dumps(why.to_dict()))["speaker"]["people"] == 1
    assert [own.name for own in model.explain(video=clips["400.wav"]).parts] == ["voice"]


def test_the_commands_and_the_report(saved, clips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"film": [clips["100.wav"], clips["both.mp4"], "gone.mp4"]}).to_csv("posts.csv")

    def run(*words):
        result = CliRunner().invoke(main, [*words, f"--model={saved}"])
        assert result.exit_code == 0, result.output
        return result.output

    assert SAID[100] in run("predict", "--video", clips["100.wav"])
    assert "Over time" in run("explain", "--video", clips["both.mp4"])
    run("predict", "posts.csv", "-o", "out.csv", "--video-column=film")
    assert pd.read_csv("out.csv")["status"].tolist() == ["ok", "ok", "video not found"]
    write_report("out.csv", "report.html", model=load(saved), video_column="film")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(own in page for own in ("Over time", "gone.mp4", "voice: <bdi>neutral"))


def test_the_server_reads_uploaded_clips_and_no_path(saved, clips):
    from cogsent_models.app.server.access import Access
    from cogsent_models.app.server.app import create_app
    from cogsent_models.app.server.limits import Limits
    from fastapi.testclient import TestClient

    client = TestClient(
        create_app(load(saved), Access("127.0.0.1", None), Limits()), "http://127.0.0.1"
    )
    with open(clips["100.wav"], "rb") as file:  # noqa: PTH123
        upload = ("a.wav", file.read())
    assert client.post("/api/predict", files={"video": upload}).json()["transcript"] == SAID[100]
    assert client.post("/api/explain", files={"video": upload}).json()["course"]
    posts = json.dumps([{"video": "a.wav"}, {"video": clips["300.wav"]}])
    answers = client.post("/api/batch", data={"posts": posts}, files={"images": upload}).json()
    assert [own["status"] for own in answers] == ["ok", "video not uploaded"]
    table = ("t.csv", f"video\na.wav\n{clips['300.wav']}\n")
    text = client.post("/api/table", files={"table": table, "images": upload}).text
    assert SAID[100] in text and SAID[300] not in text


@pytest.fixture(scope="module")
def moving(write_clip, head, tmp_path_factory):
    """Clips of a head that is blue with a low tone, or yellow with a high one."""
    folder, labels, files = tmp_path_factory.mktemp("moving"), ["low", "high"] * 8, []
    for n, label in enumerate(labels):
        tinted = np.uint8(head * ((0.6, 0.6, 1) if label == "low" else (1, 1, 0.6)) * (1 - n / 99))
        frames = [np.roll(tinted, k, 1) for k in range(15)]
        files.append(write_clip(folder / f"{n}.mp4", frames, tone(500 + 100 * (n % 2) + n)))
    return LabelledPosts(videos=files, labels=labels)


@pytest.mark.parametrize(
    "settings",
    [
        {"motion": "none", "temporal": False},
        {"motion": "concat", "temporal": False},
        {"motion": "concat"},
        {"temporal": False},
        {"branches": ["face"]},
        {"fusion": "attention"},
    ],
)
def test_ds_tafnet_learns_from_clips(moving, quick, encoders, tmp_path, settings):
    options = {"face_encoder": encoders["image_encoder"], "text_encoder": encoders["text_encoder"]}
    recipe = replace(quick, schedule=replace(quick.schedule, epochs=25, patience=None))
    model = train(
        moving, model="ds-tafnet", settings=settings, recipe=recipe, progress=False, **options
    )
    model.save(tmp_path / "model")
    assert load(tmp_path / "model").evaluate(moving).accuracy == 1
    assert model.explain(video=moving.videos[0]).parts[-1].label == "The speaker's face"


def test_the_default_model_takes_the_face_and_the_voice_of_clips(moving, quick, encoders):
    model = train(moving, recipe=quick, progress=False, **encoders)
    assert {"image", "face", "voice"} <= {*model.config.streams}
    results = model.predict(videos=moving.videos)
    assert results["prediction"].tolist() == results["voice_sentiment"].tolist() == moving.labels
    assert model.explain(video=moving.videos[0]).prediction == "low"


def test_the_flow_of_a_known_shift(head):
    faces = np.array([head, np.roll(head, (2, -3), (0, 1))])
    flow = flow_of_levels(with_flow(faces, dis_flow(faces))[..., 3:].astype(float))
    assert np.median(flow, (1, 2)).tolist() == [[0, 0], [-3, 2]]


def test_raft_s_flow_has_the_same_form(head, monkeypatch):
    from torchvision.models.optical_flow import raft_small

    monkeypatch.setattr(face, "_raft", raft_small().eval)  # with random weights
    assert face.raft_flow(np.array([head, head])).shape == (1, 160, 160, 2)


def test_the_prompt_s_mask_comes_first(encoders):
    encoder = TextEncoder(Checkpoint(encoders["text_encoder"]), 6, False, prompted=True)
    encoder.tune({})
    [ids], [cut] = encoder.tokenize(["sad bus [MASK] day and town"], ["this [MASK] one"])
    assert (encoder.tokenizer.decode(ids), cut) == (
        "[CLS] sad bus [MASK] day this [MASK] one [SEP]",
        True,
    )
    ids = torch.tensor(ids)[None]
    tokens = encoder(ids, torch.ones_like(ids, dtype=bool))[0]
    assert tokens[0].equal(tokens[-3])


def test_focal_loss_worked_out_on_paper():
    logits, targets = torch.tensor([[0.75, 0.25]] * 2).log(), torch.eye(2)
    assert focal_loss(logits, targets, 2).tolist() == approx(
        [np.log(4 / 3) / 16, np.log(4) * 9 / 16]
    )
