from dataclasses import replace

import pytest
import torch
from cogsent_models import Model, load, train
from cogsent_models.streams import picture_words
from PIL import Image, ImageDraw, ImageFont

WORDS = "we hate this awful town"


@pytest.fixture(scope="module")
def card():
    image = Image.new("RGB", (700, 300), "white")
    ImageDraw.Draw(image).text((350, 150), WORDS, "black", ImageFont.load_default(52), "mm")
    return image


def gated(model, is_open):
    gate = {"weight": torch.zeros(32), "bias": torch.tensor(1.0 if is_open else -1.0)}
    return Model(replace(model.saved, weights=model.saved.weights | {picture_words.GATE: gate}))


def test_words_in_a_picture_count_as_typed_ones(model, card):
    read = gated(model, True).predict([None, "the bus"], [card, card])
    typed = model.predict([WORDS, f"{WORDS}\nthe bus"], [card, card])
    assert read.pop("image_text").tolist() == [WORDS, WORDS]
    assert read.equals(typed)


def test_the_reader_does_not_run_on_a_picture_that_the_gate_passes_over(model, card, monkeypatch):
    monkeypatch.setattr(picture_words, "picture_words", lambda cell: pytest.fail("it ran"))
    row = gated(model, False).predict(images=[card]).iloc[0]
    assert row[["image_text", "text_sentiment"]].isna().all()


def test_a_picture_whose_words_are_illegible_does_not_count(model, card, monkeypatch):
    monkeypatch.setattr(picture_words, "picture_words", lambda cell: None)
    reader = gated(model, True)
    reader.featurizer = reader.featurizer.without_cache()
    results = reader.predict([None, "the bus"], [card, card])
    assert results["status"].str.contains("picture has illegible words").all()
    assert results["prediction"].isna().tolist() == [True, False]
    assert results["confidence"][1] == pytest.approx(model.predict(["the bus"])["confidence"][0])


def test_an_explanation_weighs_those_words(model, card):
    explanation = gated(model, True).explain(image=card)
    assert [word.text for word in explanation.words] == WORDS.split()
    assert f"The picture says “{WORDS}”" in explanation.to_html()


def test_a_model_that_starts_from_one_with_a_gate_reads_words_too(model, posts, card, tmp_path):
    gated(model, True).save(tmp_path / "first")
    train(posts, start=tmp_path / "first", epochs=1, progress=False).save(tmp_path / "second")
    assert load(tmp_path / "second").predict(images=[card])["image_text"][0] == WORDS


@pytest.mark.parametrize(
    ("typed", "words", "text"),
    [
        ("so true", "", "so true"),
        (None, "ONE DOES NOT SIMPLY", "One does not simply"),
        ("so true", "NASA did it", "NASA did it\nso true"),
    ],
)
def test_what_the_text_stream_gets(typed, words, text):
    assert picture_words.with_words(typed, words) == text
