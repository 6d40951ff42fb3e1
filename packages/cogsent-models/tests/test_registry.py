"""These run over the registry, so a model is tested by being added."""

import math
import re
import shutil
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from affect_cues import InputError
from click.testing import CliRunner
from cogsent_models import (
    RECIPES,
    LabelledPosts,
    load,
    model_names,
    model_settings,
    register_model,
    train,
)
from cogsent_models.app.commands.train import train as command
from cogsent_models.layout import Shape
from cogsent_models.networks import registry
from cogsent_models.networks.baselines.cignn import association_graph
from cogsent_models.networks.baselines.contrast import label_contrast, pair_contrast
from cogsent_models.networks.batches import Batch, Modality
from cogsent_models.networks.head import Head, Shapes

TEXT, PICTURE = ["aff", "lex", "sty"], ["face", "chr", "str"]
SHAPES = Shapes(
    {"text": Shape(None, 12), "image": Shape(5, 10)}, ("negative", "neutral", "positive")
)
DOCS = Path(__file__).parents[3] / "docs" / "models.md"


@pytest.fixture(scope="module")
def fit(quick, encoders):
    recipe = replace(quick, schedule=replace(quick.schedule, learning_rate=1e-2, batch_size=16))
    return lambda *posts, **options: train(
        *posts, **{"recipe": recipe, "progress": False, **encoders, **options}
    )


@pytest.fixture(scope="module")
def gaps(posts):
    """Texts of one word, which a tiny random encoder can tell apart."""
    words = [text.split()[-1] for text in posts.texts]
    return LabelledPosts(["", *words[1:]], [*posts.images[:-1], None], labels=posts.labels)


@pytest.fixture(scope="module", params=model_names())
def trained(request, fit, gaps):
    parts = gaps.take(range(12, 90)) + gaps.take([0]), gaps.take(range(12))
    parts[1].texts = [f"{word} {word}" for word in parts[1].texts]  # or they repeat training posts
    epochs = 24 if request.param == "roberta-ba" else None  # an LSTM alone starts slowly
    settings = {"prompts": {}} if request.param == "ds-tafnet" else {}  # it needs a real encoder
    return fit(*parts, model=request.param, epochs=epochs, settings=settings)


def build(name, **settings):
    torch.manual_seed(0)
    checked = registry.checked_settings(name, settings, {"dim": 16, "heads": 2})
    return registry.model_class(name)(checked, SHAPES).eval()


def random_batch():
    """Post 0 has no text, and post 1 no picture."""
    words = torch.arange(7) < torch.tensor([[0], [7], [3], [5], [2], [4]])
    patches = (torch.arange(6) != 1)[:, None].expand(6, 5)
    return Batch(
        {
            name: Modality(
                torch.randn(6, cues) * mask[:, :1],
                torch.randn(*mask.shape, width) * mask[..., None],
                mask,
            )
            for name, cues, width, mask in (("text", 32, 12, words), ("image", 33, 10, patches))
        }
    )


def test_every_model_learns(trained, unseen):
    words = [text.split()[-1] for text in unseen.texts]
    accuracy = trained.evaluate(LabelledPosts(words, unseen.images, labels=unseen.labels)).accuracy
    assert accuracy == 1 / 3 if trained.config.network.model == "majority" else accuracy > 0.85


def test_every_model_loads_again(trained, unseen, tmp_path):
    trained.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert (loaded.config, loaded.parameter_count) == (trained.config, trained.parameter_count)
    pd.testing.assert_frame_equal(
        *(m.predict(unseen.texts, unseen.images) for m in (loaded, trained))
    )


def test_every_model_is_a_start_for_other_classes(trained, posts, tmp_path):
    trained.save(tmp_path / "model")
    polar = posts.take([n for n in range(45) if posts.labels[n] != "neutral"])
    again = train(polar, start=tmp_path / "model", epochs=1, progress=False)
    assert again.classes == ["negative", "positive"]
    assert again.config.network.settings == trained.config.network.settings


def test_every_model_is_explained(trained, unseen):
    predicted = trained.predict(["sad bus"], unseen.images[:1])["prediction"][0]
    assert trained.explain("sad bus", unseen.images[0]).prediction == predicted


def test_no_post_depends_on_its_batch_or_on_earlier_ones(trained, unseen):
    texts, images = [None, *unseen.texts[:5], None], [*unseen.images[:5], None, None]
    together = trained.predict(texts, images)
    alone = [trained.predict([text], [image]) for text, image in zip(texts, images, strict=True)]
    pd.testing.assert_frame_equal(together, pd.concat(alone, ignore_index=True), atol=1e-5)
    reads = trained.config.streams
    answered = ["image" in reads, *[True] * 4, "text" in reads, False]
    assert together["prediction"].notna().tolist() == answered
    sides = together.loc[2, ["text_sentiment", "image_sentiment", "conflict"]]
    assert (sides.notna() == (trained.config.network.model in ("cogsent", "s-ma"))).all()


