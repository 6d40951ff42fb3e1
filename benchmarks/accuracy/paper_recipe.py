"""Show that the paper's recipe learns, with its real encoders, on a sample that a CPU can bear.

python -m benchmarks.accuracy.paper_recipe MVSA_Single PUBLISHED_SPLIT
"""

import sys
from dataclasses import replace

import numpy as np
from cogsent_bench import read_mvsa_single, read_split
from cogsent_models import RECIPES, train
from tabulate import tabulate

from benchmarks.shared.record import write_result

POSTS, EPOCHS, BATCH = 480, 4, 8


def main(data, split_folder):
    split = read_split(read_mvsa_single(data).posts, split_folder)
    random = np.random.default_rng(0)
    learned = split.train.take(random.permutation(len(split.train))[:POSTS])
    valid = split.valid.take(random.permutation(len(split.valid))[:100])
    others = split.valid.take([n for n, r in enumerate(split.valid.rows) if r not in valid.rows])
    paper = RECIPES["paper"]
    recipe = replace(paper, schedule=replace(paper.schedule, epochs=EPOCHS, batch_size=BATCH))
    model = train(learned, valid, recipe=recipe)
    rows = []
    for name, posts in (("Trained on", learned), ("Unseen", others)):
        own = model.evaluate(posts)
        rows.append([name, own.posts, own.majority_accuracy, own.accuracy, own.weighted_f1])
    headers = ["posts", "count", "majority class", "accuracy", "weighted F1"]
    body = f"""RoBERTa-base and ViT-B/16, fully tuned on {POSTS} posts for {EPOCHS} epochs in
batches of {BATCH}. All else is as in the recipe. The unseen posts
are validation posts that did not pick the epoch. The full recipe has **not been run**.

{tabulate(rows, headers, "github", floatfmt=".1%")}"""
    command = "python -m benchmarks.accuracy.paper_recipe MVSA_Single PUBLISHED_SPLIT"
    write_result("paper_recipe", "The paper's recipe on a sample", command, body, ["torch"])


if __name__ == "__main__":
    main(*sys.argv[1:])
