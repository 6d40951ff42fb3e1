"""Fit a network to examples: its scalers, then its head, then any probes and their blend."""

from collections.abc import Callable, Iterator, Mapping
from typing import Self

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.batches import Batch, Modality
from cogsent_models.networks.head import SideName, cross_entropy
from cogsent_models.networks.network import Network
from cogsent_models.networks.probes import pooled
from cogsent_models.recipes import Recipe
from cogsent_models.training.augment import augment
from cogsent_models.training.examples import Examples
from cogsent_models.training.loop import fit, make_accelerator
from cogsent_models.training.regression import MOST_POSTS, fit_probes


class Learner(nn.Module):
    """What gradients train: the network's head, and the encoders that are given."""

    def __init__(
        self, network: Network, tuned: Mapping[SideName, nn.Module], *, augmented: bool
    ) -> None:
        super().__init__()
        self.network, self.augmented = network, augmented
        self.text, self.image = tuned.get("text"), tuned.get("image")

    def train(self, mode: bool = True) -> Self:
        """Batch norms keep their pretrained statistics: passes are small, and some are padding."""
        super().train(mode)
        for module in self.image.modules() if self.image else ():
            if isinstance(module, nn.BatchNorm2d):
                module.eval()
        return self

    def forward(self, batch: Batch, targets: Tensor) -> Tensor:
        """Each post's loss on (B, 3, classes) targets."""
        batch = self.scaled(batch)
        if self.training and self.augmented:
            batch, targets = augment(batch, targets)
        return self.network.head.loss(batch, targets)

    def scaled(self, batch: Batch) -> Batch:
        text, image = batch
        if self.text is not None:
            text = Modality(text.cues, self.text(text.tokens, text.mask), text.mask)
        if self.image is not None:
            image = Modality(image.cues, self.image(image.tokens[:, 0]), image.mask)
        return self.network.scale(Batch(text, image))


@torch.no_grad()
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
    head, device = network.head, make_accelerator().device
    targets = F.one_hot(truth + 1, network.classes + 1)[..., 1:].float()  # zeros for a missing side
    if head.standardised:
        network.text_scaler.fit(examples.texts.batches(train), tokens=learner.text is None)
        network.image_scaler.fit(examples.pictures.batches(train), tokens=learner.image is None)
    learner.to(device).eval()

    def labelled(numbers: np.ndarray) -> Iterator[tuple[Batch, Tensor]]:
        size = recipe.schedule.micro_batch
        for part in np.split(numbers, range(size, len(numbers), size)):
            yield learner.scaled(send_to_device(examples.batch(part), device)), truth[part, 0]

    def over(numbers: np.ndarray, compute: Callable[[Batch], Tensor]) -> Tensor:
        return torch.cat([compute(batch).float().cpu() for batch, _ in labelled(numbers)])

    @torch.no_grad()
    def score() -> float:
        logits = over(valid, head)
        if recipe.choose_by == "loss":
            return -cross_entropy(logits, targets[valid]).mean().item()
        post = logits[:, 0] if head.judges_sides else logits
        return (post.argmax(1) == truth[valid, 0]).double().mean().item()

    shuffled = np.random.default_rng(seed).permutation(train)
    head.prepare(labelled(shuffled), labelled(valid))
    if any(weight.requires_grad for weight in head.parameters()):
        with torch.enable_grad():
            fit(
                learner,
                lambda numbers: (examples.batch(train[numbers]), targets[train[numbers]]),
                len(train),
                recipe.schedule,
                seed=seed,
                score=score,
                lengths=[examples.texts.lengths[n] for n in train] if learner.augmented else None,
                resume_key=resume_key,
                progress=progress,
            )
    if network.blend:
        network.blend.cpu().count(truth[train])
    if network.blend and network.probes:
        probes, sample = network.probes.cpu(), shuffled[:MOST_POSTS]
        both = np.concatenate([sample, valid])
        held = torch.arange(len(both)) >= len(sample)
        widths = [side.centres.shape[1] for side in (probes.text, probes.image)]
        features = over(both, lambda batch: torch.cat(pooled(batch), 1)).split(widths, 1)
        fit_probes(probes, list(features), truth[both], held)
        probed = probes(*(side[held] for side in features))
        network.blend.fit(over(valid, head), probed, truth[valid], targets[train].sum(0))
    return over(valid, network.to(device).answer)[:, 0].numpy()
