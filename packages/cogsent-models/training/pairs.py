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

COLUMNS = ["text", "image", "label", "text_label", "image_label", "source"]
SHARES = {"train": 1, "valid": 0.12}
TWEETS = {"negative": 3000, "neutral": 3800, "positive": 3200}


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
        some(corpora.other_languages(data), part, 4500),
        corpora.sarcasm(data),
        corpora.to_companies(data),
        generated.ratings(),
        generated.with_emoji(own),
        generated.long_texts(sentences, 400, 5),
        generated.long_texts(sentences, 600, 18),
        *[everyday] * 2,
        *[everyday[everyday["label"] == "neutral"]] * 2,
        *[everyday[everyday["label"] == OPEN]] * 7,
    ]
    table = pd.concat(tables, ignore_index=True)
    return corpora.without_checks(table[table["part"] == part], data)


def beside(texts: pd.DataFrame, photos: pd.DataFrame) -> pd.DataFrame:
    """Each text with a picture by chance. Each mood is as likely, so that none can be relied on.

    Words in the picture would change a neutral text's label, so those texts get none.
    """
    random, tables = np.random.default_rng(0), []
    texts = texts.assign(mood=random.choice(corpora.SENTIMENTS, len(texts), p=[0.4, 0.2, 0.4]))
    wordless = (texts["label"] == "neutral") | (random.random(len(texts)) < 0.5)
    for (mood, plain), own in texts.groupby(["mood", wordless]):
        pool = photos[(photos["label"] == mood) & ((photos["words"] == "") | ~plain)]
        chosen = pool.sample(len(own), replace=True, random_state=random)
        is_open, has_words = own["label"] == OPEN, chosen["words"].to_numpy() != ""
        label = own["label"].mask(is_open, mood)
        own = own.assign(image=chosen["image"].to_numpy(), image_label=mood, label=label)
        tables.append(own.assign(text_label=label.mask(is_open & ~has_words, "neutral")))
    return pd.concat(tables)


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
    tables = [beside(typed, photos), real_posts(data, part), over(drawn, typed)]
    return pd.concat([table[COLUMNS] for table in tables], ignore_index=True)
