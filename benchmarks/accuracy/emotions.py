"""The shipped emotion model on texts, faces and clips, and the time that its reasoning takes.

python -m benchmarks.accuracy.emotions DATA PLAIN [--model FOLDER] [--valid]

DATA and PLAIN are those of packages/cogsent-models/training. With --valid it reads only validation
data, and writes no page.
"""

import sys
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
import torch
from affect_cues import text_cues
from cogsent_models import load, measure
from sklearn.metrics import f1_score

from benchmarks.shared.record import write_result

sys.path.insert(0, str(Path(__file__).parents[2] / "packages/cogsent-models/training"))
import corpora
import expressions
import feelings
from feelings import EMOTIONS

THRESHOLDS = np.arange(0.05, 0.8, 0.05)


def labels_of(table):
    """A row for each text, with True for each of its emotions."""
    hot = pd.get_dummies(table["label"]).reindex(columns=EMOTIONS, fill_value=False)
    return hot.groupby(table["text"].to_numpy(), sort=False).any()


def comments(model, data, part):
    """As for the cue, each emotion's threshold is chosen on the dev split."""
    table = feelings.comments(data)
    parts = [table[table["part"] == own] for own in ("valid", part)]
    truths = [
        pd.get_dummies(own["label"])[EMOTIONS].groupby([own["id"], own["text"]]).any()
        for own in parts
    ]
    texts, lines = [own.index.get_level_values("text").tolist() for own in truths], []
    results = [model.predict(own) for own in texts]
    ours = [own.filter(regex="^p_") for own in results]
    cues = [text_cues(own, groups=["aff"])[[f"aff_{n}" for n in EMOTIONS]] for own in texts]
    for name, pair in (("`emotions`", ours), ("The `aff` cue", cues)):
        dev, shares = (own.fillna(0).to_numpy() for own in pair)
        tried = [f1_score(truths[0], dev > own, average=None) for own in THRESHOLDS]
        each = f1_score(truths[1], shares > THRESHOLDS[np.argmax(tried, 0)], average=None)
        single = truths[1].sum(axis=1).to_numpy() == 1
        alone = measure(truths[1].to_numpy().argmax(1)[single], shares[single], EMOTIONS)
        cells = [*each, each.mean(), alone.accuracy, alone.macro_f1, alone.calibration_error]
        lines.append(f"| {name} | " + " | ".join(f"{own:.3f}" for own in cells) + " |")
    return "\n".join(lines), texts[1], results[1]


def row(name, results, truth):
    """`truth` has True for each emotion that a post may have."""
    right = [
        truth[p].iloc[n] if p in EMOTIONS else False
        for n, p in enumerate(results["prediction"].fillna(""))
    ]
    neutral, proved = (results["prediction"] == "neutral").mean(), results["proof"].notna().mean()
    return f"| {name} | {len(right):,} | {np.mean(right):.0%} | {neutral:.0%} | {proved:.0%} |"


def others(model, data, plain, part):
    def hot(labels):
        return pd.get_dummies(labels).reindex(columns=EMOTIONS, fill_value=False)

    foreign = feelings.brighter(data, ["eng", *feelings.LANGUAGES]).query("part == @part")
    for language, own in foreign.groupby("source"):
        truth = labels_of(own)[:500]
        yield row(f"BRIGHTER, {language}", model.predict(list(truth.index)), truth)
    asked = corpora.to_companies(data).query("part == @part")
    own = corpora.written("opinions", "everyday").query("part == @part and label == 'neutral'")
    for name, texts, allowed in (
        (
            "Complaints, as any negative emotion",
            asked.query("label == 'negative'"),
            [*feelings.STRENGTHS][:4],
        ),
        ("Our plain statements and questions, as neutral", own, ["neutral"]),
    ):
        truth = pd.DataFrame({name: name in allowed for name in EMOTIONS}, texts.index)
        yield row(name, model.predict(texts["text"]), truth)
    faces = expressions.faces(data).query("part == @part")
    yield row("FER-2013's faces", model.predict(images=faces["image"]), hot(faces["label"]))
    clips = expressions.clips(data, plain).query("part == @part and source != 'rooms'")
    for source, own in clips.groupby("source"):
        name = f"Clips of unseen actors, {source}"
        yield row(name, model.predict(videos=own["video"]), hot(own["label"]))


@torch.no_grad()
def reasoning(source, texts):
    """The milliseconds a post that the whole head takes, from a cold start, and the proofs."""
    model = load(source)
    posts = list(model.read({"text": texts}))
    batches = [
        model.network.scale(model.batch(posts[n : n + 32])) for n in range(0, len(posts), 32)
    ]
    began = time.perf_counter()
    found = [own for batch in batches for own in model.network.head.reasons(batch) if own]
    return 1000 * (time.perf_counter() - began) / len(posts), [own.proof for own in found]


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("plain", type=Path)
@click.option("--model", "source", default="emotions")
@click.option("--valid", is_flag=True)
def main(data, plain, source, valid):
    model, part = load(source), "valid" if valid else "test"
    table, texts, results = comments(model, data, part)
    rows = "\n".join(others(model, data, plain, part))
    (many, proofs), (few, _) = reasoning(source, texts), reasoning(source, texts[:100])
    supported = [own for own in proofs if own.supports]
    learned = np.mean([any(step.source == "learned" for step in own.steps) for own in supported])
    named = ", ".join(
        f"{n} {own:.0%}" for n, own in results["emotion"].value_counts(normalize=True)[:10].items()
    )
    body = f"""\
## GoEmotions

The Ekman grouping's {len(texts):,} test comments. A comment may have several emotions, so
each F1 uses a threshold that was chosen on the dev split. The last three columns are for the
likeliest class, on the comments that have one emotion.

| | {" | ".join(EMOTIONS)} | macro-F1 | accuracy | its macro-F1 | calibration error |
| --- |{" --- |" * 11}
{table}

The commonest values of `emotion` there are {named}.

## Proofs

On those comments, the proof supports the predicted class for {len(supported) / len(proofs):.1%}.
Of those proofs, {learned:.0%} use a learned rule. Without the solver's answer, the class's
probability moves by {100 * np.mean([abs(own.effect) for own in proofs]):.1f} points on average.

The head, the solver and the proof together take {many:.2f} ms a post from a cold start, and
{few:.2f} ms over the first 100 posts.

## Other posts

An answer is right if it is one of a post's strongest emotions. BRIGHTER's rows have the first 500
test texts of each language, whose training texts the model learned from. Its English texts are
stories, in which annotators also took pain for fear. Our own sentences are model-labelled.

| posts | count | right | called neutral | with a proof |
| --- | --- | --- | --- | --- |
{rows}
"""
    if valid:
        click.echo(body)
    else:
        command = "python -m benchmarks.accuracy.emotions DATA PLAIN"
        write_result("emotions", "The shipped emotion model", command, body, ["torch", "clingo"])


if __name__ == "__main__":
    main()
