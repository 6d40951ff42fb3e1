"""The texts that a text adapter learns from, pass by pass, with their targets."""

from pathlib import Path

import corpora
import generated
import numpy as np
import pandas as pd
from corpora import OPEN, SENTIMENTS

NOT_SENTENCES = ["tweets", "long", "sarcasm", "emoji", "update", "chat", "complaints", "questions"]
TASKS = {"sentiment": 3, "caption": 2, "mvsa": 3, "emotion": 28}


def sentiment_texts(data: Path, language: str) -> pd.DataFrame:
    """Small sets come several times, so that the many tweets do not drown them."""
    own = corpora.written("opinions", "everyday")
    tweets, companies = corpora.tweets(data), corpora.to_companies(data)
    reviews, made = corpora.reviews(data), [generated.ratings(), generated.with_emoji(own)]
    if language == "multilingual":
        english = [tweets.sample(14000, random_state=0), reviews.sample(2000, random_state=0)]
        foreign = [corpora.other_languages(data)] * 3 + [corpora.written("languages")] * 4
        return pd.concat([*foreign, *english, companies, own, *made])
    long = generated.long_texts(pd.concat([own, reviews.sample(2000, random_state=0)]), 1200, 4)
    often = [own] * 4 + [companies] * 3 + made * 2
    negative = tweets[tweets["label"] == "negative"]  # the rarest class
    return pd.concat([tweets, negative, reviews, long, *often])


def sentiment_targets(table: pd.DataFrame) -> pd.DataFrame:
    """A caption is neutral, and a second task tells it from a statement. Tweets may be either."""
    label = table["label"].to_numpy()
    sentiment = np.where(label == OPEN, "neutral", label)[:, None] == SENTIMENTS
    is_known = ~table["source"].isin(corpora.TWEET_SOURCES).to_numpy()
    caption = np.c_[label != OPEN, label == OPEN] * is_known[:, None]
    return _targets(table["text"], sentiment=sentiment, caption=caption)


def emotion_targets(data: Path) -> pd.DataFrame:
    """Every fourth comment of GoEmotions, with its labels as a distribution."""
    path = data / "goemotions" / "train.tsv"
    table = pd.read_table(path, names=["text", "labels", "id"], quoting=3)[::4]
    hot = table["labels"].str.get_dummies(",").to_numpy()
    return _targets(table["text"], emotion=hot / hot.sum(1, keepdims=True))


def mvsa_targets(data: Path) -> pd.DataFrame:
    """MVSA-Multiple, with the share of the three annotators who gave a text each sentiment."""
    posts = pd.read_json(data / "splits" / "mvsa-multiple" / "train.json.gz")
    pairs = pd.read_table(data / "MVSA_Multiple" / "labelResultAll.txt", index_col=0)
    votes = pairs.loc[posts["id"]].map(lambda pair: SENTIMENTS.index(pair.split(",")[0]))
    return _targets(posts["text"], mvsa=np.eye(3)[votes.to_numpy()].mean(1))


def _targets(texts: pd.Series, **known: np.ndarray) -> pd.DataFrame:
    """A text has zeros for the tasks that it has no label for."""
    parts = [known.get(task, np.zeros((len(texts), size))) for task, size in TASKS.items()]
    return pd.DataFrame({"text": texts, "target": list(np.hstack(parts).astype(np.float32))})


def first_passes(data: Path, texts: pd.DataFrame, language: str) -> list[pd.DataFrame]:
    """English has a second pass with more long texts, and a third with more short outbursts."""
    texts = texts[texts["part"] == "train"]
    if language != "english":
        return [sentiment_targets(texts)]
    others = pd.concat([emotion_targets(data), mvsa_targets(data)])
    long = generated.long_texts(texts[~texts["source"].isin(NOT_SENTENCES)], 7000, 6)
    long = long[long["text"].str.len() < 400]  # so that its end is not cut off
    tweets = texts[texts["source"] == "tweets"].sample(frac=0.75, random_state=0)
    rest = texts[~texts["source"].isin(["tweets", "long"])].sample(frac=0.4, random_state=0)
    second = sentiment_targets(pd.concat([tweets, long, rest]))
    own = corpora.written("opinions", "everyday")
    short = pd.concat([corpora.comments(data), generated.exclaimed(), generated.turns(own)])
    earlier = tweets.sample(9000, random_state=1), long[:1500], rest.sample(8000, random_state=1)
    third = sentiment_targets(pd.concat([short[short["part"] == "train"], *earlier]))
    return [
        pd.concat([sentiment_targets(texts), others]),
        pd.concat([second, others.sample(4000, random_state=0)]),
        pd.concat([third, others.sample(1500, random_state=1)]),
    ]


def last_pass(data: Path, language: str) -> pd.DataFrame:
    """Sarcasm, slang and implied opinions, among enough other texts to keep the rest."""

    def some(table: pd.DataFrame, count: int) -> pd.DataFrame:
        return table[table["part"] == "train"].sample(count, random_state=3)

    own, tweets = corpora.written("opinions", "everyday"), corpora.tweets(data)
    devised, found = (table for _, table in corpora.hard_sentences(data).groupby("source"))
    if language == "multilingual":
        tables = [*[corpora.written("languages")] * 2, some(corpora.other_languages(data), 4000)]
        tables += [some(own, 3500), some(devised, 1000), some(tweets, 800)]
        texts = pd.concat([*tables, some(generated.ratings(), 150)])
        return sentiment_targets(texts[texts["part"] == "train"])
    long = generated.long_texts(own[~own["source"].isin(["sarcasm", "update", "chat"])], 1200, 4)
    tables = [
        *[own] * 2,
        some(devised, 5000),
        some(found, 2000),
        some(tweets, 5500),
        corpora.to_companies(data),
        some(corpora.comments(data), 600),
        some(generated.exclaimed(), 800),
        some(generated.turns(own), 400),
        some(generated.with_emoji(own), 500),
        some(generated.ratings(), 300),
        some(long[long["text"].str.len() < 400], 500),
    ]
    texts, mvsa = pd.concat(tables), mvsa_targets(data).sample(1500, random_state=3)
    return pd.concat([sentiment_targets(texts[texts["part"] == "train"]), mvsa])
