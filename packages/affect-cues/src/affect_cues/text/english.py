"""English words, to split joined words with and to spot other languages."""

import math
from functools import cache
from pathlib import Path

from vaderSentiment.vaderSentiment import NEGATE, SentimentIntensityAnalyzer

VOCABULARY = Path(__file__).parent / "weights" / "vocab.txt"

_SHORT_WORDS = """
    a i am an as at be by do go he hi if im in is it me my no of oh ok on or so to tv up us we
"""
# The vocabulary has the commonest words of some other languages too.
_FOREIGN_WORDS = """
    aan auf aus aux bei che con das dei del della dem den der des dos ein eine est este het ich las
    les los mas mit mon nach nos para pas por pour que qui ser sie sur una und une uno van von
"""
_POST_WORDS = "app blog hashtag insta instagram retweet selfie tweet"
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly", "ness", "ful", "less")
_LONGEST_WORD = 20
_COMMON_RANK = 6000


@cache
def vader() -> SentimentIntensityAnalyzer:
    """The one VADER analyser, whose lexicon adds slang and words of feeling to the list."""
    return SentimentIntensityAnalyzer()


@cache
def _ranks() -> dict[str, int]:
    vocabulary = VOCABULARY.read_text("utf-8").split()  # the commonest words come first
    ranks = dict.fromkeys(vader().lexicon, len(vocabulary))
    ranks |= dict.fromkeys(_POST_WORDS.split(), _COMMON_RANK)
    ranks |= {word: rank for rank, word in enumerate(vocabulary)}
    ranks |= dict.fromkeys(NEGATE, 500)
    foreign = set(_FOREIGN_WORDS.split())
    ranks = {w: r for w, r in ranks.items() if len(w) > 2 and w.isalpha() and w not in foreign}
    return ranks | dict.fromkeys(_SHORT_WORDS.split(), 200)


def english_rank(word: str) -> int | None:
    """A lower-case word's rough rank by frequency, or None if it is not known as English."""
    ranks = _ranks()
    if word in ranks:
        return ranks[word]
    for ending in _ENDINGS:
        stem = word.removesuffix(ending)
        if len(stem) > 3 and stem in ranks:
            return 10 * ranks[stem]
    return None


def split_joined(letters: str) -> list[str]:
    """Split ``worstdayever`` into its likeliest words. What is not wholly words stays whole."""
    if not letters.isascii() or english_rank(letters.lower()):
        return [letters]
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}  # by the number of letters used
    for end in range(1, len(letters) + 1):
        options = []
        for start in best.keys() & range(end - _LONGEST_WORD, end):
            word = letters[start:end]
            rank = english_rank(word.lower())
            if rank and (len(word) > 3 or rank <= _COMMON_RANK):
                cost, words = best[start]
                options.append((cost + math.log(10 * rank), [*words, word]))  # Zipf's law
        if options:
            best[end] = min(options)
    return best[len(letters)][1] if len(letters) in best else [letters]
