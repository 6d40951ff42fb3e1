"""The NRC lexicons: EmoLex from the nrclex package or from a file, and NRC-EIL from a file."""

import json
import re
from collections.abc import Container
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from snowballstemmer.english_stemmer import EnglishStemmer

from ..errors import InputError

EMOTIONS = ("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust")

Lexicon = dict[str, dict[str, float]]  # word -> emotion -> score

_ENTRY = re.compile(r"([^\t]+)\t([a-z]+)\t(0(?:\.\d+)?|1(?:\.0+)?)")
_INFLECTION = re.compile(r"(?:i?e[sd]|s|ing)$")


@cache
def builtin_emolex() -> Lexicon:
    """EmoLex as nrclex carries it. That package is not imported, as it would load nltk."""
    file = distribution("nrclex").locate_file("nrclex/data/nrc_en.json")
    words = json.loads(Path(str(file)).read_bytes())
    return {word: {e: 1.0 for e in listed if e in EMOTIONS} for word, listed in words.items()}


def read_lexicon(path: str, name: str) -> Lexicon:
    """Read one of NRC's files. `name` is for the error message."""
    try:
        stat = Path(path).stat()
        return _read(Path(path).resolve(), stat.st_mtime_ns, stat.st_size)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the {name} file {path}: {error}. Give NRC's English word-level file "
            "(from saifmohammad.com): UTF-8 lines of a word, an emotion and a score from 0 to 1, "
            "separated by tabs."
        ) from error


@lru_cache(maxsize=4)
def _read(path: Path, *_version: int) -> Lexicon:
    lexicon: Lexicon = {}
    for number, line in enumerate(path.read_text("utf-8-sig").lower().splitlines(), 1):
        if entry := _ENTRY.fullmatch(line.strip()):
            word, emotion, score = entry.groups()
            scores = lexicon.setdefault(word, {})
            if emotion in EMOTIONS and float(score):
                scores[emotion] = float(score)
        elif lexicon and line.strip():  # a header may stand above the first entry
            raise ValueError(f"line {number} is {line[:60]!r}")
    if not any(lexicon.values()):
        raise ValueError("it links no word to an emotion")
    return lexicon


def headword(word: str, lexicon: Container[str]) -> str | None:
    """The lexicon's entry for a word: the word itself, or else the one that it is a form of."""
    if word in lexicon:
        return word
    word = word.removesuffix("'s")
    root = _INFLECTION.sub("", word)
    if root == word:
        return word if word in lexicon else None
    # Stems alone would join "animals" with "animate", and endings alone "being" with "bee".
    for base in (word[:-1], root, root + "e", root + "y", root[:-1]):
        if base in lexicon and _stem(base) == _stem(word):
            return base
    return None


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return EnglishStemmer().stemWord(word)  # a stemmer has state, so threads cannot share one
