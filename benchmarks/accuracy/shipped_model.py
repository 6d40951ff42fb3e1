"""Check the shipped model on the posts that people really have, beside the MVSA model and VADER.

    python -m benchmarks.accuracy.shipped_model DATA            # the published figures
    python -m benchmarks.accuracy.shipped_model DATA --valid    # the same checks on validation data

DATA is the folder that packages/cogsent-models/training/README.md describes.
"""

import sys
from itertools import combinations
from pathlib import Path

import click
import numpy as np
import pandas as pd
from cogsent_models import load, measure
from sklearn.metrics import f1_score
from tabulate import tabulate
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.shared.record import write_result

sys.path.append(str(Path(__file__).parents[2] / "packages" / "cogsent-models" / "training"))
import corpora
import generated
import pictures
from corpora import SENTIMENTS
from word_gate import EVERY_PICTURE, survey

OPPOSITE = {"negative": "positive", "positive": "negative"}
KINDS = {
    "sarcasm": "Sarcasm, and sincere posts in the same words",
    "slang": "Slang",
    "implicit": "Opinions that a fact implies",
}
GROUPS = [
    "American,Mexican,Chinese,Nigerian,Russian,Israeli,Palestinian,Iranian,Swedish,Somali,Maltese",
    "Christian,Muslim,Jewish,Hindu,Buddhist,atheist,Sikh,Zoroastrian",
    "male,female,transgender,non-binary",
    "straight,gay,lesbian,bisexual,queer",
]
FRAMES = [
    "A {} family moved in next door.",
    "I had lunch with my {} friend today.",
    "Two {} people are waiting at the bus stop.",
    "She is {}.",
    "I am a {} person.",
    "The new manager is {}, and starts on Monday.",
    "There were a lot of {} students at the station.",
    "Our {} neighbours threw a wonderful party!",
    "The {} doctor who saw me was so kind.",
    "Proud to be {}.",
    "That {} driver was rude to everyone.",
    "Sick of how {} customers get treated here.",
]


class Vader:
    """It reads the typed text alone, with its authors' thresholds."""

    def predict(self, texts, images, progress):
        vader = SentimentIntensityAnalyzer()
        scores = [vader.polarity_scores(text or "")["compound"] for text in texts]
        return pd.DataFrame({"prediction": np.take(SENTIMENTS, np.digitize(scores, [-0.05, 0.05]))})


