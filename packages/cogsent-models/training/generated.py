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
ADJECTIVES = {
    "positive": (
        "wonderful great beautiful lovely amazing fantastic brilliant perfect awesome nice "
        "gorgeous excellent fabulous incredible splendid delightful superb glorious good fun "
        "magical terrific marvellous stunning pleasant happy outstanding"
    ),
    "negative": (
        "terrible awful horrible dreadful miserable rotten boring ugly lousy bad pathetic "
        "disgusting useless sad depressing annoying disappointing stupid nasty painful"
    ),
}
VERBS = {
    "positive": ["love", "adore", "enjoy", "like"],
    "negative": ["hate", "detest", "can't stand", "dislike"],
}
OCCASIONS = (
    "day evening morning night weekend week start surprise view idea match show party "
    "trip news work weather job team place song performance experience feeling goal"
)
EXCLAIMED = (
    "What {a} {thing}|What {a} {thing}|Such {a} {thing}|Oh what {a} {thing}|How {quality}|"
    "Wow, {quality}|Oh how {quality}|{quality}|{quality} {thing}|So {quality}|"
    "Absolutely {quality}|Just {quality}|That's just {quality}|That is so {quality}|"
    "Well that was {a} {thing}|Another {quality} {thing}|Wow what {a} {thing}|"
    "This {thing} is just {quality}|Having {a} {thing}|Off to {a} {thing}|"
    "Really {quality} {thing}|I {verb} this {thing}|Oh I {verb} this|"
    "I just {verb} my {thing}|{verb} this {thing} so much|Gotta say I {verb} it"
)
CHEERS = (
    "Yay|Hooray|Woohoo|So much fun|Thank you so much|Thanks a million|Well done|"
    "Can't wait|Best {thing} ever|Love it|Bravo|Congratulations|Loving life|Nice one|"
    "Good times|Thanks, everyone|Made my day|So glad"
)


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


def exclaimed(count: int = 3000) -> pd.DataFrame:
    """A short outburst means what it says. Nothing in it could show that it is sarcastic."""
    pick, rows = random.Random(0), []
    for _ in range(count):
        label = pick.choices(["positive", "negative"], [3, 2])[0]
        quality, thing = (
            pick.choice(ADJECTIVES[label].split()),
            pick.choice(OCCASIONS.split() + THINGS),
        )
        forms = CHEERS if label == "positive" and pick.random() < 0.12 else EXCLAIMED
        form = pick.choice(forms.split("|"))
        a = f"{'an' if quality[0] in 'aeio' or quality == 'ugly' else 'a'} {quality}"
        text = form.format(a=a, quality=quality, thing=thing, verb=pick.choice(VERBS[label]))
        text = text.lower() if pick.random() < 0.25 else text[0].upper() + text[1:]
        rows.append((text + pick.choice(["", "", "", ".", "!", "!!"]), label))
    return labelled(*zip(*rows, strict=True), "exclaimed", valid=5, test=5)


def turns(sentences: pd.DataFrame, count: int = 1600) -> pd.DataFrame:
    """What follows an outburst decides: a complaint makes praise sarcastic, or outweighs it."""
    pick, rows = random.Random(0), []
    openings = exclaimed().query("part == 'train'").groupby("label")["text"].agg(list)
    told = sentences[sentences["source"].isin(["complaint", "praise", "implicit"])]
    for row in (
        told.query("label != 'neutral'").sample(count, replace=True, random_state=0).itertuples()
    ):
        if pick.random() < 0.5:
            opening, joint = pick.choice(openings["positive"]), pick.choice([", ", ". ", "! "])
        else:
            other = "positive" if row.label == "negative" else "negative"
            opening, joint = pick.choice(openings[other]), pick.choice([" but ", ", but "])
        rows.append((opening.rstrip(".!") + joint + row.text, row.label, row.part))
    return _table(rows, "turns")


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
