"""How much of a text the English-only cues could read."""

import regex

from .english import english_rank, vader
from .tokens import Token

# These scripts put no spaces between words, so a long run of them would count as one word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W\d_{_UNSPACED}]+(?:'[a-z]{{1,2}}\b)?")


def known_share(tokens: list[Token]) -> float:
    """The share of the words that are English. It is 1 for a text of emoji or numbers alone.

    The word list is the classifier's vocabulary and VADER's lexicon, with regular endings. Emoji,
    numbers and single Latin letters are not counted, and two characters of Chinese, Japanese or
    Thai count as one word.
    """
    known = [
        _is_known(word)
        for token in tokens
        if token.is_word and (token.word.isalpha() or token.text.lower() not in vader().lexicon)
        for word in _WORD.findall(token.word)
        if len(word) > 1 or not word.isascii()  # "a" and "i" are words of many languages
    ]
    return sum(known) / len(known) if known else 1.0


def _is_known(word: str) -> bool:
    return bool(english_rank(word.partition("'")[0]) or english_rank(word.replace("'", "")))
