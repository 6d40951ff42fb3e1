import pytest
from affect_cues import sty_cues


def test_values_worked_out_on_paper():
    # 13 letters, 5 of them capitals; 5 words, of which "I'm" and "you" are pronouns.
    assert sty_cues("I'm SO Mad!! Are you? 😡😡 12") == {
        "sty_emoji": 2,
        "sty_exclamations": 2,
        "sty_questions": 1,
        "sty_upper_share": 5 / 13,
        "sty_pronoun_share": 2 / 5,
    }


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("👨‍👩‍👧‍👦", 1),
        ("👍🏽👍", 2),
        ("🇫🇷🇩🇪", 2),
        ("🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", 1),
        ("🏳\ufe0f‍🌈", 1),
        ("1\ufe0f\u20e3 #\ufe0f\u20e3", 2),
        ("a❤b❤\ufe0f", 2),
        ("#1 © 2020 Acme™ :)", 0),
    ],
)
def test_emoji_are_counted_as_a_reader_sees_them(text, count):
    assert sty_cues(text)["sty_emoji"] == count


def test_marks_in_other_widths_count():
    cues = sty_cues("what！？ ‼")
    assert (cues["sty_exclamations"], cues["sty_questions"]) == (3, 1)


def test_a_text_without_letters_has_zero_shares():
    assert set(sty_cues("404 ...").values()) == {0}
