"""DS-TAFNet's text branch on CH-SIMS v2, and its visual ablations on acted clips.

python -m benchmarks.accuracy.ds_tafnet text ch-sims-v2-text.csv
python -m benchmarks.accuracy.ds_tafnet visual javanese

The table has the columns split, text and score. The clips are named actor-sentence-emotion.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from cogsent_bench.experiments import CLIPS
from cogsent_bench.splits import PARTS
from cogsent_models import RECIPES, LabelledPosts, measure, train

from benchmarks.shared.record import write_result

BERT = "google-bert/bert-base-chinese"
DEFAULT, PAPER = RECIPES["default"], RECIPES["paper"]


def tuned(epochs, rate):
    schedule = replace(PAPER.schedule, batch_size=16, micro_batch=16, one_cycle=True, clip=1.0)
    return replace(PAPER, schedule=replace(schedule, epochs=epochs, learning_rate=rate))


TEXT_WAYS = {
    "Frozen, the mean token, with the prompt": {"recipe": DEFAULT},
    "Frozen, the mean token, with no prompt": {"recipe": DEFAULT, "settings": {"prompts": {}}},
    "Tuned at 3e-5 for 3 epochs, the prompt's mask": {"recipe": tuned(3, 3e-5)},
    "Tuned at 1.5e-5 for 2 epochs, the prompt's mask": {"recipe": tuned(2, 1.5e-5)},
    "Tuned at 2e-5 for 2 epochs, the mean token, with no prompt": {
        "recipe": tuned(2, 2e-5),
        "settings": {"prompts": {}, "pooling": "mean"},
    },
}
SEEDS = (1, 2, 3)


def text(file):
    table = pd.read_csv(file).query("score != 0")
    table["split"] = table["split"].map(PARTS)
    table["label"] = np.where(table["score"] > 0, "positive", "negative")
    parts = {
        n: LabelledPosts(own["text"], labels=own["label"]) for n, own in table.groupby("split")
    }
    models = {}
    for name, way in TEXT_WAYS.items():
        way = way | {"settings": way.get("settings", {}) | {"branches": ["text"]}}
        models[name] = train(
            parts["train"], parts["valid"], model="ds-tafnet", text_encoder=BERT, **way
        )
    valid = {name: model.config.training.validation.macro_f1 for name, model in models.items()}
    test = models[best := max(valid, key=valid.get)].evaluate(parts["test"])
    lines = "\n".join(f"| {name} | {100 * own:.2f} |" for name, own in valid.items())
    low, high = test.accuracy_interval
    body = f"""\
The official split without its neutral clips, with `{BERT}` in place of MacBERT,
and one seed.

| text encoder | validation macro-F1 |
| --- | --- |
{lines}

Only the best of those was scored on the {test.posts} test clips ({best.lower()}). Its macro-F1 is
**{100 * test.macro_f1:.2f}** (the paper has 80.55), and its accuracy {test.accuracy:.1%}
(95% interval {low:.1%} to {high:.1%}).
"""
    command = "python -m benchmarks.accuracy.ds_tafnet text ch-sims-v2-text.csv"
    write_result(
        "ds_tafnet_text", "DS-TAFNet's text branch", command, body, ["torch", "transformers"]
    )


def visual(folder):
    files = sorted(Path(folder).glob("*.mp4"))
    posts = LabelledPosts(videos=files, labels=[file.name[6:8] for file in files])
    pair = np.array([(int(file.name[:2]) - 1) // 2 for file in files])
    schedule = replace(DEFAULT.schedule, min_steps=90, patience=None)
    recipe = replace(DEFAULT, schedule=schedule, choose_by="accuracy")
    lines = []
    for variant in (own for own in CLIPS.values() if own.settings.get("branches") == ["face"]):
        scores = []
        for seed in SEEDS:
            truth, shares = [], []
            for fold in range(4):
                rest = [n for n in range(len(files)) if pair[n] != fold]
                held = files[rest[-1 - 24 * fold]].name[:2]
                parts = ([n for n in rest if (files[n].name[:2] == held) == v] for v in (0, 1))
                options = {"settings": variant.settings, "recipe": recipe, "seed": seed}
                model = train(*map(posts.take, parts), model="ds-tafnet", progress=False, **options)
                test = posts.take(np.flatnonzero(pair == fold))
                truth += list(test.class_numbers(model.classes))
                shares.append(model.predict(videos=test.videos).filter(regex="^p_"))
            metrics = measure(np.array(truth), np.vstack(shares), model.classes)
            scores.append((100 * metrics.accuracy, 100 * metrics.macro_f1))
        cells = map("{:.1f} ± {:.1f}".format, np.mean(scores, 0), np.std(scores, 0, ddof=1))
        lines.append(f"| {variant.title} | {' | '.join(cells)} |")
        print(lines[-1], flush=True)
    rows = "\n".join(lines)
    body = f"""\
{len(files)} acted clips of 8 actors in 6 emotions, so chance is 16.7. Each of four folds tests two
actors, trains on five and picks its epoch on one. The frames' encoder is EfficientNet-B2 with
frozen ImageNet weights, and the flow is DIS.
Figures are the mean ± the deviation over {len(SEEDS)} seeds.
With so few clips, each also has a sampling error of about 7 points either way. The scaling of the
GRU's input, the way to pick the epoch and training without noise were chosen on these same actors.

| model | accuracy | macro-F1 |
| --- | --- | --- |
{rows}
"""
    command = "python -m benchmarks.accuracy.ds_tafnet visual javanese"
    write_result(
        "ds_tafnet_visual", "DS-TAFNet's visual ablations", command, body, ["torch", "timm"]
    )


if __name__ == "__main__":
    {"text": text, "visual": visual}[sys.argv[1]](sys.argv[2])
