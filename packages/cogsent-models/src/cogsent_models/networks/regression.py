"""Fit the probes with scikit-learn, each with the penalty that suits the validation posts best."""

import warnings
from collections.abc import Mapping

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.networks.probes import KernelProbe, Probes
from cogsent_models.streams.stream import POST

MOST_POSTS = 40_000
"""A regression holds its posts' features in memory, so it learns from at most this many."""
MOST_CLUSTERED, FEWEST_AVERAGED = 20_000, 5
STRENGTHS = 2.0 ** np.arange(-1, 14)
"""scikit-learn's C, for features whose rows have a mean squared length of 1."""


@torch.no_grad()
def fit_probes(
    probes: Probes, features: Mapping[str, Tensor], truth: Mapping[str, Tensor], held: Tensor
) -> None:
    """Fit on each stream's pooled `features`, choosing by the posts that `held` marks.

    `truth` has -1 for a missing stream.
    """
    regress(probes.post, torch.cat([*features.values()], dim=1), truth[POST], held)
    for name, probe in probes.streams.items():
        own, labels = features[name], truth[name]
        present = labels >= 0
        if len(labels[present & ~held].unique()) > 1:
            whitening = _place_centres(probe, own[present & ~held])
            whitened = probe.nearness(own[present]) @ whitening
            regress(probe.linear, whitened, labels[present], held[present])
            probe.linear.weight.copy_(probe.linear.weight @ whitening)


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