@pytest.mark.parametrize("name", model_names())
def test_every_loss_has_a_finite_gradient_for_every_weight(name):
    head, batch = build(name).train(), random_batch()
    targets = {
        name: torch.rand(6, 3).softmax(1) * own.present[:, None] for name, own in batch.items()
    }
    loss = head.loss(batch, {"post": torch.rand(6, 3).softmax(1), **targets})
    assert loss.shape == (6,)
    assert loss.isfinite().all()
    weights = [w for n, w in head.named_parameters() if w.requires_grad and "lstm.proj" not in n]
    if weights:
        assert all(g.isfinite().all() for g in torch.autograd.grad(loss.sum(), weights))


@pytest.mark.parametrize(
    ("name", "tuned"),
    [("clmlf", {"text"}), ("cignn", {"text", "image"}), ("vit", {"image"}), ("vader", set())],
)
def test_the_paper_recipe_tunes_what_the_source_does(fit, gaps, name, tuned):
    recipe = replace(RECIPES["paper"], settings={"dim": 16})
    model = fit(gaps.take([*range(20), 89]), model=name, recipe=recipe, epochs=1)
    assert model.saved.weights.keys() - {"network"} == tuned
    assert model.predict(gaps.texts[1:3], gaps.images[1:3])["confidence"].notna().all()
    own = sum(weight.numel() for weight in model.network.parameters())
    assert (model.parameter_count > own) == bool(tuned)


def test_a_tuned_convolutional_encoder_answers_as_it_did_in_validation(
    fit, posts, unseen, encoders, tmp_path
):
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    transformers.ResNetModel(config).save_pretrained(tmp_path)
    shutil.copy(Path(encoders["image_encoder"], "preprocessor_config.json"), tmp_path)
    paper = RECIPES["paper"]
    recipe = replace(paper, schedule=replace(paper.schedule, batch_size=8, learning_rate=1e-2))
    model = fit(posts, unseen, model="resnet", recipe=recipe, epochs=3, image_encoder=tmp_path)
    assert model.evaluate(unseen).accuracy == model.config.training.validation.accuracy > 0.9


@pytest.mark.parametrize(
    ("name", "pictures", "needed"),
    [("bert", True, ["text"]), ("cogsent", False, ["text"]), ("cue-regression", True, [])],
)
def test_an_encoder_that_is_not_read_is_not_fetched(fit, posts, tmp_path, name, pictures, needed):
    own = LabelledPosts(posts.texts, posts.images if pictures else None, labels=posts.labels)
    gone = {
        f"{side}_encoder": tmp_path / "gone" for side in ("text", "image") if side not in needed
    }
    fit(own, model=name, epochs=1, **gone).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert list(model.config.encoders) == needed
    assert model.predict(posts.texts[:2], posts.images[:2])["prediction"].notna().all()


def test_a_side_that_is_not_read_is_not_opened(fit, posts, caplog):
    model = fit(LabelledPosts(posts.texts, ["gone.png"] * 90, labels=posts.labels), model="bert")
    assert "picture" not in caplog.text
    assert model.predict(["sad"], ["gone.png"])["status"][0] == "this model reads no images"


@pytest.mark.parametrize(
    ("settings", "unread"),
    [
        ({"dc2f": "concat"}, []),
        ({"text_igcr": "concat", "image_igcr": "reverse"}, []),
        *(
            ({"cue_groups": [g for g in TEXT + PICTURE if g != out]}, [out])
            for out in TEXT + PICTURE
        ),
        ({"cue_groups": TEXT}, PICTURE),
        ({"cue_groups": PICTURE}, TEXT),
        ({"encoded": ["image"]}, ["text"]),
        ({"encoded": ["text"]}, ["image"]),
        ({"cue_groups": TEXT, "encoded": ["text"]}, [*PICTURE, "image"]),
        ({"cue_groups": PICTURE, "encoded": ["image"]}, [*TEXT, "text"]),
    ],
)
def test_an_ablation_ignores_just_what_it_leaves_out(settings, unread):
    batch = random_batch()
    inputs = [value.requires_grad_() for side in batch.values() for value in side[:2]]
    logits = build("cogsent", **settings)(batch)["post"]
    found = torch.autograd.grad(logits.square().sum(), inputs, materialize_grads=True)
    parts = [*found[0].split([7, 20, 5], 1), found[1], *found[2].split([7, 16, 10], 1), found[3]]
    names = [*TEXT, "text", *PICTURE, "image"]
    assert [name for name, part in zip(names, parts, strict=True) if not part.any()] == unread


