"""Texts put together from patterns, for kinds that no public set has. They are model-labelled."""

import random

import pandas as pd
from corpora import OPEN, labelled

THINGS = [
    "hotel",
    "film",
    "pizza",
    "app",
    "phone",
    "service",
    "book",
    "ride",
    "gym",
    "album",
    "haircut",
    "delivery",
    "game",
]
RATED = [
    "{}",
    "{}",
    "{thing}: {}",
    "I give this {thing} {}",
    "The {thing} gets {} from me",
    "Tried the new {thing}. {}",
    "{}, that's my review of the {thing}",
    "My rating: {}",
    "honestly {}",
    "Overall {}",
]
NOT_RATINGS = [
    "The meeting is on {n}/10",
    "Part {n}/10 of the series",
    "({m}/5) The report covers the years since the merger.",
    "Due date {n}/10, room {m}",
    "{n} out of 10 households own a {thing}",
    "{m} out of 5 parcels go by rail",
    "Day {n}/10 of the course",
    "The flag has {m} stars",
    "Page {m}/5",
]
EMOJI = {
    "positive": "❤😍🥰😊😁🎉🥳👍👏🙌🔥💯🤩😋💪😎💕😂👌✨",
    "negative": "😡😠🤬👎💔😢😞😒🙄🤮🤢💩😤😩🤦😔🖕😖😭",
}
TURNS = [
    "UPDATE: {}",
    "Update: {}",
    "EDIT: {}",
    "Edit after two weeks: {}",
    "Update, three months on: {}",
    "That was my first review. Now: {}",
    "ETA: I take it all back. {}",
    "Changed my mind. {}",
]


def ratings(count: int = 600) -> pd.DataFrame:
    """Marks out of 5, 10 or 100 and rows of stars, and fractions that only look like them."""
    pick, rows = random.Random(0), []
    for _ in range(count):
        scale = pick.choice([5, 5, 10, 10, 10, 100])
        mark = pick.randint(0 if scale > 5 else 1, scale)
        forms = [f"{mark}/{scale}", f"{mark}/{scale}", f"{mark} out of {scale}"]
        if scale == 5:
            word = ["one", "two", "three", "four", "five"][mark - 1]
            stars = f"star{'s' * (mark > 1)}"
            forms += ["★" * mark + "☆" * (5 - mark), f"{mark} {stars}", f"{word} {stars}"]
        share, thing = mark / scale, pick.choice(THINGS)
        label = "negative" if share <= 0.4 else "positive" if share >= 0.7 else "neutral"
        rows.append((pick.choice(RATED).format(pick.choice(forms), thing=thing), label))
        if pick.random() < 0.15:
            numbers = {"n": pick.randint(1, 10), "m": pick.randint(1, 5), "thing": thing}
            rows.append((pick.choice(NOT_RATINGS).format(**numbers), "neutral"))
    return labelled(*zip(*rows, strict=True), "ratings", valid=10)


def with_emoji(sentences: pd.DataFrame, count: int = 900) -> pd.DataFrame:
    """An emoji gives plain words their mood. After a complaint, a smile is only bitter."""
    pick, rows = random.Random(0), []
    for row in sentences.sample(count, replace=True, random_state=0).itertuples():
        mood = pick.choice(list(EMOJI)) if row.label in (OPEN, "neutral") else row.label
        emoji = pick.choice(EMOJI[mood]) * pick.choice([1, 1, 2, 3])
        if row.source in ("complaint", "sarcasm") and mood == "negative" and pick.random() < 0.5:
            emoji = pick.choice("🙂👍👏😂")
        elif pick.random() < 0.1:
            rows.append((emoji, mood, "train"))
        rows.append((f"{row.text} {emoji}", mood, row.part))
    return _table(rows, "emoji")


def long_texts(sentences: pd.DataFrame, count: int, most: int) -> pd.DataFrame:
    """Up to `most` sentences in a row. An update has the last word, and one opinion among plain
    sentences decides wherever it stands.
    """
    pick, rows = random.Random(most), []
    pools = {key: list(own) for key, own in sentences.groupby(["part", "label"])["text"]}

    def some(part: str, label: str, size: int) -> list[str]:
        texts = pick.choices(pools[part, label], k=size)
        return [text + "." * text[-1].isalnum() for text in texts]

    for part in sentences["part"].sample(count, replace=True, random_state=most):
        first, last = pick.sample(["negative", "positive"], 2)
        size, kind = pick.randint(2, most), pick.random()
        if kind < 0.35:
            texts = [*some(part, first, size), pick.choice(TURNS).format(*some(part, last, 1))]
        elif kind < 0.5:
            texts = some(part, last, size)
            ending = some(part, pick.choice([last, "neutral"]), 1)  # not every update is a turn
            texts[-1] = pick.choice(["{}", *TURNS[:3]]).format(*ending)
        elif kind < 0.8:
            texts = some(part, "neutral", size)
            for opinion in some(part, last, 1 + size // 5):
                texts.insert(pick.randint(0, len(texts)), opinion)
        else:
            texts, last = some(part, "neutral", size), "neutral"
        rows.append((" ".join(texts), last, part))
    return _table(rows, "long")


def _table(rows: list[tuple[str, str, str]], source: str) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["text", "label", "part"])
    return table.assign(source=source).drop_duplicates("text")
