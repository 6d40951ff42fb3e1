"""CEREBRAL beside a regression and its own ablations, on four data sets.

python -m benchmarks.accuracy.cerebral CLIPS [ravdess] [meld] [mosi] [mosi_words] [acted]

CLIPS has ravdess/, ravdess-action-units.csv, meld-text.tar.xz, mosi-features.tar.xz and javanese/.
Each data set has its own page. Each takes up to 20 minutes of one core.
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from affect_cues import Sources
from cogsent_bench.experiments import EMOTIONS, Variant
from cogsent_models import Model
from cogsent_models.model import folder
from cogsent_models.streams.text import TextStream
from cogsent_models.training.start import fresh_start
from cogsent_models.training.tables import Tables
from cogsent_models.training.train import train_from
from sklearn import metrics

from benchmarks.accuracy import emotion_sets
from benchmarks.shared.record import write_result

sys.path.insert(0, str(Path(__file__).parents[2] / "packages/cogsent-models/training"))

SEEDS, RESAMPLES = (1, 2, 3), 1000
WHOLE, NETWORK = EMOTIONS["cerebral"].title, EMOTIONS["cerebral-network"].title
FIGURES = {
    "accuracy (WAR)": metrics.accuracy_score,
    "UAR": metrics.balanced_accuracy_score,
    "weighted F1": lambda truth, said: metrics.f1_score(truth, said, average="weighted"),
    "MCC": metrics.matthews_corrcoef,
    "κ": metrics.cohen_kappa_score,
}
SETS = {
    "ravdess": (
        "RAVDESS",
        ["voice", "units"],
        "accuracy (WAR)",
        "The voice and 35 facial action units of 1,440 recordings in 8 classes. Each of five folds "
        "tests four or five actors, and picks its epoch on two others.",
    ),
    "meld": (
        "MELD",
        ["text", "turns"],
        "weighted F1",
        "The texts of the official split in 7 classes, each with up to eight earlier turns. The "
        "text encoder has the emotion model's low-rank updates, tuned for one more epoch on MELD's "
        "training texts, and is then frozen for every row.",
    ),
    "mosi": (
        "CMU-MOSI",
        [*emotion_sets.MOSI, "turns"],
        "accuracy (WAR)",
        "Ready-made features of the words, the sound and the picture, in 2 classes, with a video's "
        "earlier utterances as turns. The features seem to have been fitted on the training "
        "labels: every model gets 99% on held-out training videos, so validation cannot guide any "
        "choice. The test split has 752 utterances.",
    ),
    "mosi_words": (
        "CMU-MOSI's transcripts",
        ["text", "turns"],
        "accuracy (WAR)",
        "The same split, with the transcripts read by our frozen text encoder in place of the "
        "ready-made features.",
    ),
    "acted": (
        "The acted clips",
        ["face", "voice"],
        "accuracy (WAR)",
        "The face and the voice in 192 Javanese clips of 6 classes. Each of eight folds tests one "
        "actor, and picks its epoch on another.",
    ),
}


def tuned_on(posts):
    """The weights of a text encoder that has learned from these posts."""
    from train_text_adapter import learn, with_updates

    shipped = folder.read("emotions")
    torch.manual_seed(0)
    encoder = with_updates(shipped.config.encoders["text"])
    encoder.model.load_state_dict(shipped.weights["text"], strict=False)
    targets = pd.get_dummies(pd.Series(posts.labels)).to_numpy("float32")
    table = pd.DataFrame({"text": posts.texts, "target": list(targets)})
    learn(encoder, table, 5e-4, [targets.shape[1]])
    return encoder.trained_weights()


def tested(split, variant, streams, seed, text_weights):
    """A row for each test post, with its label, its probabilities and what its proof did."""
    start = fresh_start(
        variant.model, {"streams": streams} | variant.settings, "default", Sources()
    )
    if text_weights:
        text = TextStream.configure(None, start.recipe, published=False)
        start = replace(start, streams={"text": text}, weights={"text": text_weights})
    model = Model(*train_from(start, {}, Tables(split.train, split.valid), seed, progress=False))
    rows = model.score(split.test.cells).filter(regex="^p_").fillna(1 / len(model.classes))
    rows["label"] = split.test.class_numbers(model.classes)
    return rows.join(proofs(model, split.test.cells)) if variant.title == WHOLE else rows


@torch.no_grad()
def proofs(model, cells):
    batches = (model.network.scale(model.batch([post])) for post in model.read(cells))
    found = (own and own.proof for batch in batches for own in model.network.head.reasons(batch))
    rows = [(own.supports, abs(own.effect)) if own else (False, 0) for own in found]
    return pd.DataFrame(rows, columns=["supports", "effect"])


def resampled(figure, runs):
    """The figure's mean over the runs, for each of the same draws of the test posts."""
    size = len(runs[0])
    counts = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    options = {"average": "weighted"} if figure == "weighted F1" else {}
    score = metrics.f1_score if options else FIGURES[figure]
    pairs = [(own["label"].to_numpy(), said(own)) for own in runs]
    return np.array(
        [np.mean([score(*own, sample_weight=n, **options) for own in pairs]) for n in counts]
    )


