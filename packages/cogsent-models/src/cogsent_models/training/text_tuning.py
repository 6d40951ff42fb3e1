"""Tune low-rank updates of the text encoder on labelled texts."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.batches import pad
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.training.loop import fit, make_accelerator
from cogsent_models.training.schedule import Schedule


class TextClassifier(nn.Module):
    """A linear layer on the mean token, there only to give the encoder its gradients."""

    def __init__(self, encoder: TextEncoder, outputs: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.linear = nn.Linear(encoder.width, outputs)

    def train(self, mode: bool = True) -> "TextClassifier":
        return super().train(False)  # dropout costs a CPU a fifth of each step

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        tokens = self.encoder(ids, mask) * mask[..., None]
        return self.linear(tokens.sum(1) / mask.sum(1, keepdim=True))


def tune_text(
    encoder: TextEncoder,
    texts: Sequence[np.ndarray],
    targets: Sequence[np.ndarray],
    schedule: Schedule,
    *,
    seed: int,
    start: Mapping[str, Tensor] | None = None,
    resume_key: str | None = None,
    progress: bool = True,
) -> dict[str, Tensor]:
    """Train `encoder` on token ids and return the updates, in float16.

    `targets` has one (texts, classes) array of probabilities per task. A row of zeros leaves
    the text out of that task.
    """
    torch.manual_seed(seed)
    encoder.tune_low_rank(start or {}, make_accelerator().device)
    sizes = [task.shape[1] for task in targets]
    joined = torch.tensor(np.hstack(targets), dtype=torch.float32)

    def losses(network: nn.Module, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        ids, mask, truth = batch
        tasks = zip(network(ids, mask).split(sizes, 1), truth.split(sizes, 1), strict=True)
        return torch.stack([F.cross_entropy(*task, reduction="none") for task in tasks]).sum(0)

    fit(
        TextClassifier(encoder, sum(sizes)),
        lambda numbers: (*pad([texts[n] for n in numbers]), joined[numbers]),
        losses,
        len(texts),
        schedule,
        seed=seed,
        lengths=[len(ids) for ids in texts],
        resume_key=resume_key,
        title="Tuning the text encoder",
        progress=progress,
    )
    return {name: weight.half() for name, weight in encoder.trained_weights().items()}
