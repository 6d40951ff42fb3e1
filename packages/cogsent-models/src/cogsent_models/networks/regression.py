"""Fit the probes, each with the penalty that suits the validation posts best."""

import warnings
from collections.abc import Callable

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.head import Labelled, binary_entropy, first_posts
from cogsent_models.networks.optimum import minimise
from cogsent_models.networks.probes import KernelProbe, Probes
from cogsent_models.streams.stream import POST

MOST_POSTS = 40_000
"""A regression holds its posts' features in memory, so it learns from at most this many."""
MOST_CLUSTERED, FEWEST_AVERAGED = 20_000, 5
STRENGTHS = 2.0 ** np.arange(-1, 14)
"""scikit-learn's C, for features whose rows have a mean squared length of 1."""


@torch.no_grad()
def fit_probes(
    probes: Probes, features: Scores, targets: Scores, held: Tensor, mean: Tensor | None
) -> None:
    """Fit on each stream's pooled `features`, choosing by the posts that `held` marks.

    Independent outputs have a `mean`, the logits that the probes add to.
    """

    def fit(layer: nn.Linear, rows: Tensor, own: Tensor, held: Tensor) -> None:
        if mean is None:
            regress(layer, rows, own.argmax(1), held)
        else:
            regress_independent(layer, rows, own, held, mean)

    fit(probes.post, torch.cat([*features.values()], dim=1), targets[POST], held)
    for name, probe in probes.streams.items():
        own, present = features[name], targets[name].any(1)
        if targets[name][present & ~held].diff(dim=0).any():
            whitening = _place_centres(probe, own[present & ~held])
            whitened = probe.nearness(own[present]) @ whitening
            fit(probe.linear, whitened, targets[name][present], held[present])
            probe.linear.weight.copy_(probe.linear.weight @ whitening)


def rows_of(
    features: Callable[[Batch], Tensor], train: Labelled, valid: Labelled
) -> tuple[Tensor, ...]:
    """What `regress` takes, for the first posts of each part."""
    rows = [
        (features(batch).cpu(), labels, torch.full(labels.shape, held))
        for held, part in ((False, train), (True, valid))
        for batch, labels in first_posts(iter(part), MOST_POSTS)
    ]
    return tuple(torch.cat(column) for column in zip(*rows, strict=True))


def regress(layer: nn.Linear, features: Tensor, labels: Tensor, held: Tensor) -> None:
    """Weaken the penalty until the held posts' log-loss rises, and write the best into `layer`."""
    train, valid = features[~held].numpy(), features[held]
    spread = max(train.var(0).sum(), 1e-6)
    regression = LogisticRegression(max_iter=300, warm_start=True)
    best = np.inf
    for strength in STRENGTHS:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            regression.set_params(C=strength / spread).fit(train, labels[~held].numpy())
        # scikit-learn has no row for a class that it did not see, nor for the first of two.
        weight, bias = torch.zeros(layer.weight.shape), torch.full(layer.bias.shape, -10.0)
        bias[regression.classes_] = 0
        rows = regression.classes_[-len(regression.coef_) :]
        weight[rows] = torch.from_numpy(regression.coef_).float()
        bias[rows] = torch.from_numpy(regression.intercept_).float()
        loss = F.cross_entropy(valid @ weight.T + bias, labels[held], reduction="sum").item()
        if loss >= best:
            break
        best = loss
        layer.load_state_dict({"weight": weight, "bias": bias})


def regress_independent(
    layer: nn.Linear, features: Tensor, targets: Tensor, held: Tensor, mean: Tensor
) -> None:
    """The same for all tags at once, or for a score, which scikit-learn's regression cannot fit.

    Common tags rule the log-loss, so the penalty also weakens while the tags' mean precision rises.
    """
    centre = features[~held].mean(0)
    train, valid = features[~held] - centre, features[held] - centre
    spread, learned = train.var(0).sum().clamp(min=1e-6), {POST: targets[~held]}
    weight, bias = torch.zeros(layer.weight.shape), torch.zeros(layer.bias.shape)
    best = np.full(2, -np.inf)
    for strength in STRENGTHS:

        def penalised(penalty: Tensor = spread / strength / 2) -> Tensor:
            loss = binary_entropy(F.linear(train, weight, bias + mean), learned).sum()
            return (loss + penalty * weight.square().sum() + bias.square().sum()) / len(train)

        minimise([weight, bias], penalised, 40)
        logits = F.linear(valid, weight, bias + mean)
        loss = binary_entropy(logits, {POST: targets[held]}).sum().item()
        if ((figures := (-loss, _mean_precision(logits, targets[held]))) <= best).all():
            break
        best = np.maximum(best, figures)
        layer.load_state_dict({"weight": weight, "bias": bias - weight @ centre})


def _mean_precision(logits: Tensor, targets: Tensor) -> float:
    """The average precision of the tags that occur. It is 0 for a score."""
    tags = targets[:, : logits.shape[1]]
    if logits.shape[1] == 1 or not (occur := tags.any(0)).any():
        return 0
    return float(average_precision_score(tags[:, occur], logits[:, occur]))


def _place_centres(probe: KernelProbe, features: Tensor) -> Tensor:
    """Cluster the posts, and give Nyström's matrix, which turns nearness into kernel features."""
    sample = features[:: 1 + len(features) // MOST_CLUSTERED].unique(dim=0)
    count = min(len(probe.centres), len(sample))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        means = KMeans(count, init="random", n_init=1, max_iter=5, random_state=0).fit(
            sample.numpy()
        )
    centres = torch.from_numpy(means.cluster_centers_)
    # A saved model must not hold a post's own features, as a cluster of one post would.
    small = torch.from_numpy(np.bincount(means.labels_, minlength=count) < FEWEST_AVERAGED)
    nearest = torch.cdist(centres[small], sample).argsort(1)[:, :FEWEST_AVERAGED]
    centres[small] = sample[nearest].mean(1)
    probe.centres[:count] = centres
    probe.gamma.copy_(1 / features.var(0).sum().clamp(min=1e-6))
    values, vectors = torch.linalg.eigh(probe.nearness(probe.centres.float()).double())
    return ((vectors * values.clamp(min=1e-3).rsqrt()) @ vectors.T).float()
