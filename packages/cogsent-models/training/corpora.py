"""The labelled texts that the shipped weights learn from and are checked on.

Every table has the columns text, label, source and part. The part is "train", "valid" or "test".
Only "train" is learned from, choices are made on "valid", and "test" is for the published figures.
The model card names the authors and the terms of each public set.
"""

import re
import zlib
from functools import cache
from pathlib import Path

import pandas as pd
from affect_cues import language_of, read_text
from cogsent_models.streams.groups import hide_groups
from cogsent_models.streams.text import ENGLISH, encoder_text
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

SENTIMENTS = ["negative", "neutral", "positive"]
OPEN = "open"
"""The label of a bare caption, such as "my weekend", which leaves the answer to the picture."""
HELD_OUT_DOMAINS = ["electronics", "food", "retail"]
UMSAB = ["arabic", "french", "german", "hindi", "italian", "portuguese", "spanish"]
TWEET_SOURCES = ["tweets", *UMSAB]
PARTS = {"train": "train", "dev": "valid", "test": "test"}
DYNASENT = {"found": "round01-yelp", "devised": "round02-dynabench"}
POLAR_EMOTIONS = {
    **dict.fromkeys(["0", "13", "15", "17", "18"], "positive"),  # from admiration to love
    **dict.fromkeys(["2", "3", "9", "11", "25"], "negative"),  # from anger to sadness
}
SENTENCES = Path(__file__).parent / "sentences"


def labelled(texts, labels, source, valid: int = 5, test: int = 0) -> pd.DataFrame:
    """A text's own hash puts it in a part, so that no two scripts disagree. Shares are percents."""
    table = pd.DataFrame({"text": texts, "label": labels, "source": source})
    lots = table["text"].map(lambda text: zlib.crc32(text.encode()) % 100)
    parts = ["valid"] * valid + ["test"] * test + ["train"] * (100 - valid - test)
    return table.assign(part=lots.map(parts.__getitem__)).drop_duplicates("text")


@cache
def as_read(text: str) -> str:
    """What the shipped model's tokenizers get of a text."""
    words = encoder_text(read_text(text))
    return hide_groups(words) if language_of(words) in ENGLISH else words


def without_checks(table: pd.DataFrame, data: Path) -> pd.DataFrame:
    """Leave out each text that has the same words as one of the phrases kept for checking."""

    def words(text: str) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", as_read(text).lower()))

    checks = set(phrases(data)["text"].map(words)) | {frozenset()}
    return table[~table["text"].map(words).isin(checks)]


def phrases(data: Path) -> pd.DataFrame:
    table = pd.read_csv(data.parent / "cases" / "phrases.csv", dtype=str)
    return labelled(table["text"], table["want"], table["kind"], valid=0, test=100)


def tweets(data: Path) -> pd.DataFrame:
    table = pd.read_csv(data / "texts" / "semeval-2013-2016.csv")
    return labelled(table["text"], table["label"], "tweets")


def tweeteval(data: Path) -> pd.DataFrame:
    texts, labels = (
        (data / "tweeteval-sentiment" / f"val_{name}.txt").read_text().rstrip("\n").split("\n")
        for name in ("text", "labels")
    )
    return labelled(texts, [SENTIMENTS[int(n)] for n in labels], "tweeteval", valid=0, test=100)


def to_companies(data: Path) -> pd.DataFrame:
    """Complaints are negative. Another tweet is neutral if it asks and has no word of feeling."""
    table = pd.read_csv(data / "texts" / "complaints.csv")
    complains = table["complaint"] == 1
    asks = table["text"].str.contains("?", regex=False) & ~table["domain"].str.startswith("random")
    table = table[complains | (asks & (_vader(table["text"]).abs() < 0.5))]
    labels = complains.map({True: "negative", False: "neutral"})[table.index]
    table = labelled(
        table["text"], labels, labels.map({"negative": "complaints", "neutral": "questions"}), 10
    ).join(table["domain"])
    table.loc[table.pop("domain").isin(HELD_OUT_DOMAINS), "part"] = "test"
    return table


