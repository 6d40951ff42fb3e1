"""The labelled texts that the shipped emotion model learns from and is checked on.

Every table has a row for each label of a text, with the columns of those in `corpora`. The `label`
is one of the seven emotions. `feeling` is a level or a compound of the Hourglass, where known.
"""

import json
import random
from pathlib import Path

import corpora
import generated
import pandas as pd
from affect_cues import text_cues
from corpora import OPEN, PARTS

EMOTIONS = ["anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise"]
STRENGTHS = {
    "anger": ["annoyance", "anger", "rage"],
    "disgust": ["dislike", "disgust", "loathing"],
    "fear": ["anxiety", "fear", "terror"],
    "sadness": ["melancholy", "sadness", "grief"],
    "joy": ["contentment", "joy", "ecstasy"],
}
EMOTION_OF = {name: emotion for emotion, names in STRENGTHS.items() for name in names}
EMOTION_OF |= {"guilt": "sadness", "shame": "sadness", "jealousy": "anger"}
EMOTION_OF |= {"surprise": "surprise", "neutral": "neutral"}  # all others are kinds of joy
FEELING_OF_COMMENT = {
    **dict.fromkeys(["confusion", "curiosity", "realization"], "surprise"),
    **dict.fromkeys(["approval", "caring"], "acceptance"),
    **dict.fromkeys(["desire", "optimism"], "eagerness"),
    "admiration": "pleasantness",
    "amusement": "joy",
    "disappointment": "melancholy",
    "disapproval": "annoyance",
    "embarrassment": "shame",
    "excitement": "enthusiasm",
    "gratitude": "contentment",
    "nervousness": "anxiety",
    "relief": "calmness",
    "remorse": "guilt",
}
"""GoEmotions' other labels have the Hourglass's own names."""
EMOJI = {
    "anger": "😡😠🤬😤🙄😒",
    "disgust": "🤮🤢",
    "fear": "😨😰😱",
    "joy": "😊😁🎉🥳😂😍🥰❤",
    "sadness": "😢😞😔💔😭",
    "surprise": "😮😲😯🤯",
}
LANGUAGES = ["arq", "chn", "deu", "esp", "ptbr", "rus", "ukr"]


def comments(data: Path) -> pd.DataFrame:
    """GoEmotions, in its own split."""
    folder = data / "goemotions"
    names = (folder / "emotions.txt").read_text().split()
    groups = json.loads((folder / "ekman_mapping.json").read_text())
    table = pd.concat(
        pd.read_table(folder / f"{file}.tsv", names=["text", "own", "id"], quoting=3).assign(part=p)
        for file, p in PARTS.items()
    )
    table = table.assign(own=table["own"].str.split(",")).explode("own", ignore_index=True)
    own = table.pop("own").map(lambda number: names[int(number)])
    labels = own.replace({name: emotion for emotion, group in groups.items() for name in group})
    return table.assign(label=labels, feeling=own.replace(FEELING_OF_COMMENT), source="comments")


def brighter(data: Path, languages: list[str]) -> pd.DataFrame:
    """BRIGHTER's texts, each with its strongest emotions, and the language as the source."""
    rows = []
    for language in languages:
        for folder, part in PARTS.items():
            table = pd.read_csv(data / "brighter" / folder / f"{language}.csv", index_col="id")
            for text, (_, own) in zip(table.pop("text"), table.iterrows(), strict=True):
                strength = own.max()
                for label in own.index[own == strength] if strength else ["neutral"]:
                    feeling = STRENGTHS[label][strength - 1] if label in STRENGTHS else label
                    rows.append((text, label, feeling, language, part))
    return pd.DataFrame(rows, columns=["text", "label", "feeling", "source", "part"])


def written() -> pd.DataFrame:
    """Our model-labelled sentences for each feeling."""
    table = pd.read_table(corpora.SENTENCES / "feelings.tsv", quoting=3)
    labels = table["feeling"].map(EMOTION_OF).fillna("joy")
    return corpora.labelled(table["text"], labels, "written", valid=10).join(table["feeling"])


def shouted(texts: pd.DataFrame, count: int) -> pd.DataFrame:
    """A feeling in capitals, with exclamation marks, is one level stronger if there is one."""
    stronger = {own[n]: own[n + 1] for own in STRENGTHS.values() for n in (0, 1)}
    table = texts[~texts["label"].isin(["neutral", OPEN]) & (texts["text"].str.len() < 70)]
    table = table.sample(count, random_state=0)
    text = table["text"].str.upper().str.rstrip(".!") + "!!!"
    return table.assign(text=text, feeling=table["feeling"].replace(stronger), source="shouted")


def with_emoji(plain: pd.DataFrame, count: int = 500) -> pd.DataFrame:
    """An emoji gives plain words its emotion."""
    pick, table = random.Random(0), plain.sample(count, random_state=0)
    labels = pick.choices(list(EMOJI), k=count)
    emoji = [" " + pick.choice(EMOJI[label]) * pick.choice([1, 1, 2]) for label in labels]
    return table.assign(text=table["text"] + emoji, label=labels, source="emoji")


def from_sentiments(table: pd.DataFrame) -> pd.DataFrame:
    """Model-labelled: positive is joy, and a complaint is annoyance. Another negative text gets
    the negative emotion that the `aff` cue finds likeliest."""
    table = table.reset_index(drop=True)
    negative = table[table["label"] == "negative"]
    shares = text_cues(negative["text"], groups=["aff"]).set_axis(negative.index)
    shares = shares.rename(columns=lambda name: name.removeprefix("aff_"))
    likeliest = shares[["anger", "disgust", "fear", "sadness"]].fillna(0).idxmax(axis=1)
    complains = negative.index[negative["source"].isin(["complaint", "complaints", "sarcasm"])]
    table = table.assign(sentiment=table["label"], label=table["label"].replace("positive", "joy"))
    table.loc[negative.index, "label"] = likeliest
    table.loc[complains, ["label", "feeling"]] = "anger", "annoyance"
    return table


def english(data: Path) -> pd.DataFrame:
    """Small sets come several times. A bare caption has the label `OPEN`."""
    own, felt, reddit = corpora.written("opinions", "everyday"), written(), comments(data)
    made = [generated.ratings(), generated.exclaimed(1000), generated.turns(own, 500)]
    made.append(generated.long_texts(own, 400, 6))
    public = corpora.tweets(data).sample(5000, random_state=2), corpora.to_companies(data)
    reviews = corpora.reviews(data).sample(1000, random_state=2)
    everyday = from_sentiments(own)
    others = from_sentiments(pd.concat([*made, *public, reviews]))
    plain = everyday[everyday["label"].isin(["neutral", OPEN])]
    # BRIGHTER's English annotators also took aches and pains for fear.
    stories = brighter(data, ["eng"]).query("feeling not in ['anxiety', 'fear']")
    loud = [shouted(felt, 400), shouted(reddit.query("part == 'train'"), 400)]
    tables = [
        reddit,
        stories,
        others,
        *loud,
        *loud[:1],
        with_emoji(plain),
        *[everyday] * 2,
        *[felt] * 5,
    ]
    return corpora.without_checks(pd.concat(tables, ignore_index=True), data)


def foreign(data: Path) -> pd.DataFrame:
    """BRIGHTER, and the texts of the sentiment model that are not negative."""
    tweets = corpora.other_languages(data).sample(3000, random_state=0)
    others = pd.concat([tweets, *[corpora.written("languages")] * 2]).query("label != 'negative'")
    others = others.assign(label=others["label"].replace("positive", "joy"))
    return pd.concat([brighter(data, LANGUAGES), others], ignore_index=True)
