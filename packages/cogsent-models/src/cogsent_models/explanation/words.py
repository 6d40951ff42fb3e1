"""Weigh words by deleting them and scoring the post again.

Each deletion costs a pass of the text encoder. Where the budget does not cover every word, the
network's gradient picks those to try.
"""

from itertools import islice

import numpy as np
import regex
from affect_cues import read_text, text_cues

from cogsent_models.arrays import chunks
from cogsent_models.explanation.findings import Word
from cogsent_models.explanation.trials import Trials
from cogsent_models.model.predictor import Predictor
from cogsent_models.networks.batches import Modality
from cogsent_models.streams.text import TextStream, encoder_text

MOST_WORDS, MOST_CHARACTERS = 120, 2000
"""Only this much of a text is weighed, which is about what an encoder reads."""
LEAST_TRIALS, TOKEN_BUDGET, TOKEN_BUDGET_WITH_PICTURE = 3, 100, 400
"""How many tokens the variants may hold. A picture makes a prediction dearer, which buys more."""
PASSAGE = 16
"""A word's effect on the cues is estimated within so many words, so that the time is linear."""

_SIGN = r"[\p{Extended_Pictographic}\p{Regional_Indicator}]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_WORD = regex.compile(
    rf"(?:https?://|[@#])[^\s{_SIGN[1:]}+"  # a link, a mention or a tag
    rf"|(?:(?={_SIGN})\X)+"  # a run of emoji
    rf"|{_UNSPACED}{{1,4}}"
    rf"|(?:(?!{_SIGN}|{_UNSPACED})\S)+"
)


def weigh_words(trials: Trials, text: str, slopes: Modality) -> list[Word]:
    """`slopes` is the gradient of the predicted class's probability in the text's features."""
    model, post = trials.model, trials.post
    found = list(islice(_WORD.finditer(text[:MOST_CHARACTERS]), MOST_WORDS))
    words = [match[0] for match in found]
    legible = [n for n, word in enumerate(words) if read_text(word).marked]
    budget = (
        TOKEN_BUDGET_WITH_PICTURE if "image" in post and post["image"].present else TOKEN_BUDGET
    )
    count = max(budget // max(len(post["text"].tokens), len(legible), 1), LEAST_TRIALS)
    tried = legible
    if len(legible) > count:
        promise = _through_cues(model, words, slopes)
        if slopes.tokens.any():
            promise += _through_tokens(model, text, words, post["text"].tokens, slopes)
        tried = sorted(legible, key=lambda n: -abs(promise[n]))[:count]

    # Links and mentions never reach the model.
    effects: dict[int, float | None] = dict.fromkeys(legible)
    if tried:
        variants = [f"{text[: found[n].start()]} {text[found[n].end() :]}" for n in tried]
        effects |= dict(zip(tried, trials.falls("text", variants), strict=True))
    return [Word(m[0], m.start(), m.end(), effects.get(n, 0.0)) for n, m in enumerate(found)]


def _through_cues(model: Predictor, words: list[str], slopes: Modality) -> np.ndarray:
    """To first order, each word's effect by way of the lexical and style cues."""
    pairs = [
        " ".join(variant)
        for passage in chunks(words, PASSAGE)
        for n in range(len(passage))
        for variant in (passage, passage[:n] + passage[n + 1 :])
    ]
    distinct = list(dict.fromkeys(pairs))
    table = text_cues(distinct, groups=["lex", "sty"], sources=model.config.sources)
    columns = TextStream.cue_names()
    cues = table.set_axis(distinct).reindex(pairs, columns=columns, fill_value=0).to_numpy()
    return (cues[::2] - cues[1::2]) @ slopes.cues[0].cpu().numpy()


def _through_tokens(
    model: Predictor, text: str, words: list[str], tokens: np.ndarray, slopes: Modality
) -> np.ndarray:
    """How far each word's tokens pull the text's mean token along the gradient."""
    pulls = (tokens - tokens.mean(0, np.float32)) @ slopes.tokens[0].mean(0).cpu().numpy()
    read = encoder_text(read_text(text[:MOST_CHARACTERS]))
    encoded = model.featurizer.encoders["text"].tokenizer(
        [read], truncation=True, max_length=len(pulls)
    )
    starts, ends = np.array(encoded.encodings[0].offsets).T
    effects, end = np.zeros(len(words)), 0
    for n, word in enumerate(map(encoder_text, map(read_text, words))):
        if word and (start := read.find(word, end, end + len(word) + 8)) >= 0:
            end = start + len(word)
            effects[n] = pulls[: len(starts)] @ ((starts < end) & (ends > start))
    return effects
