"""The shipped model on its real encoders, which the first run downloads."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from cogsent_models import load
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
        ("she left today 💔", "negative"),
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
    assert row["text_sentiment"] == "negative"
    assert row["prediction"] == "negative" or row["conflict"]


def test_a_result_does_not_depend_on_its_batch(model):
    texts = ["so good!!", "rainy bus ride " * 400, "not so good", "so bad!!"]
    images = [data.coffee(), None, data.rocket(), data.chelsea()]
    model.featurizer.cache.store.clear()
    together = model.predict(texts, images)[SHARES]
    model.featurizer.cache.store.clear()
    for number, post in enumerate(zip(texts, images, strict=True)):
        alone = model.predict(*([side] for side in post))[SHARES]
        np.testing.assert_allclose(alone.iloc[0], together.iloc[number], atol=1e-4)


def test_the_demo(capsys):
    runpy.run_path(Path(__file__).parents[1] / "examples" / "demo.py")
    printed = capsys.readouterr().out
    assert all(word in printed for word in ("positive", "negative", "no picture", "no text"))
