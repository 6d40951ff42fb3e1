"""Put texts and pictures together so that they teach what the default answer means.

The author's words lead when they carry an opinion, typed or in the picture. A plain statement
stays neutral, and only a bare caption leaves the answer to the picture. No public set is labelled
in that way, so the pairs are made from texts and pictures that each have a label of their own.
"""

from pathlib import Path

import corpora
import generated
import numpy as np
import pandas as pd
import pictures
from corpora import OPEN
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

COLUMNS = ["text", "image", "label", "text_label", "image_label", "source"]
SHARES = {"train": 1, "valid": 0.12}
TWEETS = {"negative": 3000, "neutral": 3800, "positive": 3200}
AGREEING = 0.25
"""The share of opinions that are given a picture of their own mood, as real posts often have."""


def some(table: pd.DataFrame, part: str, count: int, seed: int = 0) -> pd.DataFrame:
    """`count` rows for training, and fewer for validation."""
    own = table[table["part"] == part]
    return own.sample(min(len(own), round(count * SHARES[part])), random_state=seed)


def texts(data: Path, part: str) -> pd.DataFrame:
    """Small sets come several times, each time with another picture."""
    own, reviews = corpora.written("opinions", "everyday"), corpora.reviews(data)
    tweets, foreign = corpora.tweets(data), corpora.written("languages")
    sentences = pd.concat([own, reviews.sample(2000, random_state=1)])
    everyday = pd.concat([own, foreign])
    tables = [
        *(some(tweets[tweets["label"] == label], part, count) for label, count in TWEETS.items()),
        some(reviews, part, 1200),
        some(corpora.hard_sentences(data), part, 3000),
        corpora.other_languages(data),
        some(corpora.comments(data), part, 1500),
        generated.exclaimed(),
        generated.turns(own),
        *[corpora.to_companies(data)] * 2,
        generated.ratings(),
        generated.with_emoji(own),
        generated.long_texts(sentences, 1000, 6),
        *[generated.long_texts(sentences, 2000, 18)] * 2,
        everyday,
        everyday[everyday["label"] == "neutral"],
        *[everyday[everyday["label"] == OPEN]] * 11,
    ]
    table = pd.concat(tables, ignore_index=True)
    return corpora.without_checks(table[table["part"] == part], data)


def beside(texts: pd.DataFrame, photos: pd.DataFrame) -> pd.DataFrame:
    """Each text with a picture by chance, whose mood says little about the text's.

    Words in the picture would change a neutral text's label, so those texts get none. A caption
    takes its label from its picture, so it gets one whose mood is `clear`.
    """
    random, tables = np.random.default_rng(0), []
    moods = random.choice(corpora.SENTIMENTS, len(texts), p=[0.38, 0.24, 0.38])
    agrees = (random.random(len(texts)) < AGREEING) & texts["label"].isin(["negative", "positive"])
    texts = texts.assign(mood=texts["label"].where(agrees, moods))
    wordless = (texts["label"] == "neutral") | (random.random(len(texts)) < 0.6)
    for (mood, plain, is_open), own in texts.groupby(["mood", wordless, texts["label"] == OPEN]):
        fits = ((photos["words"] == "") | (not plain)) & (photos["clear"] | (not is_open))
        pool = photos[fits & (photos["label"] == mood)]
        chosen = pool.sample(len(own), replace=True, random_state=random)
        own = own.assign(image=chosen["image"].to_numpy(), image_label=mood)
        if is_open:
            said = np.where(chosen["words"] == "", "neutral", mood)
            tables.append(own.assign(label=mood, text_label=said))
        else:
            tables.append(own.assign(text_label=own["label"]))
    return pd.concat(tables)


def with_clear_moods(photos: pd.DataFrame) -> pd.DataFrame:
    """A surveyed picture's mood is `clear` if a regression that never saw it finds its label."""
    regression = make_pipeline(StandardScaler(), LogisticRegression(C=0.002, max_iter=500))
    folds = StratifiedKFold(shuffle=True, random_state=0)
    found = cross_val_predict(regression, np.stack(photos["summary"]), photos["label"], cv=folds)
    return photos.assign(clear=photos["label"] == found)


def real_posts(data: Path, part: str) -> pd.DataFrame:
    """MVSA's own posts, less those in which its rule lets a picture beat a neutral text."""
    posts = pictures.mvsa(data).query("part == @part and text_label == post_label")
    return posts.assign(image_label=posts["label"], label=posts["post_label"], source="mvsa")


def drawn_texts(data: Path, part: str, photos: pd.DataFrame) -> pd.DataFrame:
    """Tweets and our own sentences as screenshots, memes and cards."""
    tweets, own = corpora.tweets(data), corpora.written("opinions", "everyday")
    chosen = [some(table, part, 200, 1) for _, table in tweets.groupby("label")]
    chosen.append(some(own[own["label"] != OPEN], part, 300))
    table = corpora.without_checks(pd.concat(chosen, ignore_index=True), data)
    return pictures.draw(table, photos, pictures.WITH_WORDS)


def over(drawn: pd.DataFrame, typed: pd.DataFrame) -> pd.DataFrame:
    """Each drawn picture alone, and once more under a caption or an opinion, which then leads."""
    captions, opinions = (
        typed[typed["label"].isin(labels)].sample(len(drawn) // 2, replace=True, random_state=0)
        for labels in ([OPEN], ["negative", "positive"])
    )
    comments = pd.concat([captions, opinions], ignore_index=True)
    shown = drawn.sample(len(comments), random_state=0, ignore_index=True)
    label = comments["label"].mask(comments["label"] == OPEN, shown["label"])
    table = pd.concat([drawn.assign(text=None), shown.assign(text=comments["text"], label=label)])
    return table.assign(text_label=table["label"], source="drawn")


def pairs(data: Path, part: str, photos: pd.DataFrame, drawn: pd.DataFrame) -> pd.DataFrame:
    typed = texts(data, part)
    tables = [beside(typed, photos), *[real_posts(data, part)] * 4, over(drawn, typed)]
    return pd.concat([table[COLUMNS] for table in tables], ignore_index=True)
