from dataclasses import replace

import numpy as np
import pytest
import torch
from affect_cues import InputError
from cogsent_models import RECIPES, LabelledPosts, load, train
from cogsent_models.encoders.tower import load_tower
from cogsent_models.networks.probes import pooled


@pytest.fixture
def fit(quick, encoders):
    return lambda *posts, **options: train(
        *posts, **{"recipe": quick, "progress": False, **encoders, **options}
    )


def test_each_part_learns(model, unseen):
    for own in (model, model.part("network"), model.part("probes")):
        assert own.evaluate(unseen).accuracy > 0.9


def test_one_seed_gives_one_model(fit, model, posts, tmp_path, monkeypatch):
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path))
    again = fit(posts)
    assert again.saved.split.equals(model.saved.split)
    torch.testing.assert_close(again.saved.weights, model.saved.weights, atol=1e-4, rtol=0)
    assert not fit(posts, seed=1).saved.split.equals(model.saved.split)


def test_a_rare_class_is_kept_with_a_warning(fit, posts, caplog):
    numbers = [*range(0, 30, 3), *range(2, 30, 3), 1]
    model = fit(posts.take(numbers))
    assert model.classes == ["negative", "neutral", "positive"]
    assert "'neutral' has too few training posts to learn well: 1" in caplog.text
    assert list(model.config.training.validation.per_class) == model.classes


def test_any_class_names_and_no_pictures(fit, posts, unseen):
    names = {"negative": ["2", 2.0], "neutral": ["10", " 10 "], "positive": ["10", 10]}
    labels = [names[label][n % 2] for n, label in enumerate(posts.labels)]
    model = fit(LabelledPosts(posts.texts, labels=labels))
    assert model.classes == ["2", "10"]
    # A model that never saw a picture is not swayed by one.
    alone, both = model.predict(unseen.texts), model.predict(unseen.texts, unseen.images)
    assert alone["prediction"].tolist() == ["2", "10", "10"] * 10
    np.testing.assert_allclose(alone["p_2"], both["p_2"], atol=1e-6)
    assert set(both["status"]) == {"this model reads no images"}


def test_repeats_are_reported_and_kept_together(fit, posts, caplog):
    split = fit(posts + posts).saved.split["split"].to_numpy()
    assert "Repeats of an earlier post: 90" in caplog.text
    assert (split[:90] == split[90:]).all()


def test_given_validation_posts_are_not_trained_on(fit, posts, unseen):
    model = fit(posts, unseen)
    assert (model.config.training.posts, model.config.training.validation.posts) == (90, 30)


def test_faults_of_validation_posts_are_named(fit, posts, caplog):
    with pytest.raises(InputError, match=r"Row 1 has the label 'other'.*validation posts"):
        fit(posts, LabelledPosts(["sad"], labels=["other"]))
    texts = LabelledPosts(posts.texts, labels=posts.labels)
    with pytest.raises(InputError, match="too few"):
        fit(texts, LabelledPosts(images=posts.images, labels=posts.labels))
    trained = fit(posts.take(range(60)), posts.take(range(51, 90)), epochs=1)
    assert "as they are training posts: 9" in caplog.text
    assert trained.config.training.validation.posts == 30
    assert fit(posts, posts, epochs=1).config.training.posts == 78


def test_the_sides_own_labels_are_learned(fit, posts):
    images = posts.images[1:] + posts.images[:1]
    image_labels = posts.labels[1:] + posts.labels[:1]
    mixed = LabelledPosts(posts.texts, images, labels=posts.labels, image_labels=image_labels)
    assert fit(mixed).predict(images=images)["image_sentiment"].tolist() == image_labels


def test_starting_from_a_saved_model(model, saved, posts):
    still = model.config.training.recipe
    still = replace(still, schedule=replace(still.schedule, learning_rate=0.0))
    renamed = LabelledPosts(posts.texts, posts.images, labels=[n[:2] for n in posts.labels])
    new = train(renamed, start=saved, recipe=still, epochs=1, progress=False)
    assert new.classes == ["ne", "po"]
    name = "head.dc2f.query.weight"
    assert torch.equal(new.saved.weights["network"][name], model.saved.weights["network"][name])


def test_only_the_same_classes_keep_their_classifiers(model, saved, posts):
    still = model.config.training.recipe
    still = replace(still, schedule=replace(still.schedule, learning_rate=0.0))
    name = "head.classifiers.post.weight"
    for suffix, kept in (("", True), ("!", False)):
        own = LabelledPosts(posts.texts, posts.images, labels=[n + suffix for n in posts.labels])
        new = train(own, start=saved, recipe=still, epochs=1, progress=False)
        assert new.saved.weights["network"][name].any() == kept


def test_the_paper_recipe_tunes_both_encoders(fit, posts, unseen, tmp_path):
    paper = RECIPES["paper"]
    schedule = replace(paper.schedule, epochs=4, batch_size=16, learning_rate=3e-3)
    recipe = replace(paper, schedule=schedule, settings={"dim": 16})
    gaps = LabelledPosts(["", *posts.texts[1:]], [*posts.images[:-1], None], labels=posts.labels)
    model = fit(gaps, recipe=recipe)
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.evaluate(unseen).accuracy > 0.9
    for side, encoder in loaded.featurizer.encoders.items():
        before = load_tower(encoder.checkpoint, encoder.tower).state_dict()
        after = loaded.saved.weights[side]
        assert np.mean([not torch.equal(before[name], after[name]) for name in after]) > 0.9


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", "b"], ["same", "Same"], "labels have 1"),
        (["a"] * 200, range(200), "labels have 200"),
        (["sad", "happy"], ["a", "b"], "too few"),
        (["", ""], ["a", "b"], "too few"),
        (["sad", "bus", "day", ""], "aaab", "one item per post"),
        (["sad", "bus", "day", ""], ["a", "a", "a", "b"], "Only the class 'a'"),
    ],
)
def test_posts_that_cannot_be_trained_on(fit, texts, labels, message):
    with pytest.raises(InputError, match=message):
        fit(LabelledPosts(texts, labels=labels))


def test_a_model_holds_no_single_post_s_features(model, posts):
    batch = model.network.scale(model.batch(list(model.read(posts.cells))))
    for name, features in pooled(batch).items():
        centres = model.network.probes.streams[name].centres.float()
        assert torch.cdist(features, centres).min() > 0.1
