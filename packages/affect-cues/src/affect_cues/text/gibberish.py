"""Spots what is in no language: codes, keyboard mashing and text in the wrong encoding."""

import regex

from .english import english_rank

_LONG_RUN = regex.compile(r"[A-Za-z0-9+/=_-]{16,}")
_SWITCH = regex.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))")
_ROWS = ("asdfghjkl", "zxcvbnm", "qwer", "tyuiop")  # "wert" and "erty" are parts of words
_SWIPES = [
    keys[i : i + 4] for row in _ROWS for keys in (row, row[::-1]) for i in range(len(row) - 3)
]
_MASHED = regex.compile(
    "|".join(_SWIPES)
    + r"|^(?=(?:[asghl]*[dfjk]){3})(?=.*[^a]{4})[asdfghjkl]{6,}$"  # drumming on the home row
    + r"|^[b-df-hj-np-tv-xz]{7}"
)
_VOWELLESS = regex.compile(r"[b-df-hj-np-tv-xz]+")
_REPEAT = regex.compile(r"(.{1,2}?)\1{2,}")
# Read as Windows-1252, UTF-8 turns each character into one of these and a few signs.
_MISREAD = regex.compile(r"[À-ÖØ-öø-ÿŒœŠšŽžŸƒ\ufffd]")
# `clean_text` has turned the signs ª, º and ½ into a, o and 1⁄2, so those do not count as sound.
_SOUND = regex.compile(
    rf"(?!{_MISREAD.pattern}|[aoμ])\p{{L}}|(?<![^\0-\x7f])[ao]|\p{{Emoji_Presentation}}"
)


def without_codes(text: str) -> str:
    """The text less its hashes, UUIDs and base64, in which digits and cases keep changing."""
    return _LONG_RUN.sub(lambda run: "" if len(_SWITCH.findall(run[0])) > 3 else run[0], text)


def is_misread(text: str) -> bool:
    """Whether it is mojibake or replacement characters. No language is nearly all accents."""
    odd = _MISREAD.findall(text)
    enough = len(odd) > 2 or "\ufffd" in odd or "ð" in odd  # a misread emoji starts with ð
    return enough and len(odd) > 2 * len(_SOUND.findall(text))


def is_mashed(words: list[str]) -> bool:
    """Whether these lower-case words are mostly keyboard mashing."""
    odd = [_REPEAT.sub(r"\1", word) for word in words if not english_rank(word)]
    mashed = sum(bool(_MASHED.search(word)) for word in odd)
    # Slang such as "lgtm" has no vowels either, so that counts only beside plain mashing.
    doubtful = sum(bool(_MASHED.search(word) or _VOWELLESS.fullmatch(word)) for word in odd)
    return mashed > 0 and doubtful > len(words) / 2
