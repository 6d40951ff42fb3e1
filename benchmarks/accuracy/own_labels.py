"""What a few hundred labels add to the shipped model.

python -m benchmarks.accuracy.own_labels DATA

DATA is that of packages/cogsent-models/training, with clips/meld-text.tar.xz.
"""

import json
import logging
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
from cogsent_bench import read_mvsa_single, read_split
from cogsent_models import LabelledPosts, load, train
from tabulate import tabulate

from benchmarks.shared.record import write_result

POOL, SCORED = 3000, 1000
SENTIMENT_OF = {"joy": "positive", "neutral": "neutral", "surprise": "neutral"}


def meld(data):
    with tarfile.open(data / "clips/meld-text.tar.xz") as files:
        for part in ("train", "test"):
            table = pd.read_csv(files.extractfile(f"meld/{part}_sent_emo.csv"))
            yield table.rename(columns=str.lower).rename(columns={"utterance": "text"})


def reddit(data):
    """The comments with one label. Our text adapter has seen the training split."""
    names = (data / "goemotions/emotions.txt").read_text().split()
    groups = json.loads((data / "goemotions/ekman_mapping.json").read_text())
    group_of = {str(names.index(name)): group for group, own in groups.items() for name in own}
    for part in ("dev", "test"):
        table = pd.read_table(
            data / f"goemotions/{part}.tsv", names=["text", "own", "id"], quoting=3
        )
        table = table[~table["own"].str.contains(",")]
        emotion = table["own"].map(group_of).fillna("neutral")
        yield table.assign(emotion=emotion, sentiment=emotion.map(SENTIMENT_OF).fillna("negative"))


def chinese(data):
    table = pd.read_csv(data / "clips/ch-sims-v2-text.csv")
    names = ["negative", "neutral", "positive"]
    table["sentiment"] = pd.cut(table["score"], [-2, -0.1, 0.1, 2], labels=names).astype(str)
    return table.query("split == 'train'"), table.query("split == 'test'")


SETS = {"MELD's dialogues": meld, "GoEmotions' comments": reddit, "CH-SIMS v2, in Chinese": chinese}


def posts_of(tables, column):
    """A pool to label, and test posts."""
    for table, size in zip(tables, (POOL, SCORED), strict=True):
        table = table.drop_duplicates("text").sample(frac=1, random_state=0)[:size]
        yield LabelledPosts(table["text"], labels=table[column])


def drawn(pool, size, seed):
    return pool.take(np.random.default_rng(seed).permutation(len(pool))[:size])


def accuracy(models, posts):
    return 100 * np.mean([model.evaluate(posts).accuracy for model in models])


def others(data):
    """What no table of English texts has."""
    tweets = pd.read_csv(data / "texts/umsab.csv").query("split == 'val'")
    tweets = tweets.sample(600, random_state=0)
    valid = read_split(read_mvsa_single(data / "MVSA_Single").posts, data / "splits/mvsa-single")[1]
    polar = valid.take([n for n, label in enumerate(valid.labels) if label != "neutral"])
    return {
        "Tweets in other languages": LabelledPosts(tweets["text"], labels=tweets["label"]),
        "MVSA's polar posts, text and picture": polar,
        "Their pictures alone": LabelledPosts(images=polar.images, labels=polar.labels),
    }


def main(data):
    shipped, rows, kept = [load()], [], {}
    for name, read in SETS.items():
        pool, scored = posts_of(read(data), "sentiment")
        for size, draws in ((200, 3), (2000, 1)):
            tables = [drawn(pool, size, seed) for seed in range(draws)]
            ours = [train(own, progress=False) for own in tables]
            anew = [
                train(own, model="cogsent", progress=False) for own in tables if read != chinese
            ]
            figures = (accuracy(own, scored) if own else None for own in (shipped, ours, anew))
            print(row := [name, size, *figures], flush=True)
            rows.append(row)
            kept.setdefault(name, ours[:2])
    kept = {"shipped": shipped} | {f"after {name}": kept[name] for name in [*SETS][:2]}
    rest = [
        [n, *(accuracy(own, posts) for own in kept.values())] for n, posts in others(data).items()
    ]
    headers = ["posts", "labels", "shipped", "plain `train`", "`--model cogsent`"]
    body = f"""\
Accuracy in percent on up to {SCORED:,} test posts, in three sentiments. The rows with 200 labels
are means over three random draws. `--model cogsent` trains a new network, which reads only English.

{tabulate(rows, headers, "github", floatfmt=".1f", missingval="")}

The models below learned from 200 English texts alone, and are scored on validation posts of UMSAB
and MVSA-Single. Each figure is the mean of two draws.

{tabulate(rest, ["posts", *kept], "github", floatfmt=".1f")}"""
    command = "python -m benchmarks.accuracy.own_labels DATA"
    write_result("own_labels", "Your labels on the shipped model", command, body, ["torch"])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(Path(sys.argv[1]))
