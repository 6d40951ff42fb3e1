"""Fit a network to examples: its scalers, then CogSent, then the linear path and the blend."""

from collections.abc import Callable

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.batches import Batch, Modality
from cogsent_models.features import Featurizer
from cogsent_models.networks.network import Network
from cogsent_models.networks.probes import pooled
from cogsent_models.recipes import Recipe
from cogsent_models.training.examples import Examples
from cogsent_models.training.loop import fit


class Learner(nn.Module):
    """What gradients train: CogSent, and the encoders if they are given."""

    def __init__(self, network: Network, encoders: Featurizer | None) -> None:
        super().__init__()
        self.network = network
        self.text, self.image = (encoders.text, encoders.image) if encoders else (None, None)

    def encode(self, batch: Batch) -> Batch:
        if self.text is None or self.image is None:
            return batch
        text, image = batch
        return Batch(
            Modality(text.cues, self.text(text.tokens, text.mask), text.mask),
            Modality(image.cues, self.image(image.tokens[:, 0]), image.mask),
        )

    def forward(self, batch: Batch) -> Tensor:
        return self.network.cogsent(self.network.scale(self.encode(batch)))


def fit_network(
    learner: Learner,
    examples: Examples,
    recipe: Recipe,
    *,
    seed: int,
    resume_key: str | None,
    progress: bool,
) -> np.ndarray:
    """Train in place, and give the validation posts' (posts, classes) probabilities."""
    network, train, valid = learner.network, examples.train, examples.valid
    truth, valid_truth = examples.truth[train], examples.truth[valid]

    @torch.no_grad()
    def over(numbers: np.ndarray, compute: Callable[[Batch], Tensor]) -> Tensor:
        batches = examples.batches(numbers, recipe.schedule.micro_batch)
        device = network.blend.weight.device
        return torch.cat([compute(send_to_device(b, device)).float().cpu() for b in batches])

    def score() -> float:
        logits = over(valid, learner)
        if recipe.choose_by == "accuracy":
            return (logits[:, 0].argmax(1) == valid_truth[:, 0]).double().mean().item()
        return -_losses(logits, valid_truth).mean().item()

    fit(
        learner,
        lambda numbers: (examples.batch(train[numbers]), truth[numbers]),
        lambda module, batch: _losses(module(batch[0]), batch[1]),
        len(train),
        recipe.schedule,
        seed=seed,
        score=score,
        lengths=None if recipe.tune_encoders else [examples.texts.lengths[n] for n in train],
        resume_key=resume_key,
        title="Training CogSent",
        progress=progress,
    )
    logits = over(valid, learner)
    linear = torch.zeros_like(logits)
    network.cpu().blend.count(truth)
    if recipe.blend:
        features = [over(part, lambda b: pooled(network.scale(b))) for part in (train, valid)]
        network.probes.fit(features[0], truth, features[1], valid_truth)
        linear = network.probes(features[1])
        network.blend.fit(logits, linear, valid_truth)
    return network.blend(logits, linear, valid_truth[:, 1:] >= 0)[:, 0].exp().numpy()


def _losses(logits: Tensor, truth: Tensor) -> Tensor:
    """Each post's cross-entropy, summed over the post, its text and its picture."""
    return F.cross_entropy(logits.transpose(1, 2), truth, ignore_index=-1, reduction="none").sum(1)