def said(run):
    return run.filter(regex="^p_").to_numpy().argmax(1)


def area(run):
    shares = run.filter(regex="^p_").to_numpy()
    return metrics.roc_auc_score(np.eye(shares.shape[1])[run["label"]], shares)


def interval(values, sign=""):
    return "{:{sign}.1f} to {:{sign}.1f}".format(
        *100 * np.percentile(values, [2.5, 97.5]), sign=sign
    )


def measure(name, clips):
    title, streams, main, about = SETS[name]
    splits, variants = (
        getattr(emotion_sets, name.removesuffix("_words"))(clips),
        list(EMOTIONS.values()),
    )
    if name == "acted":
        variants += [
            Variant(f"CEREBRAL, the {n} alone", "cerebral", {"streams": [n]}) for n in streams
        ]
    weights = tuned_on(splits[0].train) if name == "meld" else None
    seeds = SEEDS[: 1 if name == "meld" else None]
    lines, draws, everything = [], {}, {}
    for variant in variants:
        runs = [
            pd.concat([tested(own, variant, streams, seed, weights) for own in splits])
            for seed in seeds[: None if variant.model == "cerebral" else 1]
        ]
        own_draws = draws[variant.title] = resampled(main, runs)
        everything[variant.title] = pd.concat(runs)
        cells = [np.mean([f(own["label"], said(own)) for own in runs]) for f in FIGURES.values()]
        cells = [f"{100 * own:.1f}" for own in (*cells, np.mean(list(map(area, runs))))]
        base = draws[NETWORK if variant.title.startswith("The network") else WHOLE]
        gap = "" if own_draws is base else interval(own_draws - base, "+")
        lines.append(f"| {variant.title} | {' | '.join(cells)} | {interval(own_draws)} | {gap} |")
        print(lines[-1], flush=True)
    runs_of = f"means over {len(seeds)} seeds" if len(seeds) > 1 else "of one seed"
    rows, proved = "\n".join(lines), everything[WHOLE]
    body = f"""\
{about}

| model | {" | ".join(FIGURES)} | AUC | 95% interval of {main} | of its gap |
| --- |{" --- |" * (len(FIGURES) + 3)}
{rows}

Figures are in percent, and a network's are {runs_of}. The intervals come from
{RESAMPLES:,} paired resamples of the test posts. All rows use the default recipe, and the
regression's penalty is chosen on the validation posts. The gap of a network without a part is to
the network alone, and any other is to CEREBRAL.

The proof supports the predicted class for {proved["supports"].mean():.1%} of the test posts.
Without the solver's answer, that class's probability moves by {100 * proved["effect"].mean():.1f}
points on average.
"""
    command = f"python -m benchmarks.accuracy.cerebral CLIPS {name}"
    write_result(f"cerebral_{name}", f"CEREBRAL: {title}", command, body, ["torch", "clingo"])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name in sys.argv[2:] or SETS:
        measure(name, Path(sys.argv[1]))
