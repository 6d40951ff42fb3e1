"""Tags on GoEmotions and a score on SST, each beside a tuned linear model on the same features.

python -m benchmarks.accuracy.tasks GOEMOTIONS SST_CSV [--valid]

With --valid it scores half of each dev split in place of the test split, and writes no page.
"""

import logging
import warnings
from pathlib import Path

import click
import numpy as np
import pandas as pd
from cogsent_models import LabelledPosts, train
from cogsent_models.labels import tags_in
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from tabulate import tabulate

from benchmarks.accuracy.own_data import features
from benchmarks.shared.record import write_result

THRESHOLDS = np.arange(0.05, 0.65, 0.05)


def comments(folder):
    names = (folder / "emotions.txt").read_text().split()
    for part in ("train", "dev", "test"):
        table = pd.read_table(folder / f"{part}.tsv", names=["text", "own", "id"], quoting=3)
        tags = [[names[int(n)] for n in own.split(",")] for own in table["own"]]
        yield LabelledPosts(table["text"], labels=tags)


def reviews(file):
    table = pd.read_csv(file)
    for part in ("train", "dev", "test"):
        own = table[table["split"] == part]
        yield LabelledPosts(own["text"], labels=own["rating"])


def linear_tags(x, y):
    """The penalty, and then one threshold for all tags or one for each, by validation macro-F1."""

    def tried(strength):
        model = OneVsRestClassifier(LogisticRegression(C=strength)).fit(x[0], y[0])
        valid, test = map(model.predict_proba, x[1:])
        return np.array([f1_score(y[1], valid > t, average=None) for t in THRESHOLDS]), test

    f1, test = max(map(tried, (0.001, 0.003, 0.01, 0.03)), key=lambda own: own[0].mean(1).max())
    return [test > THRESHOLDS[f1.mean(1).argmax()], test > THRESHOLDS[f1.argmax(0)]]


def linear_score(x, y):
    models = [Ridge(alpha).fit(x[0], y[0][:, 0]) for alpha in 10 ** np.arange(1, 5.1, 0.25)]
    best = min(models, key=lambda model: abs(model.predict(x[1]).clip(1, 5) - y[1][:, 0]).mean())
    return [best.predict(x[2]).clip(1, 5)[:, None]]


def macro_f1(truth, said, weights):
    return np.mean(2 * weights @ (truth * said) / (weights @ (truth + said)).clip(min=1))


def mae(truth, said, weights):
    return np.average(abs(truth - said)[:, 0], weights=weights)


def compare(task, learned, valid, scored):
    valid, scored = (with_known_tags(own, learned) for own in (valid, scored))
    model = train(learned, valid, task=task, progress=False)
    classes = model.classes
    outputs = model.predict(scored.texts)[model.task.output_columns(classes)].to_numpy()
    scored = scored.take(np.flatnonzero(read := np.isfinite(outputs[:, 0])))
    x = [features(model, own) for own in (learned, valid, scored)]
    y = [model.task.truth(own, classes) for own in (learned, valid, scored)]
    linear, figure, best = (
        (linear_tags, macro_f1, max) if task == "tags" else (linear_score, mae, min)
    )
    once, ours = np.ones(len(scored)), model.task.answers(outputs[read])
    theirs = best(linear(x, y), key=lambda said: figure(y[2], said, once))
    draws = np.random.default_rng(0).multinomial(len(once), once / len(once), 1000)
    gaps = [figure(y[2], ours, own) - figure(y[2], theirs, own) for own in draws]
    interval = "{:+.3f} to {:+.3f}".format(*np.percentile(gaps, [2.5, 97.5]))
    figures = figure(y[2], theirs, once), figure(y[2], ours, once)
    print(row := [len(learned), len(valid), *figures, interval], flush=True)
    return row


def rows(task, parts, size, valid):
    """The first learns from the training split, and the second from 500 posts of the dev split."""
    learned, dev, scored = parts
    order = np.random.default_rng(0).permutation
    learned, dev = learned.take(order(len(learned))[:size]), dev.take(order(len(dev)))
    if valid:
        dev, scored = dev.take(range(len(dev) // 2)), dev.take(range(len(dev) // 2, len(dev)))
    few = [dev.take(own) for own in (range(425), range(425, 500))]
    return [compare(task, learned, dev, scored), compare(task, *few, scored)]


def with_known_tags(posts, learned):
    """A model refuses a tag that it was not trained on."""
    tags = {tag for own in learned.labels for tag in tags_in(own)}
    return posts.take([n for n, own in enumerate(posts.labels) if {*tags_in(own)} <= tags])


@click.command(help=__doc__)
@click.argument("goemotions", type=Path)
@click.argument("sst", type=Path)
@click.option("--valid", is_flag=True)
def main(goemotions, sst, valid):
    headers = ["training posts", "validation posts", "linear", "ours", "95% of the gap"]
    score, tags = (
        tabulate(rows(task, [*parts], 10_000, valid), headers, "github", floatfmt=".3f")
        for task, parts in (("score", reviews(sst)), ("tags", comments(goemotions)))
    )
    body = f"""\
Both models read the same frozen features, choose on the same validation posts, and are scored on
the official test split. Each table's first row learns from the training split, or 10,000 posts of
it, and validates on the dev split. Our text adapter has seen training posts of both sets. So the
second row learns from 500 posts of the dev split, which is more like a user's own table. Test
posts with a tag that those lack are left out.

## Tags

Macro-F1 over GoEmotions' 28 emotions, where more is better. The linear model is a logistic
regression for each tag. It gets the better of one threshold for all tags and one for each.

{tags}

## A score

The mean absolute error on SST's ratings from 1 to 5, where less is better. The linear model is a
ridge regression.

{score}

The intervals come from 1,000 paired resamples of the test posts. The tags' test split has been
scored three times, after changes that were chosen on the dev split.
"""
    if not valid:
        command = "python -m benchmarks.accuracy.tasks GOEMOTIONS SST_CSV"
        write_result("tasks", "Tags and scores", command, body, ["torch", "scikit-learn"])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    main()
