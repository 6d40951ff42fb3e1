"""What merging or dropping the picture encoder's patches costs in accuracy. A GPU helps."""

from functools import partial

import click
import numpy as np
import torch
from cogsent_bench import read_mvsa_single, read_split
from cogsent_models import load
from cogsent_models.arrays import chunks
from joblib import Parallel, delayed
from scipy.stats import sem
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.preprocessing import scale
from tabulate import tabulate
from torch.nn import functional as F

from benchmarks.shared.record import write_result

PATCHES, LAYERS, REPEATS = 196, 12, 6
PLANS = {
    "Merged a little": {3: 160, 6: 128, 9: 96},
    "Merged to half the work": {2: 128, 4: 96, 6: 64},
    "Dropped": {3: 160, 6: 128, 9: 96},
}
"""How many tokens go into a layer and those after it."""


def merging(tokens, count):
    """(B, count, N) marks. Of every second token, those most like one of the rest join it."""
    unit, eye = F.normalize(tokens.float(), dim=2), torch.eye(tokens.shape[1], device=tokens.device)
    likeness, partner = (unit[:, ::2] @ unit[:, 1::2].mT).max(2)
    order = likeness.argsort(1, descending=True)
    gone, kept = order.tensor_split([tokens.shape[1] - count], 1)
    joined = F.one_hot(partner.gather(1, gone), tokens.shape[1] // 2).float().mT @ eye[::2][gone]
    own = torch.cat([eye[::2][kept], eye[1::2].expand(len(tokens), -1, -1)], 1)
    return own, own + F.pad(joined, (0, 0, kept.shape[1], 0))


def with_plan(model, plan, dropping):
    """Hooks for SigLIP. In the end each patch takes the token that stands for it."""
    state = {}

    def shrink(count, _, arguments):
        with torch.autocast(arguments[0].device.type, enabled=False):
            tokens = arguments[0].float()
            owners = state.get("owners", torch.eye(PATCHES).to(tokens).expand(len(tokens), -1, -1))
            own, marks = merging(tokens, count)
            weights = (own if dropping else marks) * owners.sum(2)[:, None]
            state["owners"] = marks @ owners
            return weights / weights.sum(2, keepdim=True) @ tokens, *arguments[1:]

    layers = model.encoder.layers
    hooks = [layers[n].register_forward_pre_hook(partial(shrink, own)) for n, own in plan.items()]
    spread = layers[-1].register_forward_hook(lambda *own: state.pop("owners").mT @ own[2])
    return [*hooks, spread]


def correct(features, labels, learned, held):
    model = LogisticRegression(C=0.002, max_iter=300).fit(features[learned], labels[learned])
    right = np.zeros(len(labels))
    right[held] = model.predict(features[held]) == labels[held]
    return right


def cross_validated(features, labels):
    """For each post, the percentage of the repeats in which it got its class."""
    folds = RepeatedStratifiedKFold(n_repeats=REPEATS, random_state=0).split(labels, labels)
    scaled = scale(features.astype(float))
    scores = Parallel(-1)(delayed(correct)(scaled, labels, *own) for own in folds)
    return 100 * np.sum(scores, 0) / REPEATS


@click.command(help=__doc__)
@click.argument("data")
@click.argument("split_folder")
@click.option("--posts", "count", default=4061, show_default=True)
def main(data, split_folder, count):
    split = read_split(read_mvsa_single(data).posts, split_folder)
    posts = split.train + split.valid
    posts = posts.take(np.random.default_rng(0).permutation(len(posts))[:count])
    featurizer = load("mvsa-single").featurizer
    stream, encoder = featurizer.streams["image"], featurizer.encoders["image"]
    pixels = [own.tokens for own in stream.prepared(posts.images)]
    texts = [
        own.tokens.mean(0, dtype="f4") if own.present else np.zeros(768)
        for own in featurizer.read("text", posts.texts)
    ]
    classes = sorted({*posts.labels})
    labels = [np.array(posts.class_numbers(classes, name)) for name in ("post", "image")]
    rows, whole = [], None
    for name, plan in {"All patches": {}, **PLANS}.items():
        hooks = with_plan(encoder.model, plan, name == "Dropped") if plan else []
        with torch.inference_mode():
            batches = (torch.tensor(np.stack(own)).to(encoder.device) for own in chunks(pixels, 8))
            tokens = torch.cat([encoder(own, None) for own in batches]).float().cpu().numpy()
        for hook in hooks:
            hook.remove()
        pictures = np.hstack([tokens[:, 0], tokens[:, 1:].mean(1)])
        inputs = np.hstack([texts, pictures]), pictures
        scores = np.array([cross_validated(*own) for own in zip(inputs, labels, strict=True)])
        whole = scores if whole is None else whole
        counts = np.minimum.accumulate([plan.get(n, PATCHES) for n in range(LAYERS)])
        row = [name, ", ".join(f"{own} from layer {n + 1}" for n, own in plan.items())]
        changes = [f"{own.mean():+.1f} ± {1.96 * sem(own):.1f}" for own in scores - whole]
        figures = changes if plan else [f"{own:.1f}" for own in scores.mean(1)]
        rows.append([*row, f"{counts.mean() / PATCHES:.0%}", *figures])
        print(rows[-1], flush=True)
    headers = ["", "tokens", "work left", "accuracy on posts", "accuracy on pictures alone"]
    body = f"""\
A logistic regression on the encoders' pooled features is cross-validated {REPEATS} times in
five folds, on {len(posts):,} of MVSA-Single's training and validation posts. Pictures alone are
scored against their own labels. The rows below the first give the change in points, with its 95%
interval over the posts. Merging follows Bolya et al. (2023), and dropping leaves out the same
tokens in place of averaging them in.

{tabulate(rows, headers, "github", disable_numparse=True)}"""
    command = (
        f"python -m benchmarks.speed.fewer_patches MVSA_Single PUBLISHED_SPLIT --posts {count}"
    )
    write_result("fewer_patches", "Fewer patches", command, body, ["torch", "transformers"])


if __name__ == "__main__":
    main()
