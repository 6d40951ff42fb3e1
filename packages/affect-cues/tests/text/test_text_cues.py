import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from affect_cues import InputError, aff_cues, lex_cues, sty_cues, text_cues
from hypothesis import given, settings
from hypothesis import strategies as st


def values(texts, **options):
    return text_cues(texts, **options).drop(columns="status").to_numpy().tolist()


def test_the_table_holds_each_groups_own_result():
    text = "I am SO happy!! 🎉 #bestdayever"
    cues = aff_cues(text) | lex_cues(text) | sty_cues(text)
    assert len(cues) == 32
    row = text_cues([text]).iloc[0]
    assert list(row.items()) == [
        *cues.items(),
        ("n_words", 7),
        ("known_share", 1.0),
        ("status", "ok"),
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The soup isn’t good", "The soup isn't good"),
        ("new bike ❤️", "new bike ❤"),
        ("RT @HAPPY_me: the bus https://t.co/LOVE?x=1!a", "the bus"),
        ("queue again #WorstDayEver", "queue again Worst Day Ever"),
        ("sad &amp; angry", "sad & angry"),
        (404, "404"),
    ],
)
def test_two_spellings_of_a_post_give_the_same_cues(one, other):
    assert values([one]) == values([other])


@pytest.mark.parametrize(
    ("text", "status"),
    [
        *[(missing, "no text") for missing in ("", "   ", None, np.nan, pd.NA, "@a http://b.org")],
        (b"good", "not a text but bytes"),
        (["good"], "not a text but list"),
        pytest.param("good " * 200_001, "text over 1,000,000 characters", id="huge"),
    ],
)
def test_a_cell_without_usable_text_keeps_its_row(text, status):
    table = text_cues(["good", text, "good"])
    assert list(table.status) == ["ok", status, "ok"]
    assert table.drop(columns="status").iloc[1].isna().all()


def test_words_for_nothing_are_texts():
    assert (text_cues(["NA", "null", "404", "None"]).filter(like="aff_").sum(axis=1) > 0).all()


def test_a_long_text_is_flagged_and_leaves_its_neighbours_alone():
    texts = ["so good", "rainy bus ride " * 400, "so bad"]
    table = text_cues(texts)
    assert list(table.status) == ["ok", "text cut at 128 tokens", "ok"]
    assert table.lex_sadness[1] == 400  # only the classifier stops at the limit
    assert values(texts) == [values([text])[0] for text in texts]


def test_thousands_of_emoji():
    row = text_cues(["😂" * 5000]).iloc[0]
    assert (row.sty_emoji, row.lex_joy, row.lex_vader_compound) == (5000, 5000, 1)


@pytest.mark.parametrize(
    "text",
    [
        "Hoy es un día terrible, odio todo esto",
        "Ich bin so wütend, das ist eine Katastrophe",
        "Я ненавижу это",
        "今日は最悪の一日だった lol",
    ],
)
def test_another_language_does_not_pass_as_calm(text):
    assert text_cues([text], groups=["lex"]).status[0] == "few known words"


def test_known_share_worked_out_on_paper():
    texts = ["they don't like zzxq, 12 😂 :D", "😂 12"]
    assert list(text_cues(texts, groups=["sty"]).known_share) == [3 / 4, 1]


def test_containers():
    series = pd.Series(["good", "bad"], index=["x", "x"])
    assert list(text_cues(series).index) == ["x", "x"]
    assert values(series) == values(iter(series)) == values(series.to_numpy())
    assert values("good") == values(["good"])
    assert text_cues([]).dtypes.equals(text_cues(["good"]).dtypes)
    with pytest.raises(InputError, match="one column"):
        text_cues(series.to_frame())


def test_groups_come_in_their_fixed_order():
    table = text_cues(["good"], groups=["sty", "aff"])
    assert [name[:3] for name in table.columns[:-3]] == ["aff"] * 7 + ["sty"] * 5
    with pytest.raises(InputError, match="style"):
        text_cues(["good"], groups=["style"])


def test_the_number_of_threads_changes_nothing(monkeypatch):
    texts = [f"{'very ' * n}good day" for n in range(20)]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = values(texts)
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    assert values(texts) == alone


def test_only_what_is_needed_is_imported():
    script = """
import sys
from affect_cues import text_cues
text_cues(["good"], groups=["lex", "sty"])
assert "onnxruntime" not in sys.modules
text_cues(["good"])
assert not {"torch", "transformers", "nltk", "cv2"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


PIECES = ["not ", "good", "#", "@", "\n", "😂", "\u200d", "\ufe0f", "\u20e3", ":)", "'", ".", " "]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=[])).map("".join))
def test_any_text_gives_finite_cues_in_range(text):
    table = text_cues([text]).query("status != 'no text'").drop(columns="status")
    assert np.isfinite(table.to_numpy()).all()
    shares = table.filter(regex="aff_|_share|vader_(pos|neg|neu)").to_numpy()
    assert ((shares >= 0) & (shares <= 1)).all()