def test_an_ablation_trains_and_is_traced(fit, posts, unseen):
    model = fit(posts, settings={"probes": False, "cue_groups": TEXT, "dc2f": "text_dominant"})
    trace = next(model.trace(["the sad bus"], unseen.images[:1]))
    assert trace["text_attention"].shape == (4, 3, 5)
    assert "image_attention" not in trace
    np.testing.assert_array_equal(trace["dc2f_attention"][:, 0], [[1, 0]] * 4)
    with pytest.raises(InputError, match="no probes"):
        model.part("probes")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "emotions"}, "use --start emotions"),
        ({"model": "clip"}, "No model is registered as 'clip'.*clmlf"),
        ({"settings": {"width": 3}}, "no setting 'width'. It has dim"),
        ({"model": "majority", "settings": {"dim": 8}}, "It has none"),
        ({"settings": {"igcr": "both"}}, "igcr: .*bidirectional"),
        ({"settings": {"dim": 10}}, "even multiple"),
        ({"settings": {"dropout": 2}}, "dropout"),
        ({"settings": {"cue_groups": TEXT}}, "probes=false"),
        ({"settings": {"encoded": ["smell"]}}, "no stream or group of cues is called 'smell'"),
        ({"settings": {"cue_groups": [], "encoded": []}}, "nothing to read"),
    ],
)
def test_bad_settings_are_named(fit, posts, options, message):
    with pytest.raises(InputError, match=message):
        fit(posts, **options)


def test_given_settings_go_before_the_recipes_and_those_before_the_defaults():
    expected = {"dim": 96, "heads": 2, "dropout": 0.1, "wavelet": "db2"}
    assert model_settings("wavelet", "default", {"heads": 2}) == expected


def test_a_start_keeps_its_model_and_settings(posts, saved):
    for options in ({"model": "mdse"}, {"settings": {"dim": 32}}):
        with pytest.raises(InputError, match="is the model cogsent"):
            train(posts, start=saved, **options)


def test_vader_keeps_its_own_limits():
    batch = random_batch()
    batch.text.cues[:, 26] = torch.tensor([-0.6, -0.051, -0.04, 0.04, 0.051, 0.9])
    assert build("vader")(batch).argmax(1).tolist() == [0, 0, 1, 1, 2, 2]
    with pytest.raises(InputError, match="vader needs"):
        registry.model_class("vader")(None, Shapes({}, ("calm", "bored"))).prepare([], [])


def test_a_linear_head_starts_as_the_majority_baseline():
    head, batch = build("vit"), random_batch()
    with torch.no_grad():
        head.prepare([(batch, torch.tensor([2, 2, 2, 2, 2, 0]))], [])
    assert head(batch).softmax(1)[0].tolist() == pytest.approx([2 / 9, 1 / 9, 6 / 9])


def test_the_memory_moves_in_training_alone():
    head, batch = build("s-ma", memory=8), random_batch()
    head(batch)
    assert not head.memory.any()
    head.train()(batch)
    assert head.memory.any(1).tolist() == [True] * 5 + [False] * 3


def test_contrastive_losses_worked_out_on_paper():
    features = torch.tensor([[1.0, 0], [2, 0], [0, 1], [1, 1]])
    targets = torch.tensor([[1.0, 0], [1, 0], [0, 1], [0, 0]])
    near = math.log(1 + math.exp(-2))  # cosines of 1 and 0, at a temperature of a half
    assert label_contrast(features, targets, 0.5).tolist() == pytest.approx([near, near, 0, 0])
    kept = torch.tensor([True, False, True, False])
    assert pair_contrast(features, features, kept, 0.5).tolist() == pytest.approx(
        [near, 0, near, 0]
    )


def test_the_graph_joins_what_occurs_together_more_than_by_chance():
    found = torch.tensor([[1.0, 1, 1], [1, 1, 0], [0, 0, 1], [0, 0, 0]])
    edge = math.log(2) / (1 + math.log(2))
    expected = torch.tensor([[1 - edge, edge, 0], [edge, 1 - edge, 0], [0, 0, 1]])
    torch.testing.assert_close(association_graph(found.T @ found, 4), expected)


def test_a_name_is_not_taken_twice():
    with pytest.raises(ValueError, match="has registered 'cogsent'"):
        register_model("cogsent")(type("Other", (Head,), {}))


@pytest.mark.skipif(not DOCS.exists(), reason="The docs are not in the package's sdist.")
def test_the_documented_plugin(encoders, make_posts, unseen, tmp_path, monkeypatch):
    section = DOCS.read_text("utf-8").partition("## Adding your own")[2]
    code, toml = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
    [(group, points)] = tomllib.loads(toml)["project"]["entry-points"].items()
    installed = tmp_path / "gated-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: gated\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\ngated = {points['gated']}\n")
    (tmp_path / "gated.py").write_text(code)
    pd.DataFrame(make_posts(60)).to_csv(tmp_path / "posts.csv", index=False)
    folder, ours = tmp_path / "model", registry.MODELS.classes

    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        patch.setattr(registry.MODELS, "classes", dict(ours))
        assert "gated" in model_names()
        options = [f"--{name.replace('_', '-')}={value}" for name, value in encoders.items()]
        options += ["--model=gated", "--set", "dim=32", "-q", f"--output={folder}"]
        result = CliRunner().invoke(command, [str(tmp_path / "posts.csv"), *options])
        assert result.exit_code == 0, result.output
        del sys.modules["gated"], registry.MODELS.classes["gated"]  # as in a new process
        model = load(folder)
        del sys.modules["gated"]
    assert model.network.head.gate.out_features == 32
    assert model.evaluate(unseen).accuracy > 0.9
    with pytest.raises(InputError, match="Install the package that has it"):
        load(folder)
