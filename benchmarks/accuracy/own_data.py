"""Train with no tuning on tables like users' own, beside a tuned logistic regression.

    python -m benchmarks.accuracy.own_data MVSA_Single PUBLISHED_SPLIT GOEMOTIONS

No table has labels for its texts or pictures alone. MVSA-Single's test posts are not used.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from affect_cues import clean_text
from cogsent_bench import read_mvsa_single, read_split
from cogsent_models import LabelledPosts, train
from cogsent_models.arrays import chunks
from cogsent_models.networks.probes import pooled
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from tabulate import tabulate

from benchmarks.shared.record import write_result


def features(model, posts):
    batches = map(model.batch, chunks(model.read(posts.cells), 64))
    pools = (pooled(model.network.scale(batch)).values() for batch in batches)
    return torch.cat([torch.cat([*own], 1) for own in pools]).cpu().numpy()


def compare(name, posts, size):
    """Train on `size` of the posts, and score 1,000 others."""
    order = np.random.default_rng(size).permutation(len(posts))
    learned, scored = posts.take(order[:size]), posts.take(order[-1000:])
    model = train(learned, task="classes", model="cogsent", progress=False)
    ours = model.predict(scored.texts, scored.images)["prediction"].fillna("") == scored.labels
    strengths = {"C": [1e-4, 3e-4, 1e-3, 3e-3, 1e-2]}
    search = GridSearchCV(LogisticRegression(max_iter=300), strengths, cv=KFold(3))
    search.fit(features(model, learned), learned.labels)
    theirs = search.predict(features(model, scored)) == scored.labels
    gain = 100 * (ours.to_numpy(float) - theirs)
    difference = f"{gain.mean():+.1f} ± {1.96 * gain.std() / len(gain) ** 0.5:.1f}"
    majority = pd.Series(scored.labels).value_counts(normalize=True).max()
    shares = (100 * share for share in (majority, theirs.mean(), ours.mean()))
    return [name, size, len(model.classes), *shares, difference]


def main(data, split_folder, goemotions):
    split = read_split(read_mvsa_single(data).posts, split_folder)
    mvsa = split.train + split.valid
    mvsa = mvsa.take([n for n, text in enumerate(mvsa.texts) if clean_text(text)])
    plain = LabelledPosts(mvsa.texts, mvsa.images, labels=mvsa.labels)
    some = [image if number % 2 else None for number, image in enumerate(mvsa.images)]
    gaps = LabelledPosts(mvsa.texts, some, labels=[label == "negative" for label in mvsa.labels])
    # The dev and test splits, since the text adapter and the aff cues learned the training one.
    files = [Path(goemotions, f"{name}.tsv") for name in ("dev", "test")]
    comments = pd.concat(pd.read_table(f, names=["text", "label", "id"], quoting=3) for f in files)
    comments = comments[~comments["label"].str.contains(",")]
    emotions = LabelledPosts(comments["text"], labels=comments["label"])
    rows = [
        *(compare("MVSA-Single", plain, size) for size in (100, 300, 1000, 3000)),
        compare("The same, negative or not, half without a picture", gaps, 1000),
        compare("GoEmotions, texts alone, with rare classes", emotions, 2000),
    ]
    headers = ["table", "posts", "classes", "majority", "regression", "ours", "gain"]
    body = f"""Accuracy in percent on 1,000 other posts, with the 95% interval of the paired gain. \
The regression reads the same features, and its penalty is chosen by cross-validation. It learns \
from all the posts, where ours holds some out. Ours gives no answer for a post that has only a \
text in another language, which counts as wrong, while the regression guesses.

{tabulate(rows, headers, "github", floatfmt=".1f")}"""
    command = "python -m benchmarks.accuracy.own_data MVSA_Single PUBLISHED_SPLIT GOEMOTIONS"
    write_result("own_data", "Training on other tables", command, body, ["torch", "scikit-learn"])


if __name__ == "__main__":
    main(*sys.argv[1:])
