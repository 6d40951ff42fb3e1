import base64
import hashlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from affect_cues import clean_text
from affect_cues.text import identify
from hypothesis import given, settings
from hypothesis import strategies as st

DIGEST = hashlib.sha256(b"post").digest()
TEXTS = {
    "en": [
        *("meh", "sooo goood", "lol smh", "ewww", "bruhhh wyd", "LGTM", "unwatchable", "die"),
        *("Messi!!!", "Kylian Mbappé", "Rio de Janeiro", "#WorstDayEver", "strengths", "property"),
        *("bon voyage guys", "merci guys", "this is muy good", "I love 寿司", "thanks, спасибо"),
        *(r"love it ¯\_(ツ)_/¯", "ugh (ノಠ益ಠ)ノ彡┻━┻", "Messi (´；ω；`)"),
        *("I donâ€™t like it", "so good \ufffd\ufffd\ufffd", f"broken since {DIGEST.hex()}"),
    ],
    "es": ["muy malo", "MUY MALO", "no me gusta", "malísimo", "La película fue muy aburrida"],
    "fr": ["très bien", "c'est nul", "Le service était vraiment lent ce soir"],
    "de": ["schlecht", "Schlecht!", "Das war super", "Der Zug hat schon wieder Verspätung"],
    "it": ["ottimo", "non mi piace"],
    "pt": ["muito bom", "não gostei", "não funciona"],
    "pl": ["wszystko w porządku"],
    "tr": ["çok güzel"],
    "hi": ["bahut accha", "ye movie bahut achi hai", "बेकार"],
    "ja": ["最悪", "すごい", "このiPhoneは最高"],
    "zh": ["太好了", "這個很棒", "😡 差", "这个iPhone很好用"],
    "ko": ["좋아요"],
    "ru": ["ужасно", "отлично", "Новый iPhone Pro Max ужасен"],
    "uk": ["дуже добре"],
    "ar": ["ممتاز"],
    "ta": ["அருமை"],
    "und": ["asante sana rafiki", "ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ"],
    "zxx": ["", "😂😂", "10/10", "?!", ":D", "ಠ_ಠ", r"¯\_(ツ)_/¯", "ℹ"],
    None: [
        *("asdfgh jkl qwrt", "sdfsdf sdfsdf", "\ufffd" * 5, "Ïðèâåò âñåì"),
        *(DIGEST.hex(), base64.b64encode(DIGEST).decode(), "550e8400-e29b-41d4-a716-446655440000"),
    ],
}
CASES = [(text, code) for code, texts in TEXTS.items() for text in texts]


def language(text):
    return identify.language_of(clean_text(text))


@pytest.mark.parametrize(("text", "code"), CASES)
def test_language(text, code):
    assert language(text) == code


def test_plain_english_does_not_need_the_model(monkeypatch):
    monkeypatch.delattr(identify, "_model")
    assert language("The train to Huddersfield was late again") == "en"


def test_a_long_text_is_judged_by_its_first_words():
    assert identify.language_of("😂" * 5000 + "no me gusta " * 100 + "so good " * 100_000) == "es"


def test_threads_agree():
    texts, codes = zip(*CASES * 5, strict=True)
    with ThreadPoolExecutor(4) as pool:
        assert tuple(pool.map(language, texts)) == codes


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([text for text, _ in CASES]) | st.text()).map(" ".join))
def test_any_text_gets_a_code_or_none(text):
    code = language(text)
    assert code is None or re.fullmatch("[a-z]{2}|und|zxx", code)
