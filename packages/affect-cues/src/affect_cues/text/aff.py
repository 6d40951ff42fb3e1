"""The `aff` group: a classifier's probabilities for Ekman's six emotions and for neutral."""

import math
from functools import lru_cache

from ..columns import Cue
from ..sources import Sources
from .aff_classifier import EMOTIONS, MAX_TOKENS, Classifier
from .clean import clean_text
from .emojis import spell_emoji

CUES = tuple(
    Cue(
        f"aff_{emotion}",
        "Probability that the text "
        + ("is neutral" if emotion == "neutral" else f"expresses {emotion}"),
        "0 to 1; the seven need not sum to 1",
        "A classifier trained on GoEmotions (Demszky et al., 2020)",
    )
    for emotion in EMOTIONS
)


@lru_cache(maxsize=2)
def load_classifier(source: str) -> Classifier:
    """The built-in model, or the one at a hub id or folder. Each imports only its own runtime."""
    if source == "builtin":
        from .aff_builtin import BuiltinClassifier

        return BuiltinClassifier()
    from .aff_hub import HubClassifier

    return HubClassifier(source)


def aff_cues(text: str, *, sources: Sources = Sources()) -> dict[str, float]:
    """The 7 emotion probabilities of one text, from its first 128 tokens.

    >>> aff_cues("What a wonderful day")["aff_joy"] > 0.9
    True
    """
    return aff_of_cleaned(clean_text(text), load_classifier(sources.aff))[0]


def aff_of_cleaned(cleaned: str, classifier: Classifier) -> tuple[dict[str, float], bool]:
    enough = 2 * MAX_TOKENS  # words; the rest would be tokenized only to be dropped
    start = " ".join(spell_emoji(cleaned).split(maxsplit=enough)[:enough])
    values, cut = classifier(start) if cleaned else ([math.nan] * len(CUES), False)
    return {cue.name: value for cue, value in zip(CUES, values, strict=True)}, cut
