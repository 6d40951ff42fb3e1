"""Many texts in, one table of cues out."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

import numpy as np
import pandas as pd

from ..columns import chosen_groups
from ..errors import InputError
from ..runtime import thread_count
from ..sources import Sources
from . import aff, lex, sty
from .aff_classifier import MAX_TOKENS
from .language import known_share
from .read import read_text
from .tokens import tokenize

LEAST_KNOWN_SHARE = 0.5
FEW_KNOWN_WORDS = "few known words"
"""The status of a text whose `known_share` is under `LEAST_KNOWN_SHARE`."""
_CHUNK = 1024
TEXT_GROUPS = {
    group: tuple(cue.name for cue in module.CUES)
    for group, module in {"aff": aff, "lex": lex, "sty": sty}.items()
}


def text_cues(
    texts: Iterable[object], *, groups: Iterable[str] | None = None, sources: Sources = Sources()
) -> pd.DataFrame:
    """The cues of each text, as a table with one row per text.

    Args:
        texts: A list, Series or generator of texts. A Series keeps its index. None, NaN and blank
            texts are missing, and so are their cues.
        groups: Any of ``"aff"``, ``"lex"`` and ``"sty"``; all by default. Only these are computed.
        sources: The model and lexicons to use.

    Returns:
        The groups' columns, then `n_words`, `known_share` (of the words, as English) and
        `status`: "ok", or what was wrong with the text.

    >>> text_cues(["so good!!"], groups=["sty"]).loc[0, "sty_exclamations"]
    np.float64(2.0)
    """
    chosen = chosen_groups(groups, TEXT_GROUPS, "text")
    if isinstance(texts, pd.DataFrame):
        raise InputError("text_cues takes one column of texts, such as table['text'].")
    columns = [*chain(*chosen.values()), "n_words", "known_share"]
    classifier = aff.load_classifier(sources.aff) if "aff" in chosen else None
    lexicons = lex.Lexicons.load(sources) if "lex" in chosen else None

    def row(cell: object) -> tuple[np.ndarray, str]:
        text = read_text(cell)
        if not text.marked:
            return np.full(len(columns), np.nan), text.status
        tokens = tokenize(text.marked)
        cues = {
            "n_words": sum(token.is_word for token in tokens),
            "known_share": known_share(tokens),
        }
        notes = [FEW_KNOWN_WORDS] if cues["known_share"] < LEAST_KNOWN_SHARE else []
        if classifier:
            probabilities, cut = aff.aff_of_cleaned(text.plain, classifier)
            cues |= probabilities
            notes += [f"text cut at {MAX_TOKENS} tokens"] if cut else []
        if lexicons:
            cues |= lex.lex_of_tokens(tokens, lexicons)
        if "sty" in chosen:
            cues |= sty.sty_of_tokens(text.marked, tokens)
        return np.array([cues[name] for name in columns]), "; ".join(notes) or "ok"

    rows: list[tuple[np.ndarray, str]] = []
    stream = iter([texts] if isinstance(texts, str | bytes) else texts)
    with ThreadPoolExecutor(thread_count() if classifier else 1) as pool:
        while chunk := list(islice(stream, _CHUNK)):
            rows += pool.map(row, chunk)
    values = np.reshape([cues for cues, _ in rows], (-1, len(columns)))
    table = pd.DataFrame(values, texts.index if isinstance(texts, pd.Series) else None, columns)
    table["status"] = pd.array([status for _, status in rows], dtype="str")
    return table
