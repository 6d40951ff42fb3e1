import math

import pytest
from affect_cues import InputError, Sources, fired_words, lex_cues
from affect_cues.text.emojis import WORD_OF_EMOJI
from hypothesis import given, settings
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

STOCK = SentimentIntensityAnalyzer()
EMOTIONS = ["anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"]


def compound(text):
    return lex_cues(text)["lex_vader_compound"]


def categories(text):
    return {emotion for emotion in EMOTIONS if lex_cues(text)[f"lex_{emotion}"]}


@pytest.mark.parametrize(
    ("text", "joy"),
    [
        ("cheerful", 1),
        ("cheerful cheerful", 2),
        ("I am never cheerful on Mondays", -0.74),
        ("isn’t cheerful", -0.74),
        ("not in any cheerful", -0.74),
        ("not in any way cheerful", 1),
        ("no, cheerful", 1),
        ("not that — cheerful", 1),
        ("not that but cheerful", 1),
        ("not that...cheerful", 1),
        ("very cheerful", 1.293),
        ("sooo cheerfuuul", 1.293),
        ("slightly cheerful", 0.707),
        ("kind of cheerful", 0.707),
        ("not very cheerful", -0.74 * 1.293),
        ("can't sleep #cheerful", 1),
        ("can't sleep\ncheerful", 1),
        ("not #cheerful", -0.74),
        ("not a\ncheerful", -0.74),
        ("No\n\ncheerful", 1),
        ("#NotCheerful", -0.74),
        ("I can't 😂", 1),
    ],
)
def test_negation_and_degree(text, joy):
    assert lex_cues(text)["lex_joy"] == pytest.approx(joy)


def test_vader_ratings_stand_in_for_intensities():
    assert lex_cues("not cheerful")["lex_joy_intensity"] == pytest.approx(-0.74 * 2.5 / 4)
    assert lex_cues("celebration")["lex_joy_intensity"] == 0.5  # VADER does not rate it


@pytest.mark.parametrize(
    ("base", "forms"),
    [
        ("betray", ["betrayed", "BETRAY", "betrays", "betraying"]),
        ("cry", ["cried", "cries"]),
        ("stab", ["stabbed"]),
        ("hope", ["hoping", "hope's"]),
    ],
)
def test_forms_of_a_word_have_its_emotions(base, forms):
    assert categories(base)
    assert [categories(f"they {form} us") for form in forms] == [categories(base)] * len(forms)


def test_lookalikes_are_not_forms():
    assert categories("bee") and categories("star")
    assert not categories("being staring")


@pytest.mark.parametrize(
    "text", ["💔", "🤬", "👎🏿", "🤦‍♀️", "I can't 😭", "queue again #WorstDayEver"]
)
def test_negative_posts(text):
    assert compound(text) < -0.3


@pytest.mark.parametrize("text", ["🫶", "new bike ❤️", "new bike❤", "home:)", "home :)))"])
def test_positive_posts(text):
    assert compound(text) > 0.3


def test_vader_rates_every_emoji_word():
    assert set(WORD_OF_EMOJI.values()) <= set(STOCK.lexicon)


WORDS = "good BAD not no never so very least kind of the bomb kiss death without doubt day, :) ! ??"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=12).map(" ".join))
def test_plain_text_scores_as_in_stock_vader(text):
    stock = STOCK.polarity_scores(text)
    assert list(lex_cues(text).values())[-4:] == [
        stock[name] for name in ("pos", "neg", "neu", "compound")
    ]


def test_but_halves_what_is_before_it_and_raises_what_follows():
    total = 1.9 * 0.5 - 2.5 * 1.5
    assert compound("good but bad") == pytest.approx(total / math.sqrt(total**2 + 15), abs=1e-4)


def test_fired_words_add_up_to_the_cues():
    text = "Not very cheerful. They BETRAYED us, 💔"
    fired, cues = fired_words(text), lex_cues(text)
    assert list(dict.fromkeys(word.word for word in fired)) == ["cheerful", "BETRAYED", "💔"]
    sums = {name: sum(word.weight for word in fired if word.cue == name) for name in cues}
    valence = sums["lex_vader_compound"]
    assert cues["lex_vader_compound"] == round(valence / math.sqrt(valence**2 + 15), 4)
    assert list(sums.values())[:16] == pytest.approx(list(cues.values())[:16])


@pytest.mark.parametrize("header", ["", "\ufeffword\temotion\temotion-intensity-score\n", "\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_own_files(tmp_path, header, newline):
    emolex, intensities = tmp_path / "emolex.txt", tmp_path / "eil.txt"
    rows = "gleam\tjoy\t1\ngleam\tfear\t0\ngleam\tpositive\t1\n"
    emolex.write_text(header + rows, "utf-8", newline=newline)
    intensities.write_text(header + "gleam\tjoy\t0.250\nmurk\tfear\t0.5", "utf-8", newline=newline)
    sources = Sources(emolex=str(emolex), intensities=str(intensities))
    cues = lex_cues("cheerful murk, not gleaming", sources=sources)
    assert {name: value for name, value in cues.items() if value and "vader" not in name} == {
        "lex_joy": -0.74,
        "lex_joy_intensity": -0.74 * 0.25,
        "lex_fear_intensity": 0.5,
    }


def test_an_edited_file_is_read_again(tmp_path):
    path = tmp_path / "eil.txt"
    for score in (0.5, 0.75):
        path.write_text(f"gleam\tjoy\t{score}")
        assert (
            lex_cues("gleam", sources=Sources(intensities=str(path)))["lex_joy_intensity"] == score
        )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "eil.txt"),
        (b"", "links no word"),
        (b"gleam,joy,0.5", "links no word"),
        (b"gleam\tjoy\t0.5\nmurk\tfear\t7", "line 2"),
        (b"\xff\xfeg\0", "utf-8"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, content, cause):
    path = tmp_path / "eil.txt"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"NRC-EIL.*{cause}.*separated by tabs"):
        lex_cues("gleam", sources=Sources(intensities=str(path)))
