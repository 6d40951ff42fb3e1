"""Fit a network to examples: its scalers, then its head, then any probes and their blend."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from cogsent_models.networks.batches import Batch, Modality, Scores, joined_scores
from cogsent_models.networks.blend import IndependentBlend
from cogsent_models.networks.head import binary_entropy, cross_entropy, named
from cogsent_models.networks.network import Network
from cogsent_models.networks.probes import pooled
from cogsent_models.networks.regression import MOST_POSTS, fit_probes
from cogsent_models.recipes import Recipe
from cogsent_models.streams.stream import POST
from cogsent_models.streams.turns import TURNS
from cogsent_models.training.accelerator import training_device
from cogsent_models.training.augment import augment
from cogsent_models.training.examples import Examples
from cogsent_models.training.loop import fit


def encoded(encoder: nn.Module, own: Modality) -> Modality:
    """With the output of an encoder that is being tuned, in place of its input."""
    return own._replace(tokens=encoder(own.tokens, own.mask)) if own.present.any() else own


class Learner(nn.Module):
    """What gradients train: the network's head, and the encoders that are given."""

    def __init__(
        self, network: Network, tuned: Mapping[str, nn.Module], *, augmented: bool
    ) -> None:
        super().__init__()
        self.network, self.tuned, self.augmented = network, nn.ModuleDict(tuned), augmented

    def train(self, mode: bool = True) -> Self:
        """Batch norms keep their pretrained statistics: passes are small, and some are padding."""
        super().train(mode)
        for module in self.tuned.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.eval()
        return self

    def forward(self, batch: Batch, targets: Scores) -> Tensor:
        """Each post's loss."""
        batch = self.scaled(batch)
        if self.training and self.augmented:
            batch, targets = augment(batch, targets)
        return self.network.loss(batch, targets)

    def scaled(self, batch: Batch) -> Batch:
        outputs = {name: encoded(encoder, batch[name]) for name, encoder in self.tuned.items()}
        return self.network.scale(Batch(batch | outputs))


@torch.no_grad()
def fit_network(
    learner: Learner,
    examples: Examples,
    recipe: Recipe,
    *,
    seed: int,
    resume_key: str,
    progress: bool,
) -> dict[str, np.ndarray]:
    """Train in place, and give the validation posts' (posts, classes) outputs by table."""
    network, train, valid, truth = (
        learner.network,
        examples.train,
        examples.valid,
        examples.truth_of,
    )
    head, device = network.head, training_device()
    for name, spool in examples.spools.items() if head.standardised else ():
        if name == TURNS:
            network.scalers[name].follow(own for n, own in network.scalers.items() if n != TURNS)
        else:
            network.scalers[name].fit(spool.batches(train), tokens=name not in learner.tuned)
    targets = partial(examples.targets, classes=network.classes)
    if isinstance(network.blend, IndependentBlend) and examples.shares is not None:
        network.blend.centre(examples.shares[train].mean(0))
    learner.to(device).eval()

    def labelled(numbers: np.ndarray) -> Iterator[tuple[Batch, Tensor]]:
        size = recipe.schedule.micro_batch
        for part in np.split(numbers, range(size, len(numbers), size)):
            yield learner.scaled(examples.batch(part).to(device)), truth(part)[POST]

    def over(numbers: np.ndarray, compute: Callable[[Batch], Any]) -> Scores:
        return joined_scores(named(compute(batch)) for batch, _ in labelled(numbers))

    @torch.no_grad()
    def score() -> float:
        logits = over(valid, head)
        if network.mean is not None:
            logits = {name: own + network.mean.cpu() for name, own in logits.items()}
            return -binary_entropy(logits, targets(valid)).mean().item()
        if recipe.choose_by == "loss":
            return -cross_entropy(logits, targets(valid)).mean().item()
        said = [own.start + logits[POST][:, own].argmax(1) for own in network.spans.values()]
        return (torch.stack(said) == truth(valid)[POST]).any(0).double().mean().item()

    shuffled = np.random.default_rng(seed).permutation(train)
    head.prepare(labelled(shuffled), labelled(valid))
    if any(weight.requires_grad for weight in head.parameters()):
        lengths = max((spool.lengths for spool in examples.spools.values()), key=np.std)
        with torch.enable_grad():
            fit(
                learner,
                lambda numbers: (examples.batch(train[numbers]), targets(train[numbers])),
                len(train),
                recipe.schedule,
                seed=seed,
                score=score,
                lengths=[lengths[n] for n in train] if learner.augmented else None,
                resume_key=resume_key,
                progress=progress,
            )
    if network.blend:
        network.blend.cpu().count(truth(train))
    if network.blend and network.probes:
        probes, sample = network.probes.cpu(), shuffled[:MOST_POSTS]
        both = np.concatenate([sample, valid])
        held, features = torch.arange(len(both)) >= len(sample), over(both, pooled)
        fit_probes(probes, features, targets(both), held, network.mean)
        probed = probes({name: own[held] for name, own in features.items()})
        network.blend.fit(over(valid, head), probed, targets(valid))
        network.blend.lean({name: own.sum(0) for name, own in targets(train).items()})
    logits = over(valid, network.to(device).logits)
    return {name: network.outputs(logits, name)[POST].numpy() for name in network.spans}
