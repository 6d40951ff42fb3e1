"""What posts are about: the things that they name most often, and their hashtags.

A word counts as a thing by how the table itself uses it: it often ends a phrase that begins with
"the" or "my", or it often has a capital within a sentence. So brands and slang need no dictionary.
"""

from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import regex
from affect_cues import fired_words
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from cogsent_models.app.report.facets import Facet

MOST_TOPICS, FEWEST_POSTS = 15, 3
AS_A_HEAD, AFTER_AN_ARTICLE, AS_A_NAME, OF_A_PAIR = 0.15, 0.08, 0.4, 0.5
"""The least shares of a word's uses. With the last, it is named as a pair: "customer service"."""
MOST_CHARACTERS = 2000

_TOKEN = regex.compile(r"(?:https?://|www\.|@)\S+|#?\p{L}[\p{L}\p{M}\d'-]*|\S")
_ARTICLES = """the a an my our your their his its
    der die das dem einen eine ein mein meine el la los las un una mi le les une mon ma
    il lo gli um uma meu minha het een mijn"""
_VAGUE = """thing time day week month year hour minute min lot bit way place people guy kind sort
    couple today tomorrow yesterday tonight morning night point reason fact end stuff ones lol issue
    just like really got did does said went came use need want make try know think going look second
    de del en y que es con por para se et est du des pas je und ist nicht mit ich zu e di che non
    new old big little right life man world
    ver hacer día cosa vez poco peor mejor gente tutti perché tag
    monday tuesday wednesday thursday friday saturday sunday january february march april june july
    august september october november december"""
ARTICLES = frozenset(_ARTICLES.split())
IDLE = ENGLISH_STOP_WORDS - {"bill", "system", "call", "fire", "interest"} | {*_VAGUE.split()}


def topics_in(
    texts: Sequence[str], sides: Sequence[np.ndarray], taken: Collection[str]
) -> tuple[Facet, list[list[int]]]:
    """The topics, and those of each side's posts from the commonest. None has a `taken` name."""
    words = _words(texts)
    things = words[words["term"].isin(_things(words, taken))]
    terms = pd.Index(things["term"].unique())
    places = things["post"], terms.get_indexer(pd.Index(things["term"]))
    marks = csr_array((np.ones(len(things), int), places), shape=(len(texts), len(terms))).sign()
    distinct = ~pd.Series(texts, dtype=object).duplicated().to_numpy()
    chosen = []
    for side in sides:  # one text that is posted many times makes no topic
        counts, different = side.astype(int) @ marks, (side & distinct).astype(int) @ marks
        worth = counts * np.sqrt(counts / marks.sum(axis=0))  # and most of all on this side
        ranked = (n for n in np.argsort(-worth, kind="stable") if different[n] >= FEWEST_POSTS)
        chosen.append([*islice((n for n in ranked if not _is_a_feeling(terms[n])), MOST_TOPICS)])
        chosen[-1].sort(key=(-counts).__getitem__)
    kept = list(dict.fromkeys(n for own in chosen for n in own))
    names = [_name(things[things["term"] == terms[n]]) for n in kept]
    return Facet("Topic", names, marks[:, kept]), [[*map(kept.index, own)] for own in chosen]


def _words(texts: Sequence[str]) -> pd.DataFrame:
    """A row for each word that says something, with its post and its neighbours."""
    tokens = [[*_TOKEN.findall(text[:MOST_CHARACTERS].replace("’", "'")), "."] for text in texts]
    codes, typed = pd.factorize(np.array([token for own in tokens for token in own], object))
    lower = [token.lower().removesuffix("'s") for token in typed]
    known = {*lower}
    terms = np.array([_singular(word, known) for word in lower], object)
    is_article = np.isin(terms, [*ARTICLES])[codes]
    says = np.array([_says_something(own) for own in terms], bool)[codes]
    is_capital = np.array([own[0].isupper() for own in typed], bool)[codes]
    is_lower = np.array([own[0].islower() for own in typed], bool)[codes]
    after_word = np.roll(says, 1)
    table = pd.DataFrame(
        {
            "post": np.repeat(np.arange(len(tokens)), [*map(len, tokens)]),
            "typed": pd.Series(typed[codes], dtype=object),
            "term": pd.Series(terms[codes], dtype=object),
            "before": pd.Series(np.where(after_word, np.roll(typed[codes], 1), ""), dtype=object),
            "after_article": np.roll(is_article, 1) | (np.roll(is_article, 2) & after_word),
            "right_after_article": np.roll(is_article, 1),
            "at_end": ~np.roll(says, -1),
            "as_name": is_capital & np.roll(is_lower, 1),
        }
    )
    return table[says]


def _singular(word: str, known: Collection[str]) -> str:
    forms = (
        word[: -len(end)] + own
        for end, own in (("ies", "y"), ("s", ""), ("es", ""))
        if word.endswith(end)
    )
    return next((own for own in forms if len(own) > 2 and own in known and word not in IDLE), word)


def _says_something(term: str) -> bool:
    is_word = bool(regex.fullmatch(r"#?\p{L}[\p{L}\p{M}\d-]{2,29}", term))
    return is_word and term not in IDLE and term not in ARTICLES


def _things(words: pd.DataFrame, taken: Collection[str]) -> pd.Index:
    shares = ["right_after_article", "as_head", "as_name"]
    uses = (
        words.assign(as_head=words["after_article"] & words["at_end"])
        .groupby("term")[shares]
        .mean()
    )
    is_noun = (uses["as_head"] >= AS_A_HEAD) & (uses["right_after_article"] >= AFTER_AN_ARTICLE)
    is_thing = is_noun | (uses["as_name"] >= AS_A_NAME)
    terms = uses.index.astype(str)
    return uses.index[(is_thing | terms.str.startswith("#")) & ~terms.str.lstrip("#").isin(taken)]


def _is_a_feeling(term: str) -> bool:
    """Such a word says how a post feels, and not about what."""
    fired = (own for own in fired_words(term) if own.cue == "lex_vader_compound")
    return any(abs(own.weight) >= 1.5 for own in fired)


def _name(uses: pd.DataFrame) -> str:
    """Its commonest spelling, after any word that usually comes before it."""
    name, before = uses["typed"].mode()[0].removesuffix("'s"), uses["before"].mode()[0]
    is_pair = (
        before
        and "#" not in before + name
        and (uses["before"].str.lower() == before.lower()).mean() >= OF_A_PAIR
    )
    return f"{before} {name}" if is_pair and not _is_a_feeling(before) else name
