"""Fit a network to examples: its scalers, then CogSent, then the probes and the blend."""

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
from cogsent_models.training.augment import augment
from cogsent_models.training.examples import Examples
from cogsent_models.training.loop import fit
from cogsent_models.training.regression import fit_probes

MOST_PROBED = 40_000
"""The probes hold their posts' features in memory, so they learn from at most this many."""


class Learner(nn.Module):
    """What gradients train: CogSent, and the encoders if they are given."""

    def __init__(self, network: Network, encoders: Featurizer | None) -> None:
        super().__init__()
        self.network = network
        self.text = encoders.text if encoders else None
        self.image = encoders.image if encoders else None

    def logits(self, batch: Batch) -> Tensor:
        return self.network.cogsent(self._scaled(batch))

    def forward(self, batch: Batch, targets: Tensor) -> Tensor:
        """Each post's cross-entropy on (B, 3, classes) targets, summed over the three."""
        batch = self._scaled(batch)
        if self.training and self.text is None:
            batch, targets = augment(batch, targets)
        return -(targets * self.network.cogsent(batch).float().log_softmax(2)).sum((1, 2))

    def _scaled(self, batch: Batch) -> Batch:
        if self.text is not None and self.image is not None:
            text, image = batch
            batch = Batch(
                Modality(text.cues, self.text(text.tokens, text.mask), text.mask),
                Modality(image.cues, self.image(image.tokens[:, 0]), image.mask),
            )
        return self.network.scale(batch)


def fit_network(
    learner: Learner,
    examples: Examples,
    recipe: Recipe,
    *,
    seed: int,
    resume_key: str,
    progress: bool,
) -> np.ndarray:
    """Train in place, and give the validation posts' (posts, classes) probabilities."""
    network, train, valid, truth = learner.network, examples.train, examples.valid, examples.truth
    classes = network.blend.bias.shape[1]
    targets = F.one_hot(truth + 1, classes + 1)[..., 1:].float()  # zeros for a missing side
    frozen = not recipe.tune_encoders
    network.text_scaler.fit((batch.text for batch in examples.batches(train)), tokens=frozen)
    network.image_scaler.fit((batch.image for batch in examples.batches(train)), tokens=frozen)

    @torch.no_grad()
    def over(numbers: np.ndarray, compute: Callable[[Batch], Tensor]) -> Tensor:
        batches = examples.batches(numbers, recipe.schedule.micro_batch)
        device = network.blend.weight.device
        return torch.cat([compute(send_to_device(b, device)).float().cpu() for b in batches])

    def score() -> float:
        logs = over(valid, learner.logits).log_softmax(2)
        if recipe.choose_by == "accuracy":
            return (logs[:, 0].argmax(1) == truth[valid, 0]).double().mean().item()
        return (targets[valid] * logs).sum().item() / len(valid)

    fit(
        learner,
        lambda numbers: (examples.batch(train[numbers]), targets[train[numbers]]),
        len(train),
        recipe.schedule,
        seed=seed,
        score=score,
        lengths=[examples.texts.lengths[n] for n in train] if frozen else None,
        resume_key=resume_key,
        title="Training CogSent",
        progress=progress,
    )
    logits = over(valid, learner.logits)
    probed = torch.zeros_like(logits)
    network.cpu().blend.count(truth[train])
    if recipe.centres:
        sample = np.random.default_rng(seed).permutation(train)[:MOST_PROBED]
        both = np.concatenate([sample, valid])
        held = torch.arange(len(both)) >= len(sample)
        widths = [side.centres.shape[1] for side in (network.probes.text, network.probes.image)]
        features = over(both, lambda b: torch.cat(pooled(network.scale(b)), 1)).split(widths, 1)
        fit_probes(network.probes, list(features), truth[both], held)
        probed = network.probes(*(side[held] for side in features))
        network.blend.fit(logits, probed, truth[valid], targets[train].sum(0))
    return network.blend(logits, probed, truth[valid, 1:] >= 0)[:, 0].exp().numpy()
