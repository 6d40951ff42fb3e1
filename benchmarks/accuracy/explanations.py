"""Whether explanations are faithful, and what they cost.

python -m benchmarks.accuracy.explanations MVSA_Single PUBLISHED_SPLIT
"""

import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from affect_cues import clean_text, read_picture
from cogsent_bench import read_mvsa_single, read_split
from cogsent_models import load
from cogsent_models.app.views.wording import LEAST_EFFECT, Wording
from tabulate import tabulate

from benchmarks.shared.processes import timed, with_converted_encoders
from benchmarks.shared.record import write_result

TUNED_ON, POSTS, LONG_TEXTS, TIMED, DRAWS = 60, 64, 16, 7, 2
"""The methods were chosen on the first `TUNED_ON` of the shuffled validation posts."""


def without_words(explanation, words):
    text = explanation.text
    for word in sorted(words, key=lambda word: -word.start):
        text = f"{text[: word.start]} {text[word.end :]}"
    return text


def word_variants(explanation, count, random):
    """The text without its first-ranked words, and then without as many at random."""
    words = [word for word in explanation.words if clean_text(word.text)]
    if len(words) <= count:
        return []
    ranked = sorted(words, key=lambda word: -word.weight)[:count]
    drawn = [random.choice(words, count, replace=False) for _ in range(DRAWS)]
    return [without_words(explanation, chosen) for chosen in (ranked, *drawn)]


