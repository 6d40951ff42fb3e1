"""The `lex` group: emotion words after negation and degree (eq. 1), and VADER's scores."""

import string
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from vaderSentiment.vaderSentiment import BOOSTER_DICT, N_SCALAR

from ..columns import Cue
from ..sources import Sources
from .clean import clean_with_pauses
from .english import vader
from .groups import GROUP_NAMES
from .nrc import EMOTIONS, Lexicon, builtin_emolex, headword, read_lexicon
from .tokens import NEGATIONS, Token, tokenize
from .vader import vader_scores, valences

_VADER = "VADER (Hutto and Gilbert, 2014)"
CUES = (
    *(
        Cue(
            f"lex_{emotion}",
            f"Words linked with {emotion}, each counted as 1 and scaled by negation and degree",
            "any; below 0 when negated",
            "NRC EmoLex (Mohammad and Turney, 2013)",
        )
        for emotion in EMOTIONS
    ),
    *(
        Cue(
            f"lex_{emotion}_intensity",
            f"The same sum for {emotion}, with each word weighted by its intensity",
            "any; below 0 when negated",
            "EmoLex weighted by the size of VADER's ratings, or your NRC-EIL file",
        )
        for emotion in EMOTIONS
    ),
    Cue("lex_vader_positive", "Share of the text that is positive", "0 to 1", _VADER),
    Cue("lex_vader_negative", "Share of the text that is negative", "0 to 1", _VADER),
    Cue("lex_vader_neutral", "Share of the text that is neutral", "0 to 1", _VADER),
    Cue("lex_vader_compound", "Valence of the whole text", "-1 to 1", _VADER),
)

_UNRATED_INTENSITY = 0.5
_CLAUSE_ENDS = tuple(".,;:!?)")
_CLAUSE_WORDS = frozenset(["but", "however", "although", "though", "because"])


class FiredWord(NamedTuple):
    """What one word or emoji adds to one cue. `position` counts tokens from 0."""

    position: int
    word: str
    cue: str
    weight: float


@dataclass(frozen=True)
class Lexicons:
    """The word lists that `Sources` names."""

    emolex: Lexicon
    intensities: Lexicon | None

    @classmethod
    def load(cls, sources: Sources) -> "Lexicons":
        return cls(
            read_lexicon(sources.emolex, "EmoLex") if sources.emolex else builtin_emolex(),
            read_lexicon(sources.intensities, "NRC-EIL") if sources.intensities else None,
        )

    def scores(self, word: str) -> dict[str, float]:
        """What a word adds to each cue before negation and degree."""
        if headword(word, GROUP_NAMES):
            return {}
        entry = headword(word, self.emolex)
        emotions = self.emolex[entry] if entry else {}
        if self.intensities is not None:
            rated = headword(word, self.intensities)
            intensities = self.intensities[rated] if rated else {}
        else:
            rating = vader().lexicon.get(entry) or vader().lexicon.get(word)  # from -4 to 4
            intensities = dict.fromkeys(emotions, abs(rating) / 4 if rating else _UNRATED_INTENSITY)
        return {f"lex_{emotion}": 1.0 for emotion in emotions} | {
            f"lex_{emotion}_intensity": value for emotion, value in intensities.items()
        }


def lex_cues(text: str, *, sources: Sources = Sources()) -> dict[str, float]:
    """The 20 lexical cues of one text.

    Negation and degree do not cross punctuation, "but", "however", "although", "though" or
    "because". They never reach an emoji, and reach a hashtag or a new line only from just before
    it: "not #happy" is negated, and "can't sleep #sad" is not.

    A word without an entry takes that of its base form ("betrayed", "cries"), and "goooood" is
    read as "good". By default a word's intensity is the size of its VADER rating divided by 4, for
    each of its emotions. VADER rates 1,214 of EmoLex's 4,463 emotion words, and the others get
    0.5.

    The VADER scores equal the library's on plain text. They differ through the cleaning, emoji,
    stretched words and missing spaces ("fine...not"), and in not copying a fault in the library's
    rule for "but", which can scale the wrong word when two values are equal.

    >>> lex_cues("not cheerful")["lex_joy"]
    -0.74
    """
    return lex_of_tokens(tokenize(clean_with_pauses(text)), Lexicons.load(sources))


def fired_words(text: str, *, sources: Sources = Sources()) -> list[FiredWord]:
    """The words and emoji behind a text's lexical cues, in the order of the text.

    The weights for an emotion cue sum to that cue. Those for `lex_vader_compound` are valences,
    whose sum VADER squashes to between -1 and 1.

    >>> fired_words("so 💔")[-1]
    FiredWord(position=1, word='💔', cue='lex_vader_compound', weight=-2.2)
    """
    tokens = tokenize(clean_with_pauses(text))
    fired = list(_emotion_words(tokens, Lexicons.load(sources)))
    for i, valence in enumerate(valences(tokens)):
        if valence:
            fired.append(FiredWord(i, _shown(tokens[i]), "lex_vader_compound", valence))
    return sorted(fired, key=lambda word: word.position)


def lex_of_tokens(tokens: list[Token], lexicons: Lexicons) -> dict[str, float]:
    sums = {cue.name: 0.0 for cue in CUES[:-4]}
    for fired in _emotion_words(tokens, lexicons):
        sums[fired.cue] += fired.weight
    return sums | {cue.name: v for cue, v in zip(CUES[-4:], vader_scores(tokens), strict=True)}


def _emotion_words(tokens: list[Token], lexicons: Lexicons) -> Iterator[FiredWord]:
    scores = {word: lexicons.scores(word) for word in {token.word for token in tokens}}
    for i, token in enumerate(tokens):
        if not scores[token.word]:
            continue
        phrase = " ".join(near.word for near in tokens[i : i + 2])  # "kind of" is not kindness
        if token.word not in BOOSTER_DICT and phrase not in BOOSTER_DICT:
            scale, shown = _modifier_scale(tokens[token.reach : i]), _shown(token)
            for cue, score in scores[token.word].items():
                yield FiredWord(i, shown, cue, scale * score)


def _modifier_scale(before: list[Token]) -> float:
    """The product of eq. 1's negation and degree factors, from the tokens before a word."""
    words: list[str] = []
    for token in before:
        ends_clause = token.text.rstrip("\"'").endswith(_CLAUSE_ENDS) or token.word in _CLAUSE_WORDS
        words = [*words, token.word] if token.word and not ends_clause else []
    scale = N_SCALAR if NEGATIONS.intersection(words) else 1.0
    for phrase in (*words, *map(" ".join, pairwise(words))):
        scale *= 1 + BOOSTER_DICT.get(phrase, 0.0)
    return scale


def _shown(token: Token) -> str:
    is_symbol = token.is_emoji or token.text.lower() in vader().lexicon
    return token.text if is_symbol else token.text.strip(string.punctuation)
