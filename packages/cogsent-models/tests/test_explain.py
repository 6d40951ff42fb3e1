import math
import shutil
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import skimage.data
import torch
import transformers
from affect_cues import (
    IMAGE_GROUPS,
    TEXT_GROUPS,
    Face,
    InputError,
    find_faces,
    image_cues,
    text_cues,
)
from cogsent_layers import HeadState
from cogsent_models import LabelledPosts, model_names, train
from cogsent_models.explanation import parts
from cogsent_models.explanation.regions import blanked, weigh_regions
from cogsent_models.explanation.trials import Trials
from cogsent_models.explanation.unusual import PHRASES
from cogsent_models.explanation.words import weigh_words
from cogsent_models.networks.batches import Batch, Modality
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit

TEXT = "we saw this awful town!"
YELLOW, GREY = (250, 200, 40), (130, 130, 130)
PICTURE = np.random.default_rng(0).normal(YELLOW, 12, (42, 56, 3)).clip(0, 255).astype(np.uint8)
TEXT_PARTS, IMAGE_PARTS = ["text", *TEXT_GROUPS], ["image", *IMAGE_GROUPS]


@pytest.fixture(scope="module")
def explained(model):
    return model.explain(TEXT, PICTURE)


def assert_adds_up_to_predict(model, explanation, text, image):
    texts, images = (None if side is None else [side] for side in (text, image))
    row = model.predict(texts, images).to_dict("records")[0]
    for name in ("prediction", "confidence", "status", "text_sentiment", "image_sentiment"):
        assert getattr(explanation, name) == row[name]
    assert explanation.conflict is row["conflict"]
    for name in model.classes:
        assert explanation.probabilities[name] == row[f"p_{name}"]
        total = explanation.baseline[name] + sum(p.effects[name] for p in explanation.parts)
        assert total == pytest.approx(row[f"p_{name}"], abs=2e-5)


def fall(model, explanation, text, image):
    left = model.predict([text], [image]).loc[0, f"p_{explanation.prediction}"]
    return pytest.approx(explanation.confidence - left, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "image", "names"),
    [
        (TEXT, PICTURE, TEXT_PARTS + IMAGE_PARTS),
        (TEXT, None, TEXT_PARTS),
        (None, PICTURE, IMAGE_PARTS),
        (TEXT, b"not a picture", TEXT_PARTS),
        ("https://example.com/a", PICTURE, IMAGE_PARTS),
        ("awful", None, TEXT_PARTS),
        (404, np.zeros((1, 1, 3), np.uint8), TEXT_PARTS + IMAGE_PARTS),
        ("the sad bus " * 20_000, PICTURE, TEXT_PARTS + IMAGE_PARTS),
    ],
    ids=["both", "text", "picture", "broken", "link", "one word", "tiny", "long"],
)
def test_the_parts_that_a_post_has_add_up_to_its_prediction(model, text, image, names):
    explanation = model.explain(text, image)
    assert_adds_up_to_predict(model, explanation, text, image)
    # The training pictures have no faces, so the model learned nothing of them.
    assert [part.name for part in explanation.parts] == [n for n in names if n != "face"]
    assert bool(explanation.words) == ("text" in names)
    assert bool(explanation.regions) == ("image" in names)
    assert bool(explanation.fusion) == (len(names) == 8)


@torch.no_grad()
def test_shapley_values_match_the_formula_on_one_coalition_at_a_time(model, explained):
    scaled = model.network.scale(model.batch([*model.read({"text": [TEXT], "image": [PICTURE]})]))

    def worth(coalition):  # a training mean is zero once it is scaled
        kept = Batch()
        for (name, side), groups in zip(scaled.items(), (TEXT_GROUPS, IMAGE_GROUPS), strict=True):
            keep = side.cues.new_tensor([g in coalition for g in groups for _ in groups[g]])
            kept[name] = Modality(side.cues * keep, side.tokens * (name in coalition), side.mask)
        return model.network.outputs(model.network.logits(kept))["post"][0].cpu().numpy()

    players = TEXT_PARTS + IMAGE_PARTS
    worths = {frozenset(c): worth(c) for size in range(9) for c in combinations(players, size)}
    for part in explained.parts:
        value = sum(
            (worths[others | {part.name}] - before) / (8 * math.comb(7, len(others)))
            for others, before in worths.items()
            if part.name not in others
        )
        assert list(part.effects.values()) == pytest.approx(value, abs=1e-5)
    assert list(explained.baseline.values()) == pytest.approx(worths[frozenset()], abs=1e-5)
    assert explained.stand_in == "its training average"


def test_coalitions_share_their_work(model, monkeypatch):
    calls, logits = [], model.network.logits
    monkeypatch.setattr(model.network, "logits", lambda batch: calls.append(1) or logits(batch))
    model.explain(TEXT, PICTURE)
    assert len(calls) <= 6


def test_a_function_that_branches_on_its_inputs_is_run_pair_by_pair():
    xs, ys = torch.tensor([1.0, 5]), torch.tensor([2.0, 7])
    assert parts._every_choice(lambda x, y: x if x > y else y, xs, ys).tolist() == [2, 7, 5, 7]


