"""VADER (Hutto and Gilbert, 2014) on our tokens, in time linear in the text's length."""

from types import SimpleNamespace

from vaderSentiment.vaderSentiment import BOOSTER_DICT, SentiText

from .english import vader
from .groups import GROUP_NAMES
from .tokens import Token

_LOOK_AHEAD = 2  # for idioms such as "kiss of death"


def valences(tokens: list[Token]) -> list[float]:
    """Each token's valence after VADER's rules for negation, degree, capitals and "but".

    The library goes over the whole text again for each rated word, so it is shown only the few
    words around it.
    """
    whole = SentiText(" ".join(t.word if t.is_emoji and t.word else t.text for t in tokens))
    words = whole.words_and_emoticons
    lower = [word.lower() for word in words]
    values = [0.0] * len(tokens)
    for i, token in enumerate(tokens):
        is_modifier = lower[i] in BOOSTER_DICT or lower[i : i + 2] == ["kind", "of"]
        if lower[i] in vader().lexicon and not is_modifier and lower[i] not in GROUP_NAMES:
            ahead = [j for j in range(i + 1, i + 1 + _LOOK_AHEAD) if j < len(tokens)]
            near = words[token.reach : i + 1] + [words[j] for j in ahead if tokens[j].reach <= i]
            window = SimpleNamespace(words_and_emoticons=near, is_cap_diff=whole.is_cap_diff)
            (values[i],) = vader().sentiment_valence(0, window, words[i], i - token.reach, [])
    if "but" in lower:
        turn = lower.index("but")
        values = [value * (0.5 if i < turn else 1.5) for i, value in enumerate(values)]
    return values


def vader_scores(tokens: list[Token]) -> list[float]:
    """The positive, negative, neutral and compound scores."""
    scores = vader().score_valence(valences(tokens), "".join(token.text for token in tokens))
    return [scores[name] for name in ("pos", "neg", "neu", "compound")]
