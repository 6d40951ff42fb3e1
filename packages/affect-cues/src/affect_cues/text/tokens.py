"""Cuts a post into the tokens that the lexical and style cues count."""

import re
from typing import NamedTuple

import regex
from vaderSentiment.vaderSentiment import BOOSTER_DICT, NEGATE

from .clean import PARAGRAPH, PAUSE
from .emojis import EMOJI, emoji_word
from .english import english_rank

LOOK_BACK = 3  # tokens
NEGATIONS = frozenset([*NEGATE, "no"])
_BRIDGES = NEGATIONS | BOOSTER_DICT.keys() | {"a", "an"}

_STANDS_ALONE = regex.compile(
    rf"{EMOJI.pattern}"
    r"|(?![\0-\x7f])[\p{P}\p{S}]"  # dashes, guillemets and the like
    r"|(?<=\p{L}{2}[.!?]?)(?:[:;]'?-?[()DP]|<3)(?!\w)"  # the emoticon of "great:)"
)
_MISSING_SPACE = regex.compile(r"(?<=\p{L}{2})[.,;:!?/]++(?=\p{L})")
_LONG_SMILEY = re.compile(r"([:;]'?-?([()]))\2+")
_WORD = regex.compile(r"\w(?:.*\w)?")
_STRETCHED = re.compile(r"([a-z])\1{2,}", re.IGNORECASE)


class Token(NamedTuple):
    """A run of characters between spaces, or one emoji.

    Attributes:
        text: As written, with its punctuation.
        word: In lower case without that punctuation, or the word that an emoji stands for. Empty
            if there is none.
        is_emoji: Whether it is an emoji.
        reach: The position of the first token that may negate or strengthen this one.
    """

    text: str
    word: str
    is_emoji: bool
    reach: int

    @property
    def is_word(self) -> bool:
        """False for emoji, numbers and punctuation."""
        return not self.is_emoji and any(map(str.isalpha, self.word))


def tokenize(cleaned: str) -> list[Token]:
    """Cut the output of `clean_with_pauses` into tokens.

    In "can't sleep 😭" and "can't sleep #sad" the end is a remark of its own. So no modifier
    reaches an emoji, and one reaches into a hashtag or a new line only from just before it. None
    reaches into a new paragraph.
    """
    spaced = _STANDS_ALONE.sub(r" \g<0> ", _LONG_SMILEY.sub(r"\1", cleaned))
    tokens: list[Token] = []
    start = 0
    for chunk in _MISSING_SPACE.sub(r"\g<0> ", spaced).split():
        here = len(tokens)
        if chunk.startswith(PARAGRAPH):
            start = here
        elif chunk.startswith(PAUSE):
            earliest, start = max(start, here - LOOK_BACK), here
            while start > earliest and tokens[start - 1].text.lower() in _BRIDGES:
                start -= 1
        chunk = chunk.lstrip(PAUSE)
        if EMOJI.fullmatch(chunk):
            tokens.append(Token(chunk, emoji_word(chunk) or "", True, here))
            start = here + 1
        elif chunk:
            found = _WORD.search(chunk)
            word = found[0].lower() if found else ""
            if _STRETCHED.search(word):
                chunk, word = _unstretched(chunk, word)
            tokens.append(Token(chunk, word, False, max(start, here - LOOK_BACK)))
    return tokens


def _unstretched(chunk: str, word: str) -> tuple[str, str]:
    """Read "goooood" as "good" and "sooo" as "so", whichever is the commoner English word."""
    if english_rank(word):
        return chunk, word
    ranked = [(english_rank(_STRETCHED.sub(kept, word)), kept) for kept in (r"\1\1", r"\1")]
    _, kept = min((option for option in ranked if option[0]), default=(0, r"\g<0>"))
    return _STRETCHED.sub(kept, chunk), _STRETCHED.sub(kept, word)