def test_a_words_effect_is_what_deleting_it_does(model, explained):
    assert [word.text for word in explained.words] == TEXT.split()
    for word in explained.words:
        assert word.effect == fall(model, explained, TEXT.replace(word.text, ""), PICTURE)


def test_a_word_that_another_backs_up_still_weighs_most(model):
    why = model.explain("the bus was terrible and terrible", PICTURE)
    shares = model.predict(["terrible", "the"])[f"p_{why.prediction}"]
    word = max(why.words, key=lambda word: abs(word.weight))
    assert word.text == "terrible"
    assert word.alone == pytest.approx(shares[0] - shares[1], abs=1e-4)
    deleted = logit(why.confidence) - logit(why.confidence - word.effect)
    assert word.weight == pytest.approx(
        (deleted + logit(shares[0]) - logit(max(shares[1], 0.1))) / 2, abs=0.02
    )


@pytest.mark.parametrize(
    ("name", "alone", "odds"),
    [("neutral", [0.99, 0.8, 0.1], 1 / 9), ("negative", [0.004, 0.05, 0.9], 81)],
)
def test_a_plain_word_leans_neither_way(model, monkeypatch, name, alone, odds):
    """`alone` has the class's probability for "the", "bus" and "terrible"."""
    monkeypatch.setattr(Trials, "alone", lambda *_: np.array(alone))
    monkeypatch.setattr(Trials, "replaced", lambda *_: np.full(2, 0.7))
    [text] = model.featurizer.read("text", ["bus terrible"])
    trials = Trials(model, {"text": text}, model.classes.index(name), 0.7)
    weights = [word.weight for word in weigh_words(trials, "bus terrible", None)]
    assert weights == pytest.approx([0, math.log(odds) / 2], abs=1e-6)


def test_the_telling_word_is_found_among_more_than_can_be_tried(model):
    explanation = model.explain("we saw the bus here and " * 2 + "terrible " + "this one day " * 3)
    tried = [word for word in explanation.words if word.effect is not None]
    assert 3 <= len(tried) < 6
    assert max(tried, key=lambda word: abs(word.effect)).text == "terrible"


def test_half_an_emoji_can_be_written_out(model):
    assert model.explain("sad \ud83d").text.encode() == b"sad  "


def test_words_are_as_typed_and_links_count_for_nothing(model):
    words = model.explain("@sam SO\nsad😭😭👍🏽 #BadDay isn’t https://t.co/x", PICTURE).words
    typed = ["@sam", "SO", "sad", "😭😭👍🏽", "#BadDay", "isn’t", "https://t.co/x"]
    assert [word.text for word in words] == typed
    assert words[0].effect == words[-1].effect == 0


@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    st.lists(st.text(max_size=8) | st.sampled_from([" ", "#", "😭", "RT @a", "日本"]), max_size=40)
)
def test_the_words_of_any_text_cover_it(model, pieces):
    explanation = model.explain("sad " + "".join(pieces), picture := np.zeros((9, 9, 3)))
    text = explanation.text
    assert all(text[word.start : word.end] == word.text for word in explanation.words)
    assert "".join("".join(word.text for word in explanation.words).split()) == "".join(
        text.split()
    )
    assert_adds_up_to_predict(model, explanation, text or "sad " + "".join(pieces), picture)


@pytest.mark.parametrize(("row", "column"), [(0, 1), (1, 0)])
def test_a_gradient_towards_yellow_chooses_the_yellow_quarter(model, row, column):
    grey, yellow, picture = (np.full((56, 84, 3), c, np.uint8) for c in (GREY, YELLOW, GREY))
    picture[28 * row : 28 * row + 28, 42 * column : 42 * column + 42] = YELLOW
    start, end = Modality.of([*model.featurizer.read("image", [grey, yellow])]).tokens.float()
    regions = weigh_regions(model.featurizer.streams["image"], picture, (end - start)[None], [], 0)
    chosen = [region.box for region in regions if region.chosen]
    assert len(chosen) == 7
    assert {(int(y + v), int(x + u)) for x, y, u, v in chosen} == {(row, column)}
    places = [regions[n].place for n in (0, 6, 24, 45)]
    assert places == ["top left", "top right", "centre", "bottom centre"]


def test_a_face_whose_cues_move_the_answer_is_chosen(model):
    slope, face = torch.ones(1, 5, 32), Face((5 / 7, 1 / 7, 1, 2 / 7), {})
    regions = weigh_regions(model.featurizer.streams["image"], PICTURE, slope, [face], 0.5)
    assert set(np.argsort([region.weight for region in regions])[-2:]) == {12, 13}


def test_the_regions_effect_is_what_blanking_them_does(model, explained):
    boxes = [region.box for region in explained.regions if region.chosen]
    assert explained.regions_effect == fall(model, explained, TEXT, blanked(PICTURE, boxes))


def test_blanking_fills_a_box_of_a_copy():
    picture = np.full((8, 16, 3), 10, np.uint8)
    picture[4:] = 30
    changed = blanked(picture, [(0.5, 0, 1, 0.25)])
    assert (changed[:2, 8:] == 20).all()
    assert (changed != picture).sum() == 2 * 8 * 3


