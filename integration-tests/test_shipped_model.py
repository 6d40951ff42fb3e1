"""The shipped model on its real encoders, which the first run downloads."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from affect_cues import read_clip
from cogsent_models import LabelledPosts, load, train
from skimage import data

SHARES = ["p_negative", "p_neutral", "p_positive"]


@pytest.fixture(scope="module")
def model():
    return load()


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [
        ("The meeting is on Tuesday at 3 pm in room 4.", "neutral"),
        ("Bus 12 stops at the station every twenty minutes", "neutral"),
        ("The council published its budget for next year today", "neutral"),
        ("The soup is good", "positive"),
        ("The soup isn’t good", "negative"),
        ("I am happy with this phone", "positive"),
        ("I am not happy with this phone", "negative"),
        ("I enjoyed the concert", "positive"),
        ("I did not enjoy the concert", "negative"),
        ("queue again #WorstDayEver", "negative"),
        ("new bike ❤️", "positive"),
        ("this 🤬", "negative"),
        ("@shop 🤡🤡🤡", "negative"),
        ("🚲", "neutral"),
        ("she left today 💔", "negative"),
        ("Love the design but it broke in a week", "negative"),
        ("I am anything but happy", "negative"),
        ("What a wonderful day", "positive"),
        ("Such a thoughtful gift", "positive"),
        ("Oh great, another delay", "negative"),
        ("1/10", "negative"),
        ("⭐⭐⭐⭐⭐", "positive"),
        ("@shop my parcel was due on Monday and still has not come", "negative"),
        ("@shop what time do you open on Sundays?", "neutral"),
        ("Das Essen war wunderbar, wir kommen gerne wieder", "positive"),
        ("这家店的服务太差了，再也不来了", "negative"),
        ("Le musée ouvre à neuf heures le mardi", "neutral"),
    ],
)
def test_plain_texts(model, text, sentiment):
    assert model.predict([text])["prediction"][0] == sentiment


def test_a_flat_post_with_a_flat_picture_is_neutral(model):
    results = model.predict(["Page 12 of the manual, section 3"], [data.page()])
    assert results["prediction"][0] == "neutral"


@pytest.mark.parametrize("picture", [data.astronaut, data.chelsea, data.coffee])
@pytest.mark.parametrize(
    "text", ["I am furious, they lied to us again", "I hate this, worst service ever!!"]
)
def test_a_pleasant_picture_does_not_hide_an_angry_text(model, text, picture):
    row = model.predict([text], [picture()]).iloc[0]
    assert row["prediction"] == row["text_sentiment"] == "negative"


def test_a_picture_decides_only_when_the_words_leave_it_open(model):
    texts = ["She flew on four missions between 1995 and 2005.", "me today", None]
    results = model.predict(texts, [data.astronaut()] * 3)
    assert results["prediction"].tolist() == ["neutral", "positive", "positive"]


def test_the_end_of_a_long_review_has_the_last_word(model):
    praise = (
        "I have had this blender for a week and I love it. It is quiet, it looks great on the "
        "counter, and it crushes ice in seconds. The jug is easy to clean, and the recipes in the "
        "booklet are delicious. Delivery was quick, and the box was well packed. "
    ) * 3
    results = model.predict([praise, praise + "UPDATE: total junk, the motor burned out."])
    assert results["prediction"].tolist() == ["positive", "negative"]


def test_a_result_does_not_depend_on_its_batch(model):
    texts = ["so good!!", "rainy bus ride " * 400, "not so good", "so bad!!"]
    images = [data.coffee(), None, data.rocket(), data.chelsea()]
    model.featurizer.cache.clear()
    together = model.predict(texts, images)[SHARES]
    model.featurizer.cache.clear()
    for number, post in enumerate(zip(texts, images, strict=True)):
        alone = model.predict(*([side] for side in post))[SHARES]
        np.testing.assert_allclose(alone.iloc[0], together.iloc[number], atol=1e-4)


def test_the_demo(capsys):
    results = runpy.run_path(Path(__file__).parents[1] / "examples" / "demo.py")["results"]
    signs = results["prediction"].map({"negative": "-", "neutral": "0", "positive": "+"})
    assert "".join(signs) == "+-0+--+-"
    assert results["image_text"].notna().tolist() == [n == 4 for n in range(8)]
    assert results["language"].iloc[-1] == "es"
    assert "Useless" in capsys.readouterr().out


COMPLAINT = Path(__file__).with_name("complaint.opus")
"""Our own sentence, read by Piper's voice ljspeech, whose recordings are in the public domain."""


def test_a_spoken_complaint_beats_a_smile(model, write_clip, head, tmp_path):
    sound = np.concatenate([*read_clip(COMPLAINT).sound()])
    results = model.predict(videos=[COMPLAINT, write_clip(tmp_path / "a.mp4", [head] * 95, sound)])
    assert results["transcript"].str.contains("phone broke after").all()
    assert results["prediction"].tolist() == ["negative"] * 2
    assert (results["face_sentiment"][1], results["voice_sentiment"][1]) == ("positive", "neutral")


def test_silence_noise_and_music_give_no_words(model, write_clip, tmp_path):
    clock = np.arange(6 * 16_000) / 16_000
    notes = 220 * 2 ** (np.array([0, 4, 7, 12, 9, 5])[(3 * clock).astype(int) % 6] / 12)
    music = sum(np.sin(2 * np.pi * k * notes * clock) / k for k in (1, 1.5, 2, 3)) / 9
    sounds = (
        0 * clock,
        np.random.default_rng(0).normal(0, 0.1, len(clock)),
        music * (1 - 3 * clock % 1),
    )
    files = [write_clip(tmp_path / f"{n}.wav", sound=own) for n, own in enumerate(sounds)]
    results = model.predict(videos=files)
    assert results[["transcript", "prediction"]].isna().all(axis=None)
    assert results["status"].str.contains("no speech").all()


def test_training_on_english_texts_keeps_pictures_languages_and_clips(model, head):
    topics = "bus", "soup", "hotel", "phone", "film", "shop", "train", "app"
    endings = {"was bad": "negative", "opens at nine": "neutral", "was good": "positive"}
    texts = [f"The {topic} {ending}" for topic in topics for ending in endings]
    mine = train(LabelledPosts(texts, labels=[*endings.values()] * len(topics)), progress=False)
    posts = {
        "texts": [None, "Das Essen war wunderbar", None],
        "images": [head, None, None],
        "videos": [None, None, COMPLAINT],
    }
    before, after = model.predict(**posts), mine.predict(**posts)
    assert after["prediction"].tolist() == ["positive", "positive", "negative"]
    np.testing.assert_allclose(after[SHARES][:2], before[SHARES][:2])
    assert after["voice_sentiment"][2] == before["voice_sentiment"][2]
