"""The `sty` group: emphasis and point of view."""

from ..columns import Cue
from .clean import clean_with_pauses
from .tokens import Token, tokenize

_PAPER = "CogSent, section 3.1.1"
CUES = (
    Cue("sty_emoji", "Number of emoji; a flag or a joined sequence is one", "0 or more", _PAPER),
    Cue("sty_exclamations", "Number of exclamation marks", "0 or more", _PAPER),
    Cue("sty_questions", "Number of question marks", "0 or more", _PAPER),
    Cue("sty_upper_share", "Share of the letters that are upper case", "0 to 1", _PAPER),
    Cue("sty_pronoun_share", "Share of the words that are personal pronouns", "0 to 1", _PAPER),
)

_PRONOUNS = """
    i me my mine myself im ive we us our ours ourselves
    you your yours yourself yourselves youre u ur y'all
    he him his himself she her hers herself it its itself they them their theirs themselves theyre
"""
PRONOUNS = frozenset(_PRONOUNS.split())


def sty_cues(text: str) -> dict[str, float]:
    """The 5 style cues of one text.

    A flag, a joined sequence or an emoji with a skin tone is one emoji. Pronouns include the
    possessive and reflexive forms, and contractions such as "I'm".

    >>> list(sty_cues("We WON!! 🎉").values())
    [1.0, 2.0, 0.0, 0.8, 0.5]
    """
    cleaned = clean_with_pauses(text)
    return sty_of_tokens(cleaned, tokenize(cleaned))


def sty_of_tokens(cleaned: str, tokens: list[Token]) -> dict[str, float]:
    words = [token.word for token in tokens if token.is_word]
    pronouns = sum(word in PRONOUNS or word.partition("'")[0] in PRONOUNS for word in words)
    letters = list(filter(str.isalpha, cleaned))
    values = (
        sum(token.is_emoji for token in tokens),
        cleaned.count("!"),
        cleaned.count("?"),
        sum(map(str.isupper, letters)) / max(len(letters), 1),
        pronouns / max(len(words), 1),
    )
    return {cue.name: float(value) for cue, value in zip(CUES, values, strict=True)}