def test_faces_are_those_of_the_cues(model):
    picture = skimage.data.astronaut()
    [face] = model.explain(image=picture).faces
    assert [face] == find_faces(picture)


def test_unusual_cues_are_measured_against_the_training_posts(model, posts):
    text = "WE SAW THE TERRIBLE, AWFUL BUS"
    cues = model.explain(text, PICTURE // 2).cues
    usual = pd.concat([text_cues(posts.texts), image_cues(posts.images)], axis=1)
    own = pd.concat([text_cues([text]), image_cues([PICTURE // 2])], axis=1)
    assert len(cues) == len({cue.description for cue in cues}) == 5
    for cue in cues:
        mean, deviation = usual[cue.name].mean(), usual[cue.name].std()
        assert cue.value == pytest.approx(own.loc[0, cue.name], abs=1e-3)
        assert cue.mean == pytest.approx(mean, abs=0.3 * deviation + 1e-4)  # some were held out
        assert cue.deviations == pytest.approx((cue.value - mean) / deviation, rel=0.3)
    counted = [cue for cue in cues if cue.description.startswith("More words of")]
    assert counted
    assert {word.lower() for word in counted[0].words} == {"terrible", "awful"}


def test_every_cue_has_plain_words():
    groups = TEXT_GROUPS | IMAGE_GROUPS
    assert PHRASES.keys() >= {name for names in groups.values() for name in names}


def test_the_leader_is_that_of_most_heads(model, explained):
    states = list(next(model.trace([TEXT], [PICTURE]))["dc2f_states"])
    fusion = explained.fusion
    assert fusion.text_led == states.count(HeadState.TEXT_DOMINANT)
    assert fusion.image_led == states.count(HeadState.IMAGE_DOMINANT)
    assert fusion.balanced == states.count(HeadState.BALANCED)
    assert fusion.leader == [None, "text", "image"][np.sign(fusion.text_led - fusion.image_led)]


def test_only_the_post_itself_is_cached(model):
    model.predict(["one lovely street"], [PICTURE[1:]])
    before = len(model.featurizer.cache.entries())
    model.explain("one lovely street", PICTURE[1:])
    assert len(model.featurizer.cache.entries()) == before


def test_it_works_with_gradients_off_and_leaves_none_behind(model, explained):
    model.network.zero_grad()
    with torch.inference_mode():
        assert model.explain(TEXT, PICTURE).to_dict() == explained.to_dict()
    assert all(weight.grad is None for weight in model.network.parameters())


@pytest.mark.parametrize(
    ("post", "message"),
    [
        ((), "nothing to explain: no text; no picture"),
        (("", "gone.jpg"), "nothing to explain: no text; picture not found"),
        ((["a", "b"],), "one post"),
    ],
)
def test_what_is_no_post_is_refused(model, post, message):
    with pytest.raises(InputError, match=message):
        model.explain(*post)


@pytest.fixture(scope="module")
def trained(posts, quick, encoders):
    recipe = replace(quick, schedule=replace(quick.schedule, epochs=1))

    def make(own=None, **options):
        own = own or posts.take(range(30))
        return train(own, recipe=recipe, progress=False, **(encoders | options))

    return make


@pytest.mark.parametrize("name", model_names())
def test_every_model_is_explained(trained, name):
    model = trained(model=name)
    explanation = model.explain(TEXT, PICTURE)
    assert_adds_up_to_predict(model, explanation, TEXT, PICTURE)
    allowed = {*model.config.streams, *model.network.head.cue_groups}
    assert {part.name for part in explanation.parts} <= allowed
    assert bool(explanation.fusion) == (name == "cogsent")
    assert explanation.prediction in str(explanation)
    assert explanation.prediction in explanation.to_html()


def test_a_convolutional_encoder_has_regions_too(trained, encoders, tmp_path):
    torch.manual_seed(0)
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    transformers.ResNetModel(config).save_pretrained(tmp_path)
    shutil.copy(f"{encoders['image_encoder']}/preprocessor_config.json", tmp_path)
    model = trained(model="resnet", image_encoder=str(tmp_path))
    explanation = model.explain(image=skimage.data.astronaut())
    assert max(abs(region.weight) for region in explanation.regions) == 1
    assert explanation.faces == []


def test_an_ablation_with_other_classes_lacks_what_it_does_not_read(trained, posts):
    names = {"negative": "<b>$x_", "neutral": "中立", "positive": "[red]"}
    few = posts.take(range(30))
    own = LabelledPosts(few.texts, few.images, labels=[names[label] for label in few.labels])
    chosen = {"probes": False, "dc2f": "concat", "cue_groups": ["lex"], "encoded": ["image"]}
    model = trained(own, settings=chosen)
    explanation = model.explain(TEXT, PICTURE)
    assert_adds_up_to_predict(model, explanation, TEXT, PICTURE)
    assert [part.name for part in explanation.parts] == ["lex", "image"]
    assert {cue.group for cue in explanation.cues} <= {"lex"}
    assert explanation.fusion is None
