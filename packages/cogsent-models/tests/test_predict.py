from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from affect_cues import InputError
from cogsent_models import LabelledPosts
from cogsent_models.results.conflict import conflicts
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

SHARES = ["p_negative", "p_neutral", "p_positive"]


def test_columns_and_probabilities(model, unseen):
    results = model.predict(unseen.texts, unseen.images)
    assert list(results)[:6] == ["prediction", "confidence", *SHARES, "status"]
    assert results["prediction"].tolist() == unseen.labels
    assert results[SHARES].sum(axis=1).tolist() == pytest.approx([1] * 30, abs=1e-5)
    assert results["confidence"].equals(results[SHARES].max(axis=1))
    assert set(results["status"]) == {"ok"}


def test_a_post_is_scored_from_what_it_has(model, unseen, tmp_path):
    text, image = unseen.texts[0], unseen.images[2]  # negative, positive
    (tmp_path / "empty.jpg").touch()
    Image.effect_noise((200, 200), 50).save(tmp_path / "half.jpg")
    (tmp_path / "half.jpg").write_bytes((tmp_path / "half.jpg").read_bytes()[:9000])
    broken = [None, *(tmp_path / name for name in ("empty.jpg", "half.jpg", "gone.jpg"))]
    results = model.predict([text] * 4 + ["", "   ", None, ""], [*broken, *[image] * 3, None])
    assert results["status"].tolist() == [
        "no picture",
        "picture file empty",
        "picture truncated",
        "picture not found",
        *["no text"] * 3,
        "no text; no picture",
    ]
    assert results["prediction"][:7].tolist() == ["negative"] * 4 + ["positive"] * 3
    assert len(results[SHARES][:4].drop_duplicates()) == 1
    assert results.loc[7, ["prediction", "confidence", *SHARES]].isna().all()
    assert results["image_sentiment"].isna().tolist() == [True] * 4 + [False] * 3 + [True]


def test_a_side_that_was_not_asked_for_is_no_problem(model, unseen):
    assert set(model.predict(unseen.texts)["status"]) == {"ok"}
    assert set(model.predict(images=unseen.images)["status"]) == {"ok"}


def test_opposite_sides_are_a_conflict(model, unseen):
    negative_text, (negative, neutral, positive) = unseen.texts[0], unseen.images[:3]
    results = model.predict([negative_text] * 4, [negative, neutral, positive, None])
    assert results["conflict"].tolist() == [False, False, True, False]
    assert set(results["text_sentiment"]) == {"negative"}


def test_an_english_model_does_not_guess_at_another_language(model, unseen):
    polish, picture = "dzisiaj jestem bardzo szczęśliwy", unseen.images[0]
    results = model.predict([polish] * 2, [None, picture])
    assert results["status"].tolist() == ["few known words; no picture", "few known words"]
    assert results["prediction"].isna().tolist() == [True, False]
    assert results["language"].tolist() == ["pl", "pl"]
    alone = model.predict(images=[picture])[SHARES].iloc[0]
    np.testing.assert_allclose(results[SHARES].iloc[1], alone, atol=1e-5)
    assert model.explain(polish, picture).prediction == results["prediction"][1]


def test_a_picture_in_any_form_gives_the_same(model, unseen):
    path = Path(unseen.images[0])
    with Image.open(path) as image:
        results = model.predict(images=[path, path.read_bytes(), image, np.array(image)])
    assert len(results.drop_duplicates()) == 1


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 29), st.booleans(), st.booleans()), min_size=2))
def test_a_result_does_not_depend_on_its_batch(model, unseen, picks):
    texts = [unseen.texts[n] if has_text else "" for n, has_text, _ in picks]
    images = [unseen.images[n] if has_image else None for n, _, has_image in picks]
    model.featurizer.cache.clear()
    together = model.predict(texts, images)[SHARES].iloc[0]
    model.featurizer.cache.clear()
    alone = model.predict(texts[:1], images[:1])[SHARES].iloc[0]
    np.testing.assert_allclose(together, alone, atol=1e-5)


def test_a_series_keeps_its_index_and_nothing_gives_nothing(model):
    assert model.predict(pd.Series(["sad", np.nan, 404], [7, 3, 5])).index.tolist() == [7, 3, 5]
    assert model.predict([]).shape == (0, 10)


def test_misaligned_arguments_are_refused(model):
    with pytest.raises(InputError, match="2 texts and 1 images"):
        model.predict(["a", "b"], [None])
    with pytest.raises(InputError, match="different indexes"):
        model.predict(pd.Series(["a", "b"]), pd.Series([None, None], [1, 0]))


@pytest.mark.parametrize(
    "column", ["so good", {"text": "so good"}, pd.DataFrame({"text": ["a"]}), np.zeros((4, 4, 3))]
)
def test_what_is_no_column_is_refused(model, column):
    for side in ("texts", "images"):
        with pytest.raises(InputError, match="list of one"):
            model.predict(**{side: column})


def test_what_is_no_text_is_flagged(model):
    assert model.predict([b"sad"])["status"][0] == "not a text but bytes"


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (["neg", "neu", "pos"], [False, True, False]),
        (["-1", "0", "1"], [False, True, False]),
        (["very_negative", "mixed", "positive"], [False, True, False]),
        (["1", "2", "3"], [pd.NA] * 3),
        (["anger", "calm", "joy"], [pd.NA] * 3),
    ],
)
def test_which_classes_are_opposite(classes, expected):
    assert conflicts(np.array([[0, 0, 0], [1, 2, -1]]), classes).tolist() == expected


def test_an_unknown_label_is_refused_with_its_row(model):
    posts = LabelledPosts(["sad", "happy"], labels=["Negative ", "joyful"])
    with pytest.raises(InputError, match="Row 2 has the label 'joyful'"):
        model.evaluate(posts)


def test_evaluation_leaves_out_what_it_cannot_score(model, caplog):
    posts = LabelledPosts(["we saw this awful bus", "", "x"], labels=["negative", "neutral", None])
    metrics = model.evaluate(posts)
    assert (metrics.posts, metrics.accuracy) == (1, 1)
    assert "2 of 3 posts" in caplog.text
    assert "no text (1)." in caplog.text