def greyed(pixels, cells):
    """Mid grey, which is not the fill that explanations use."""
    rows, columns = (np.arange(size) * len(cells) // size for size in pixels.shape[:2])
    return np.where(cells[np.ix_(rows, columns)][..., None], np.uint8(128), pixels)


def region_masks(explanation, random):
    """The chosen cells, as many at random, and the chosen shape at random places."""
    side = round(len(explanation.regions) ** 0.5)
    chosen = np.reshape([region.chosen for region in explanation.regions], (side, side))
    scattered = [random.permuted(chosen) for _ in range(DRAWS)]
    shifts = random.integers(1, side * side, DRAWS)
    return [chosen, *scattered, *(np.roll(chosen, divmod(n, side), (0, 1)) for n in shifts)]


def falls(model, explanation, texts, images):
    left = model.predict(texts, images)[f"p_{explanation.prediction}"].to_numpy()
    return explanation.confidence - left


def faithfulness(model, posts, long_texts):
    """For each removal, a row per post: the fall of the first-ranked, and those at random."""
    found, random = defaultdict(list), np.random.default_rng(1)

    def delete(name, explanation, count, image):
        if texts := word_variants(explanation, count, random):
            found[name].append(falls(model, explanation, texts, [image] * len(texts)))

    for text, image in posts:
        explanation = model.explain(text, image)
        delete("1 word", explanation, 1, image)
        delete("3 words", explanation, 3, image)
        if clean_text(text):
            delete("1 word, of the text alone", model.explain(text), 1, None)
        if explanation.extras.get("image_text"):
            continue
        pixels = read_picture(image).pixels
        pictures = [greyed(pixels, mask) for mask in region_masks(explanation, random)]
        own = falls(model, explanation, [text] * len(pictures), pictures)
        found["7 of 49 regions"].append(own[: 1 + DRAWS])
        if explanation.regions_effect >= LEAST_EFFECT:
            found["7 of 49 regions, where they are outlined"].append(own[: 1 + DRAWS])
        found["7 regions, against that shape elsewhere"].append(own[[0, *range(-DRAWS, 0)]])
    for text in long_texts:
        delete("1 word, of a long text alone", model.explain(text), 1, None)
    return {name: 100 * np.array(rows) for name, rows in sorted(found.items())}


def faithfulness_row(name, rows):
    first, drawn = np.abs(rows[:, 0]), np.abs(rows[:, 1:]).mean(1)
    samples = np.random.default_rng(0).integers(len(rows), size=(2000, len(rows)))
    low, high = np.quantile(first[samples].sum(1) / drawn[samples].sum(1), [0.025, 0.975])
    ratio = f"**{first.sum() / drawn.sum():.1f}** ({low:.1f} to {high:.1f})"
    return name, len(rows), first.mean(), drawn.mean(), ratio, rows[:, 0].mean(), rows[:, 1:].mean()


def cost_row(model, name, posts):
    def milliseconds(function, *arguments):
        model.featurizer.cache.clear()
        return 1000 * timed(function, *arguments)[1]

    predicting, explaining = np.transpose(
        [
            (milliseconds(model.predict, [text], [image]), milliseconds(model.explain, text, image))
            for text, image in posts
        ]
    )
    ratios = explaining / predicting
    return name, np.median(predicting), np.median(explaining), np.median(ratios), ratios.max()


def obvious_first(model):
    """How many of the plain cases have a marked word first, as one that speaks for the answer."""
    lines = Path(__file__).with_name("plain_cases.txt").read_text("utf-8").splitlines()
    missed = []
    for line in lines:
        shown = Wording(model.explain(line.replace("*", ""))).words
        first = shown[0].text if shown and shown[0].weight > 0 else ""
        if not any(own in first for own in line.split("*")[1::2]):
            missed.append(f"“{line}” ({first or 'none'})")
    return len(lines), missed


def main(data, split):
    valid, model = read_split(read_mvsa_single(data).posts, split).valid, load()
    listed = sorted(range(len(valid)), key=lambda n: (valid.labels[n], -valid.rows[n]))[::-1]
    unseen = valid.take(np.random.default_rng(0).permutation(listed)[TUNED_ON:])
    posts = list(zip(unseen.texts, unseen.images, strict=True))
    long_texts = [" ".join(unseen.texts[8 * n : 8 * n + 8]) for n in range(LONG_TEXTS)]

    removals = faithfulness(model, posts[:POSTS], long_texts)
    moved = [faithfulness_row(name, rows) for name, rows in removals.items()]
    timed = posts[POSTS : POSTS + TIMED]
    costs = [
        cost_row(model, "Text and picture", timed),
        cost_row(model, "Text alone", [(text, None) for text, _ in timed]),
        cost_row(model, "Picture alone", [(None, image) for _, image in timed]),
        cost_row(
            model, "Long text and picture", zip(long_texts, unseen.images[:TIMED], strict=False)
        ),
        cost_row(model, "Long text alone", [(text, None) for text in long_texts[:TIMED]]),
        cost_row(
            model, "50,000 characters", [((text * 100)[:50_000], None) for text in long_texts[:2]]
        ),
    ]
    cases, missed = obvious_first(model)
    movement = ["removed", "posts", "moves, first", "moves, random", "ratio (95% interval)"]
    movement += ["falls, first", "falls, random"]
    times = ["post", "predict, ms", "explain, ms", "ratio, median", "ratio, highest"]
    body = f"""The shipped model, on validation posts of MVSA-Single other than the {TUNED_ON} on
which the methods were chosen. The pictures are a copy reduced to at most 448 pixels. A long text is
eight posts' texts joined.

## Faithfulness

What the explanation ranks first is removed from the real post, which is then predicted again. Words
are deleted, and regions are filled with grey. The random side is the mean of {DRAWS} draws, and
never takes a link or a mention. Regions are not tried in pictures with words, which grey would
cover. "Moves" is the mean change in the predicted class's probability, whichever its direction, in
points. "Falls" counts a rise as negative.

{tabulate(moved, movement, "github", floatfmt=".1f")}

## The obvious word

`plain_cases.txt` has {cases} short posts, in which a language model marked the obvious word.
It is shown first in {1 - len(missed) / cases:.0%} of them. The others, with what came first, are
{"; ".join(missed) or "none"}.

## Cost

One post a call, with the models loaded and the cache empty. Drawing the result is not included.

{tabulate(costs, times, "github", floatfmt=".1f")}"""
    command = "python -m benchmarks.accuracy.explanations MVSA_Single PUBLISHED_SPLIT"
    write_result("explanations", "Explanations", command, body, ["torch", "transformers"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ["COGSENT_CACHE"] = with_converted_encoders(cache)
        main(*sys.argv[1:])
