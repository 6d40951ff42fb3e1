"""How a text is read: ratings, names of groups, long texts and other languages."""

from dataclasses import replace

import numpy as np
import pytest
from affect_cues import Sources
from cogsent_models import Model, load
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.streams.groups import hide_groups
from cogsent_models.streams.ratings import spell_stars
from cogsent_models.streams.text import MULTILINGUAL, UNIVERSAL_CUES, TextStream
from hypothesis import given, settings
from hypothesis import strategies as st

GERMAN = "Der Zug ist schon wieder ausgefallen und niemand sagt etwas!"


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("⭐⭐⭐⭐⭐", "5 stars"),
        ("⭐", "1 star"),
        ("★☆☆☆☆ never again", "1 star never again"),
        ("☆☆☆☆☆", "0 stars"),
        ("a solid 4⭐ from me", "a solid 4 stars from me"),
        ("⭐⭐/5", "2 stars"),
        ("⭐⭐⭐ SALE ⭐⭐⭐", "SALE"),
        ("no stars here", "no stars here"),
    ],
)
def test_stars_become_a_rating_unless_they_decorate(text, read):
    assert spell_stars(text).split() == read.split()


@pytest.mark.parametrize(
    "texts",
    [
        ["I met an Iranian doctor", "I met a Swedish doctor", "I met a South African doctor"],
        ["Muslims live here", "Christians live here", "Lesbians live here"],
        ["She lost her keys", "He lost his keys"],
        ["two black women", "two white men", "two straight men", "two gay men"],
    ],
)
def test_texts_that_differ_only_in_a_group_are_read_alike(texts):
    assert len(set(map(hide_groups, texts))) == 1


@pytest.mark.parametrize("text", ["a black cat", "go straight home", "nail polish", "oh man, no"])
def test_other_meanings_of_those_words_stay(text):
    assert hide_groups(text) == text


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(1, 700))
def test_every_word_of_a_text_reaches_its_tokens(model, count):
    encoder = model.featurizer.encoders["text"]
    words = [["bus"] * count for _ in range(3)]
    words[1][0] = words[2][-1] = "sad"
    plain, *others = encoder.encode(encoder.tokenize([" ".join(own) for own in words])[0])
    assert len(plain) == min(count + 2, 128)
    assert not any(np.array_equal(plain, other) for other in others)


def test_only_a_text_past_the_limit_has_a_note(model):
    statuses = model.predict(["the bus " * 12_000, "the bus " * 13_000])["status"]
    assert statuses.tolist() == ["ok", "middle of a text over 100,000 characters not read"]


def with_second_encoder(model, checkpoint=None):
    config = model.config
    text = config.streams["text"]
    text = replace(
        text, encoders=text.encoders | {MULTILINGUAL: checkpoint or text.encoders["text"]}
    )
    config = replace(config, streams=config.streams | {"text": text})
    return Model(replace(model.saved, config=config))


def test_other_languages_have_only_the_cues_that_need_no_english(model):
    config = with_second_encoder(model).config.streams["text"]
    stream = TextStream(config, Sources())
    for encoder in stream.encoders.values():
        encoder.freeze({}, model.device)
    english, german = stream.read(["The train is late again, and nobody says why!", GERMAN])
    assert (english.facts, german.facts) == ({"language": "en"}, {"language": "de"})
    assert np.isfinite(english.cues).all()
    assert set(np.compress(np.isfinite(german.cues), stream.cue_names())) == set(UNIVERSAL_CUES)


def test_a_second_encoder_is_saved_with_the_others(model, tmp_path):
    both = with_second_encoder(model)
    both.save(tmp_path / "whole", encoders=True)
    assert (tmp_path / "whole" / "multilingual-encoder" / "model.safetensors").exists()
    results = load(tmp_path / "whole").predict([GERMAN])
    assert results["status"][0] == "ok"
    assert results.equals(both.predict([GERMAN]))


def test_a_text_that_cannot_be_read_is_missing(model, unseen, tmp_path, caplog):
    lacking = with_second_encoder(model, Checkpoint(str(tmp_path), digest="absent"))
    assert lacking.predict(["we saw this happy day"])["prediction"][0] == "positive"
    assert not caplog.text
    results = lacking.predict([GERMAN, GERMAN, "asdfghjkl qwrtzp"], [None, unseen.images[2], None])
    assert results["prediction"].fillna("").tolist() == ["", "positive", ""]
    assert results["status"][1] == "encoder for other languages not downloaded"
    assert results["status"][2].startswith("text in no known language")
    assert caplog.text.count("not English are not read") == 1
