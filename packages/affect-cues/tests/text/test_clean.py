import pytest
from affect_cues import clean_text
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("It isn’t “good”", 'It isn\'t "good"'),
        ("RT @sam_1: Hi @Ann's cat", "Hi cat"),
        (".@sam no", "no"),
        ("RT if you agree", "if you agree"),
        ("see https://t.co/A?b=1 HTTP://X.ORG/a www.a.de/B bit.ly/Ab shop.com me@x.org", "see"),
        ("wow (http://x.org/a)!", "wow ( )!"),
        ("http://x.org/a😂", "😂"),
        ("cut short http://t.c…", "cut short"),
        ("cut short htt…", "cut short"),
        ("meet @ noon, f@ck :@", "meet @ noon, f@ck :@"),
        ("good.Come on", "good.Come on"),
        ("a &amp; b &amp;lt;3 &#39;c&#x27; R&D&copy", "a & b <3 'c' R&D&copy"),
        ("#WorstDayEver", "Worst Day Ever"),
        ("#worstdayever #WORSTDAYEVER", "worst day ever WORST DAY EVER"),
        ("#not_happy#NYCMarathon2015", "not happy NYC Marathon 2015"),
        ("#emotionless #blotched #zanzibar", "emotionless blotched zanzibar"),
        ("we are #1 in C# #खुशी", "we are #1 in C# खुशी"),
        ("𝐡𝐚𝐩𝐩𝐲 ＤＡＹ！", "happy DAY!"),
        ("cafe\u0301 ha\u200bte", "café hate"),
        ("❤\ufe0f 👩‍👩‍👧", "❤ 👩‍👩‍👧"),
        (" a\r\n\r\nb\t\xa0c\0d\ud83d ", "a b c d"),
    ],
)
def test_cleaning(raw, cleaned):
    assert clean_text(raw) == cleaned


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from("#@_ \n\0aA1&;")))
def test_output_is_words_between_single_spaces(text):
    cleaned = clean_text(text)
    assert cleaned == " ".join(cleaned.split())
    assert "\0" not in cleaned


@settings(derandomize=True, deadline=None)
@given(st.from_regex(r"[A-Za-z]{1,30}", fullmatch=True))
def test_a_hashtag_keeps_its_letters(tag):
    assert clean_text(f"#{tag}").replace(" ", "") == tag
