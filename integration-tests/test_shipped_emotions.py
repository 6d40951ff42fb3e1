"""The shipped emotion model on its real encoders, which the first run downloads."""

from pathlib import Path

import pytest
from cogsent_models import load


@pytest.fixture(scope="module")
def model():
    return load("emotions")


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("They charged me twice and I am furious", "anger"),
        ("There was mould on the bread, how revolting", "disgust"),
        ("I am terrified of tomorrow's operation", "fear"),
        ("We finally got the keys to our house, so happy!", "joy"),
        ("The library opens at nine on weekdays", "neutral"),
        ("I miss my old dog so much", "sadness"),
        ("Wow, I did not see that ending coming", "surprise"),
        ("Estoy muy triste, mi abuela murió ayer", "sadness"),
    ],
)
def test_plain_texts_get_their_emotion(model, text, emotion):
    assert model.predict([text])["prediction"][0] == emotion


def test_a_stronger_feeling_lies_further_out_and_has_a_proof(model):
    mild, strong = (
        model.explain(text)
        for text in ("The slow wifi is a bit annoying", "I AM SO FURIOUS WITH THESE THIEVES!!!")
    )
    assert mild.feeling.name == "annoyance"
    assert strong.feeling.values["temper"] < mild.feeling.values["temper"] < 0
    assert (strong.proof.conclusion, strong.proof.supports) == ("anger", True)


def test_a_smile_is_joy_and_a_spoken_complaint_is_not(model, head):
    clip = Path(__file__).with_name("complaint.opus")
    smile, complaint = model.predict(images=[head, None], videos=[None, clip])["prediction"]
    assert smile == "joy"
    assert complaint in ("anger", "disgust", "sadness")
