"""The figures of the shipped model's card.

python benchmarks/shipped_model.py MVSA_Single PUBLISHED_SPLIT TWEETEVAL_SENTIMENT
"""

import sys
from pathlib import Path

import numpy as np
from cogsent_bench import read_mvsa_single, read_split
from cogsent_models import LabelledPosts, load, train
from record import write_result
from sklearn.metrics import recall_score
from tabulate import tabulate
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

FIGURES = ["accuracy", "weighted_f1", "macro_f1", "macro_recall", "calibration_error"]


def row(name, model, posts):
    metrics = model.evaluate(posts)
    return [name, metrics.posts, *(100 * getattr(metrics, figure) for figure in FIGURES)]


def pictures(posts, labels):
    return LabelledPosts(images=posts.images, labels=getattr(posts, labels))


def picture_rows(model, split):
    for labels, name in (("labels", "post's"), ("image_labels", "picture's")):
        learned, valid, test = (pictures(part, labels) for part in split)
        probe = train(learned, valid, epochs=1, progress=False).part("probes")
        yield row(f"Test pictures alone, against the {name} label", model, test)
        yield row("A logistic regression trained for just that", probe, test)


def tweet_rows(model, folder):
    texts = (folder / "val_text.txt").read_text("utf-8").rstrip("\n").split("\n")
    truth = np.loadtxt(folder / "val_labels.txt", dtype=int)
    tweets = LabelledPosts(texts, labels=[model.classes[number] for number in truth])
    yield row("TweetEval's validation tweets, never trained on", model, tweets)
    vader = SentimentIntensityAnalyzer()
    said = np.digitize([vader.polarity_scores(text)["compound"] for text in texts], [-0.05, 0.05])
    recall = recall_score(truth, said, average="macro")
    yield ["VADER on them", len(texts), 100 * np.mean(said == truth), None, None, 100 * recall]


def conflict_share(model, posts):
    return model.predict(posts.texts, posts.images)["conflict"].mean()


def main(data, split_folder, tweets):
    dataset, model = read_mvsa_single(data), load()
    split = read_split(dataset.posts, split_folder)
    texts = LabelledPosts(split.test.texts, labels=split.test.text_labels)
    rows = [
        row("The published test split", model, split.test),
        row("Test texts alone, against the text's label", model, texts),
        *picture_rows(model, split),
        *tweet_rows(model, Path(tweets)),
    ]
    headers = [
        "",
        "posts",
        "accuracy",
        "weighted F1",
        "macro-F1",
        "macro recall",
        "calibration error",
    ]
    found, false = (conflict_share(model, posts) for posts in (dataset.conflicts, split.test))
    body = f"""In percent. MVSA-Single's pictures are a copy reduced to at most 448 pixels.

{tabulate(rows, headers, "github", floatfmt=".1f")}

`conflict` is set on {found:.1%} of the {len(dataset.conflicts)} posts whose text and picture have
opposite labels, which were never trained on, and on {false:.1%} of the test posts, which have no
such labels."""
    command = "python benchmarks/shipped_model.py MVSA_Single PUBLISHED_SPLIT TWEETEVAL_SENTIMENT"
    write_result("shipped_model", "The shipped model", command, body, ["torch", "transformers"])


if __name__ == "__main__":
    main(*sys.argv[1:])