def reviews(data: Path) -> pd.DataFrame:
    """Sentences on films, and those on laptops and restaurants whose aspects agree.

    The films' middle rating is left out, as it is more often mixed than neutral.
    """
    films = pd.read_csv(data / "texts" / "sst.csv").query("split == 'train' and rating != 3")
    aspects = pd.read_csv(data / "texts" / "semeval-2014-aspects.csv").query("split == 'train'")
    agreeing = aspects.groupby("text").filter(lambda own: own["label"].nunique() == 1)
    table = pd.concat([films, agreeing], ignore_index=True)
    texts = (
        table["text"]
        .replace({"`` ?| ?''": '"', "-LRB- ?": "(", " ?-RRB-": ")", r"\( ": "("}, regex=True)
        .str.replace(r" (?=[.,!?;:%)]|n't|'(?:s|re|ve|ll|d|m)\b)", "", regex=True)
    )
    return labelled(texts, table["label"], "reviews")


def hard_sentences(data: Path) -> pd.DataFrame:
    """DynaSent's sentences that fooled other models, where four of five annotators agree.

    Those of the first round were found in reviews, and those of the second were written to fool.
    """
    tables = []
    for source, name in DYNASENT.items():
        for split, part in PARTS.items():
            path = data / "dynasent" / f"dynasent-v1.1-{name}-{split}.jsonl"
            table = pd.read_json(path, lines=True)
            votes = table["label_distribution"].map(lambda own: max(map(len, own.values())))
            table = table[table["gold_label"].isin(SENTIMENTS) & (votes >= 4)]
            tables.append(
                labelled(table["sentence"], table["gold_label"], source).assign(part=part)
            )
    return pd.concat(tables, ignore_index=True)


def comments(data: Path) -> pd.DataFrame:
    """GoEmotions' short comments that have one emotion, of those that are plainly good or bad."""
    table = pd.read_table(
        data / "goemotions" / "train.tsv", names=["text", "emotion", "id"], quoting=3
    )
    labels = table["emotion"].map(POLAR_EMOTIONS).dropna()[table["text"].str.len() < 60]
    labels = labels.groupby(labels).sample(1500, random_state=0)
    return labelled(table["text"][labels.index].str.replace("[NAME]", "Sam"), labels, "comments")


def other_languages(data: Path) -> pd.DataFrame:
    """UMSAB, with the language as the source. Its validation tweets are our test part.

    The Hindi labels have so little to do with their texts that they are not learned from.
    """
    table = pd.read_csv(data / "texts" / "umsab.csv")
    own = labelled(table["text"], table["label"], table["language"])
    own.loc[table["split"][own.index] == "val", "part"] = "test"
    return own.query("source != 'hindi' or part != 'train'")


def chinese(data: Path) -> pd.DataFrame:
    """CH-SIMS v2's lines from films and shows. Its scores were given with the video, too."""
    table = pd.read_csv(data / "clips" / "ch-sims-v2-text.csv").query("split != 'train'")
    labels = pd.cut(table["score"], [-2, -0.1, 0.1, 2], labels=SENTIMENTS).astype(str)
    part = (table["split"] == "test").map({True: "test", False: "valid"})
    return labelled(table["text"], labels, "chinese").assign(part=part)


def written(*names: str) -> pd.DataFrame:
    """Our model-labelled sentences, with the kind of sentence as the source."""
    table = pd.concat(
        [pd.read_table(SENTENCES / f"{name}.tsv", quoting=3, dtype=str) for name in names],
        ignore_index=True,
    )
    return labelled(table["text"], table["label"], table["kind"], valid=10, test=10)


def _vader(texts: pd.Series) -> pd.Series:
    vader = SentimentIntensityAnalyzer()
    return texts.map(lambda text: vader.polarity_scores(text)["compound"])
