"""Train the low-rank updates of RoBERTa that the default recipe starts from.

    python train_text_adapter.py GOEMOTIONS MVSA_MULTIPLE_LABELS MVSA_MULTIPLE_TRAIN

GOEMOTIONS is the folder with train.tsv (Demszky et al., 2020). MVSA_MULTIPLE_LABELS is the
official labelResultAll.txt (Niu et al., 2016), and MVSA_MULTIPLE_TRAIN the training file of its
published split (Li et al., 2022), plain or gzipped. Only training splits are read. The
result replaces the file in the package.
"""

import os
from pathlib import Path

import click
import numpy as np
import pandas as pd
import torch
from affect_cues import clean_text
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.text import TextConfig, TextEncoder
from cogsent_models.networks.batches import pad
from cogsent_models.recipes import DEFAULT, Schedule
from cogsent_models.training.loop import fit, make_accelerator
from cogsent_models.training.start import ADAPTERS
from safetensors.torch import save_file
from torch import Tensor, nn

RANK = 8
SENTIMENTS = ["negative", "neutral", "positive"]


class LowRankLinear(nn.Module):
    """A frozen linear layer plus a trainable update of low rank, `up @ down` (LoRA)."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(RANK, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, RANK))

    def forward(self, x: Tensor) -> Tensor:
        return self.base(x) + x @ self.down.T @ self.up.T


class Tasks(nn.Module):
    """A linear layer on the mean token for each task. It gives the loss of each text."""

    def __init__(self, encoder: TextEncoder, sizes: list[int]) -> None:
        super().__init__()
        self.encoder, self.sizes = encoder, sizes
        self.linear = nn.Linear(encoder.width, sum(sizes))

    def forward(self, ids: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        tokens = (
            self.encoder.eval()(ids, mask) * mask[..., None]
        )  # no dropout: one epoch needs none
        logits = self.linear(tokens.sum(1) / mask.sum(1, keepdim=True))
        logs = torch.cat([task.log_softmax(1) for task in logits.split(self.sizes, 1)], 1)
        return -(targets * logs).sum(1)


def add_updates(encoder: TextEncoder) -> None:
    """Give the upper two thirds of the linear layers a low-rank update each."""
    os.environ["COGSENT_PRECISION"] = "bfloat16"  # no gradient passes integers
    encoder.freeze({}, make_accelerator().device)
    encoder.model.set_attn_implementation("eager")  # on a CPU, the fused backward pass is slow
    layers = [(n, m) for n, m in encoder.model.named_modules() if isinstance(m, nn.Linear)]
    for name, layer in layers[len(layers) // 3 :]:
        encoder.model.set_submodule(name, LowRankLinear(layer))


def read_goemotions(folder: Path) -> tuple[list[str], np.ndarray]:
    """Every second comment, with its labels as a distribution over the 28 emotions."""
    table = pd.read_table(folder / "train.tsv", names=["text", "labels", "id"], quoting=3)[::2]
    hot = table["labels"].str.get_dummies(",").to_numpy()
    return table["text"].tolist(), hot / hot.sum(1, keepdims=True)


def read_mvsa_multiple(labels: Path, split: Path) -> tuple[list[str], np.ndarray]:
    """Tweets, each with the share of its three annotators who gave the text each sentiment."""
    posts = pd.read_json(split)
    pairs = pd.read_table(labels, index_col=0).loc[posts["id"]]
    votes = pairs.map(lambda pair: SENTIMENTS.index(pair.split(",")[0])).to_numpy()
    return posts["text"].tolist(), np.eye(3)[votes].mean(1)


@click.command(help=__doc__)
@click.argument("goemotions", type=Path)
@click.argument("labels", type=Path)
@click.argument("split", type=Path)
def main(goemotions: Path, labels: Path, split: Path) -> None:
    comments, emotions = read_goemotions(goemotions)
    tweets, sentiments = read_mvsa_multiple(labels, split)
    # A text has zeros for the other task. Tweets are fewer, so each counts double.
    targets = torch.block_diag(torch.tensor(emotions), torch.tensor(2 * sentiments)).float()
    checkpoint = Checkpoint(DEFAULT.text_encoder).pinned()
    encoder = TextEncoder(TextConfig(checkpoint, max_tokens=64))
    texts, _ = encoder.tokenize([clean_text(text) for text in comments + tweets])
    torch.manual_seed(0)
    add_updates(encoder)
    fit(
        Tasks(encoder, [emotions.shape[1], len(SENTIMENTS)]),
        lambda numbers: (*pad([texts[n] for n in numbers]), targets[numbers]),
        len(texts),
        Schedule(epochs=1, batch_size=32, learning_rate=7e-4),
        seed=0,
        lengths=[len(ids) for ids in texts],
    )
    updates = {name: weight.half() for name, weight in encoder.trained_weights().items()}
    save_file(updates, ADAPTERS / f"{checkpoint.digest}.safetensors")


if __name__ == "__main__":
    main()
