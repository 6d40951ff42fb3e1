"""Weigh words by scoring the post without each, and each without the post.

Each deletion costs a pass of the text encoder. Where the budget does not cover every word, words of
feeling come first, and the network's gradient picks among the rest.
"""

from itertools import islice

import numpy as np
import regex
from affect_cues import fired_words, read_text, text_cues

from cogsent_models.arrays import chunks
from cogsent_models.explanation.findings import Word
from cogsent_models.explanation.trials import Trials
from cogsent_models.labels import is_neutral
from cogsent_models.model.in_torch import TorchPredictor
from cogsent_models.networks.batches import Modality
from cogsent_models.streams.stream import Reading
from cogsent_models.streams.text import TextStream, encoder_text

MOST_WORDS, MOST_CHARACTERS = 120, 2000
"""Unless a model reads texts to their end, only this much is weighed: about all that it read."""
LEAST_TRIALS, TOKEN_BUDGET, TOKEN_BUDGET_WITH_PICTURE = 3, 100, 400
"""How many tokens the variants may hold. A picture makes a prediction dearer, which buys more."""
PASSAGE = 16
"""A word's effect on the cues is estimated within so many words, so that the time is linear."""
FLAT_WORD = "the"

_SIGN = r"[\p{Extended_Pictographic}\p{Regional_Indicator}]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_BETWEEN = "a|an|the|very|so|too|that|really|even"
_NOT = r"not|never|no|nothing|cannot|\p{L}+n['’]t"
_DENIAL = rf"(?i:(?:{_NOT}) (?:(?:{_BETWEEN}) )?(?!https?:)(?=\p{{L}}))"
"""It stays with its word, or "impressed" would seem to make "not impressed" negative."""
_WORD = regex.compile(
    rf"(?:https?://|[@#])[^\s{_SIGN[1:]}+"  # a link, a mention or a tag
    rf"|(?:(?={_SIGN})\X)+"  # a run of emoji
    rf"|{_UNSPACED}{{1,4}}"
    rf"|{_DENIAL}?(?:(?!{_SIGN}|{_UNSPACED})\S)+"
)


def weigh_words(trials: Trials, text: str, slopes: Modality) -> list[Word]:
    """`slopes` is the gradient of the predicted class's probability in the text's features."""
    model, post = trials.model, trials.post
    stream, reading = model.featurizer.streams["text"], post["text"]
    if stream.config.settings.get("windows"):
        found = list(_WORD.finditer(text))
    else:
        found = list(islice(_WORD.finditer(text[:MOST_CHARACTERS]), MOST_WORDS))
    words = [match[0] for match in found]
    legible = [n for n, word in enumerate(words) if read_text(word).marked]
    budget = (
        TOKEN_BUDGET_WITH_PICTURE if "image" in post and post["image"].present else TOKEN_BUDGET
    )
    count = max(budget // max(len(reading.tokens), len(legible), 1), LEAST_TRIALS)
    tried = legible
    if len(legible) > count:
        promise = np.zeros(len(words))
        if len(words) <= MOST_WORDS:
            promise += _through_cues(model, words, slopes)
        if slopes.tokens.any():
            promise += _through_tokens(stream, text[: found[-1].end()], words, reading, slopes)
        feeling = {word: _has_feeling(word) for word in set(words[:MOST_WORDS])}
        ranked = sorted(legible, key=lambda n: -abs(promise[n]))
        felt = [n for n in ranked if feeling.get(words[n])][: count - 1]
        tried = list(dict.fromkeys(felt + ranked))[:count]

    # Links and mentions never reach the model.
    figures: dict[int, tuple[float | None, ...]] = dict.fromkeys(legible, (None,))
    if tried:
        variants = [f"{text[: found[n].start()]} {text[found[n].end() :]}" for n in tried]
        figures |= zip(tried, _measured(trials, variants, [words[n] for n in tried]), strict=True)
    return [Word(m[0], m.start(), m.end(), *figures.get(n, (0.0,))) for n, m in enumerate(found)]  # type: ignore[arg-type]


def _measured(trials: Trials, variants: list[str], words: list[str]) -> list[tuple[float, ...]]:
    """Each word's effect, what it gives alone, and its weight."""
    left, alone = trials.replaced("text", variants), trials.alone("text", [FLAT_WORD, *words])
    far_left, far_alone = trials.stretched(left), trials.stretched(_beyond_neutral(trials, alone))
    weights = (trials.stretched(trials.probability) - far_left + far_alone[1:] - far_alone[0]) / 2
    columns = trials.probability - left, alone[1:] - alone[0], weights
    return list(map(tuple, np.column_stack(columns).round(6).tolist()))


def _beyond_neutral(trials: Trials, alone: np.ndarray) -> np.ndarray:
    """No word is as neutral as "the". Log-odds would count that as a lean in every plain word."""
    classes = trials.model.classes
    neutral = [is_neutral(name, classes) for name in classes]
    if not any(neutral):
        return alone
    return alone.clip(max=0.5) if neutral[trials.number] else alone.clip(min=0.1)


def _has_feeling(word: str) -> bool:
    return any(own.cue == "lex_vader_compound" for own in fired_words(word))


def _through_cues(model: TorchPredictor, words: list[str], slopes: Modality) -> np.ndarray:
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
    cues = (
        table.set_axis(distinct).reindex(pairs, columns=columns, fill_value=0).fillna(0).to_numpy()
    )
    return (cues[::2] - cues[1::2]) @ slopes.cues[0].cpu().numpy()


def _through_tokens(
    stream: TextStream, text: str, words: list[str], reading: Reading, slopes: Modality
) -> np.ndarray:
    """How far each word's tokens pull the text's mean token along the gradient."""
    route = stream.route(reading.facts.get("language"))
    encoder, tokens = stream.encoders[route], reading.tokens.astype(np.float32)
    pulls = (tokens - tokens.mean(0)) @ slopes.tokens[0].mean(0).cpu().numpy()
    read, *pieces = (encoder_text(stream.as_read(read_text(own), route)) for own in (text, *words))
    [pieces_read] = encoder.split([read], None if encoder.windows else len(pulls))
    starts, ends = np.array(pieces_read.offsets).T
    places = encoder.places(len(starts)).clip(max=len(pulls) - 1)
    pulls = pulls[places] / np.bincount(places)[places]
    by_character = np.bincount(((starts + ends) // 2)[ends > 0], pulls[ends > 0], len(read))
    effects, end, reach = np.zeros(len(words)), 0, 0
    for n, word in enumerate(pieces):
        reach += len(word) + 8  # a word may be spelled otherwise in its context
        if word and (start := read.find(word, end, end + reach)) >= 0:
            end, reach = start + len(word), 0
            effects[n] = by_character[start:end].sum()
    return effects