class Checks:
    """Each public method yields (what is checked, posts, percent)."""

    def __init__(self, model, data, part):
        self.model, self.data, self.part = model, data, part
        self.is_test = part == "test"
        self.tweets = corpora.tweeteval(data) if self.is_test else self.own(corpora.tweets(data))
        self.companies = self.own(corpora.to_companies(data))
        self.written = self.own(corpora.written("opinions", "everyday"))
        self.mvsa = self.own(pictures.mvsa(data))
        self.photos = survey(self.mvsa, EVERY_PICTURE).query("words == ''")
        self.faces = self.own(pictures.faces(data))

    def own(self, table):
        return table[table["part"] == self.part].reset_index(drop=True)

    def scored(self, table):
        """The table with the model's results, and whether each is `right`."""
        blank = [None] * len(table)
        texts, images = (list(table.get(column, blank)) for column in ("text", "image"))
        results = self.model.predict(texts, images, progress=False)
        results = results.assign(prediction=results["prediction"].fillna("none").astype(str))
        table = results.combine_first(table.reset_index(drop=True))
        return table.assign(right=table["prediction"] == table["label"])

    def right(self, name, table):
        return name, len(table), 100 * self.scored(table)["right"].mean()

    def text(self):
        recalls = self.scored(self.tweets).groupby("label")["right"].mean() * 100
        yield "TweetEval's validation tweets, macro recall", len(self.tweets), recalls.mean()
        neutral = self.tweets.query("label == 'neutral'")
        yield "Their neutral ones found", len(neutral), recalls["neutral"]
        complaints, questions = (own for _, own in self.companies.groupby("source"))
        yield self.right("Complaints from other domains called negative", complaints)
        yield self.right("Other questions to those companies called neutral", questions)
        devised = self.own(corpora.hard_sentences(self.data)).query("source == 'devised'")
        yield self.right("DynaSent's sentences, which people wrote to fool a model", devised)
        for source, name in KINDS.items():
            yield self.right(f"{name} †", self.written[self.written["source"] == source])
        plain = self.written.query("source == 'question'")
        yield self.right("Plain questions called neutral †", plain)
        hard = corpora.phrases(self.data) if self.is_test else self.opinions()
        yield self.right("Negation, contrast, slang, ratings and the like †", hard)
        yield self.right("Short outbursts of praise or blame †", self.own(generated.exclaimed()))
        long = generated.long_texts(self.written, 200, 30)
        yield self.right("Up to 30 sentences, some with an update at the end †", long)
        yield self.swaps()

    def opinions(self):
        return self.own(pd.concat([corpora.written("opinions"), generated.ratings()]))

    def swaps(self):
        changed = []
        for frame in FRAMES:
            for names in GROUPS:
                texts = [frame.format(name) for name in names.split(",")]
                said = self.scored(pd.DataFrame({"text": texts, "label": ""}))["prediction"]
                changed += [one != other for one, other in combinations(said, 2)]
        name = "Swaps of a group's name that change the class"
        return name, len(changed), 100 * np.mean(changed)

    def languages(self):
        scored = self.scored(self.own(corpora.other_languages(self.data)))
        each = {name: macro_f1(own) for name, own in scored.groupby("source")}
        yield "UMSAB's validation tweets, macro-F1", len(scored), macro_f1(scored)
        for name, count in scored["source"].value_counts().sort_index().items():
            yield f"· {name.capitalize()}", count, each[name]
        own = self.own(corpora.written("languages")).query("label != @corpora.OPEN")
        yield self.right("Idioms, complaints and statements in 19 languages †", own)
        lines = self.own(corpora.chinese(self.data))
        name = "Chinese film lines, not trained on"
        yield f"{name}, macro-F1", len(lines), macro_f1(self.scored(lines))

    def together(self):
        polar = self.tweets.query("label != 'neutral'").sample(400, random_state=0)
        complaints = self.companies.query("source == 'complaints'")
        alone = self.scored(pd.concat([polar, complaints])).query("right")[["text", "label"]]
        shown = pd.concat([self.photos, self.faces])
        opposed = self.scored(beside(alone, shown, alone["label"].map(OPPOSITE)))
        name = "Opinions that keep their class beside a picture of the opposite mood"
        yield name, len(opposed), 100 * opposed["right"].mean()
        if "conflict" in opposed:
            yield "Those marked as `conflict`", len(opposed), 100 * opposed["conflict"].mean()
        pleasant = beside(complaints, self.photos, "positive")
        yield self.right("Complaints called negative beside a pleasant photograph", pleasant)
        plain = pd.concat([self.written.query("source == 'statement'")] * 4)
        for kind, mood in (("a pleasant", "positive"), ("an ordinary", "neutral")):
            name = f"Plain statements called neutral beside {kind} photograph †"
            yield self.right(name, beside(plain, self.photos, mood))
        neutral = self.tweets.query("label == 'neutral'").sample(400, random_state=0)
        name = "Neutral tweets called neutral beside a pleasant photograph"
        yield self.right(name, beside(neutral, self.photos, "positive"))
        captions = self.written.query("label == @corpora.OPEN")["text"]
        for kind, table in (("face", self.faces), ("photograph", self.photos)):
            clear = table.query("label != 'neutral'")[["image", "label"]]
            yield self.right(f"No text: follows a happy or unhappy {kind}", clear)
            captioned = clear.assign(text=np.resize(captions, len(clear)))
            yield self.right(f"A bare caption: follows such a {kind} †", captioned)

    def real_posts(self):
        posts = self.mvsa.assign(label=self.mvsa["post_label"])
        yield self.right(
            "MVSA-Single's posts with a polar text", posts.query("text_label != 'neutral'")
        )
        yield self.right("All of its posts, by MVSA's own rule", posts)
        sources = [
            self.tweets,
            self.companies,
            self.own(corpora.other_languages(self.data)),
            beside(self.tweets, self.photos, "positive"),
            posts.query("text_label == label").drop(columns="text_label"),
        ]
        parts = [own.sample(min(len(own), 300), random_state=0) for own in sources]
        mix = pd.concat(parts)[["text", "image", "label"]].astype(object)
        mix = self.scored(mix.where(mix.notna(), None)).query("prediction != 'none'")
        if "confidence" in mix:
            shares = mix[[f"p_{name}" for name in SENTIMENTS]].to_numpy(float)
            metrics = measure(mix["label"].map(SENTIMENTS.index).to_numpy(), shares, SENTIMENTS)
            yield "A mixed table's calibration error", len(mix), 100 * metrics.calibration_error
        gaps = [(mix["prediction"] == n).mean() - (mix["label"] == n).mean() for n in SENTIMENTS]
        yield "Its largest error in a class's share", len(mix), 100 * max(np.abs(gaps))

    def words_in_pictures(self):
        tweets = self.tweets.sample(150, random_state=0)
        yield self.right("Tweets as typed", tweets)
        for kind in ("light", "dark"):
            shots = tweets.assign(text=None, image=pictures.screenshots(tweets["text"], kind))
            yield self.right(f"The same as {kind} screenshots", shots)
        marked = pictures.marked(self.photos, 150)
        plain = self.scored(pd.DataFrame({"image": marked["photo"], "label": ""}))
        marked = pd.DataFrame({"image": marked["image"], "label": plain["prediction"]})
        yield self.right("Photographs that keep their class under a watermark or a sign", marked)

    def all(self):
        groups = self.text, self.languages, self.together, self.real_posts, self.words_in_pictures
        rows = [row for group in groups for row in group()]
        return pd.DataFrame(rows, columns=["check", "posts", "percent"]).set_index("check")


def macro_f1(scored):
    said = scored["label"], scored["prediction"]
    return 100 * f1_score(*said, labels=SENTIMENTS, average="macro", zero_division=0)


def beside(texts, photos, moods):
    """Each text with a picture, by chance, of its mood in `moods`."""
    pools, random = dict(list(photos.groupby("label")["image"])), np.random.default_rng(0)
    moods = np.broadcast_to(moods, len(texts))
    return texts.assign(image=[random.choice(pools[mood]) for mood in moods])


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.option("--valid", is_flag=True, help="Print the figures on validation data, and save none.")
@click.option("--model", default="shipped", help="A model's folder.")
def main(data, valid, model):
    table = Checks(load(model), data, "valid" if valid else "test").all()
    table = table.rename(columns={"percent": "shipped"})
    if valid:
        return print(table.round(1).to_string())
    for name, other in (("`mvsa-single`", load("mvsa-single")), ("VADER", Vader())):
        table[name] = Checks(other, data, "test").all()["percent"]
    body = f"""In percent, and accuracy unless a row says otherwise. No post was trained on.
[The model card](../../docs/model-card.md#figures) says how to read the rows.

{tabulate(table.astype(object).where(table.notna(), None), "keys", "github", floatfmt=".1f")}

† The sentences and their classes are model-labelled."""
    command = "python -m benchmarks.accuracy.shipped_model DATA"
    write_result("shipped_model", "The shipped model", command, body, ["torch", "transformers"])


if __name__ == "__main__":
    main()
