"""Training further on a model's own classes."""

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner
from cogsent_models import LabelledPosts, load, train
from cogsent_models.app.cli import main
from cogsent_models.model import places
from cogsent_models.networks.correction import Correction
from sklearn.linear_model import LogisticRegression


def cogsent(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def shipped(saved, monkeypatch):
    monkeypatch.setitem(places.SHIPPED, "shipped", saved)


@pytest.fixture(scope="module")
def own(make_posts):
    """Texts alone, from a user to whom nearly all neutral posts are bad news."""
    table = pd.DataFrame(make_posts(150, seed=3)).drop(columns="image")
    table.loc[30:, "label"] = table["label"].replace("neutral", "negative")
    return table


def test_the_correction_is_a_penalised_regression():
    torch.manual_seed(0)
    rows, labels = torch.randn(60, 8), torch.randint(3, (60,))
    correction, flat = Correction({"text": 4}, 3, [0, 1, 2]), torch.zeros(60, 3)
    logits, inputs = {"post": flat, "text": flat}, {"text": rows}
    correction.fit(logits, inputs, {"post": torch.eye(3)[labels], "text": flat})
    expected = LogisticRegression(C=1, fit_intercept=False).fit(rows, labels).predict_proba(rows)
    assert correction(logits, inputs)["post"].softmax(1).numpy() == pytest.approx(
        expected, abs=2e-3
    )


def test_plain_training_corrects_the_shipped_model_and_prints_both(shipped, own, model, tmp_path):
    own.to_csv(tmp_path / "own.csv", index=False)
    said = cogsent("train", tmp_path / "own.csv", "-o", tmp_path / "mine", "-q").stdout
    held = own[(pd.read_csv(tmp_path / "mine/split.csv")["split"] == "valid")]
    posts = LabelledPosts(held["text"], labels=held["label"])
    before, after = (one.evaluate(posts).accuracy for one in (model, load(tmp_path / "mine")))
    assert before < after
    assert f"accuracy of {before:.1%}, and yours has {after:.1%}" in said


def test_what_the_table_lacks_is_answered_as_before(saved, own, model, unseen):
    mine = train(LabelledPosts(own["text"], labels=own["label"]), start=saved, progress=False)
    for texts in (None, unseen.texts):
        pd.testing.assert_frame_equal(*(one.predict(texts, unseen.images) for one in (mine, model)))
    assert mine.manner == model.manner == ("face", "voice")
    why = mine.explain("the report")
    total = why.baseline[why.about] + sum(part.effects[why.about] for part in why.parts)
    assert total == pytest.approx(why.confidence, abs=1e-4)


def test_it_never_ends_worse_than_its_start(saved, posts, unseen, model, caplog):
    wrong = LabelledPosts(posts.texts, posts.images, labels=np.roll(posts.labels, 1))
    mine = train(wrong, unseen, start=saved, progress=False)
    assert mine.evaluate(unseen).accuracy == model.evaluate(unseen).accuracy == 1


def test_two_sentiments_in_other_spellings_keep_their_names(shipped, own, unseen, tmp_path):
    polar = own.query("label != 'neutral'")
    train(LabelledPosts(polar["text"], labels=polar["label"].str[:3]), progress=False).save(
        tmp_path
    )
    again = train(LabelledPosts(polar["text"], labels=polar["label"].str[:3]), start=tmp_path)
    assert again.classes == ["neg", "pos"]
    assert again.predict(images=unseen.images[:3:2])["prediction"].tolist() == ["neg", "pos"]


def test_any_model_keeps_the_streams_that_the_table_lacks(posts, unseen, quick, encoders, tmp_path):
    train(posts, model="cerebral", recipe=quick, progress=False, **encoders).save(tmp_path)
    mine = train(LabelledPosts(posts.texts, labels=posts.labels), start=tmp_path, progress=False)
    assert (mine.predict(images=unseen.images)["prediction"] == unseen.labels).mean() > 0.9
