"""Train the low-rank updates of a text encoder, and replace their file in the package.

    python train_text_adapter.py english DATA
    python train_text_adapter.py multilingual DATA

DATA is the folder of public sets that the README beside this script describes.
"""

from pathlib import Path

import click
import corpora
import numpy as np
import pandas as pd
import passes
import torch
from cogsent_models.arrays import chunks, pad
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.hardware import best_device, encoder_dtype
from cogsent_models.recipes import DEFAULT, Schedule
from cogsent_models.training.loop import fit
from cogsent_models.training.start import ADAPTERS
from corpora import OPEN, SENTIMENTS
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

ENCODERS = {
    "english": DEFAULT.text_encoder,
    "multilingual": "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
}
RANK, FIRST_LAYER = 16, 2
RATES, LAST_RATE = (6e-4, 4e-4, 4e-4), 5e-4


class LowRankLinear(nn.Module):
    """A frozen linear layer plus a trainable update of low rank, `up @ down` (LoRA)."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(RANK, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, RANK))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, 1).to(self.base.weight.dtype)
        y = torch.addmm(self.base(flat), flat @ self.down.T, self.up.T)
        return y.unflatten(0, x.shape[:2])


class Tasks(nn.Module):
    """A linear layer on the mean token for each task. It gives the loss of each text."""

    def __init__(self, encoder: TextEncoder, sizes: list[int]) -> None:
        super().__init__()
        self.encoder, self.sizes = encoder, sizes
        self.linear = nn.Linear(encoder.model.config.hidden_size, sum(sizes))

    def logs(self, ids: Tensor, mask: Tensor) -> Tensor:
        tokens = self.encoder.eval()(ids, mask) * mask[..., None]  # so few passes need no dropout
        logits = self.linear(tokens.sum(1) / mask.sum(1, keepdim=True))
        return torch.cat([own.log_softmax(1) for own in logits.split(self.sizes, 1)], 1)

    def forward(self, ids: Tensor, mask: Tensor, targets: Tensor) -> Tensor:
        return -(targets * self.logs(ids, mask)).sum(1)


def with_updates(checkpoint: Checkpoint) -> TextEncoder:
    encoder = TextEncoder(checkpoint, max_tokens=96, mix_layers=True)
    encoder.tune({})
    model = encoder.model.requires_grad_(False)
    model.set_attn_implementation("eager")  # on a CPU, the fused backward pass is slow
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear) and name.startswith("encoder.layer."):
            layer.to(encoder_dtype(best_device()))
            if int(name.split(".")[2]) >= FIRST_LAYER:
                model.set_submodule(name, LowRankLinear(layer))
    return encoder


@torch.no_grad()
def report(tasks: Tasks, valid: pd.DataFrame) -> None:
    ids = tasks.encoder.tokenize([corpora.as_read(text) for text in valid["text"]])[0]
    logs = [tasks.logs(*map(torch.from_numpy, pad(part))) for part in chunks(ids, 16)]
    given = np.array(SENTIMENTS)[torch.cat(logs)[:, :3].argmax(1)]
    right = valid.assign(right=given == valid["label"].replace(OPEN, "neutral"))
    print(right.pivot_table("right", "source", "label").round(2).to_string())


def learn(
    encoder: TextEncoder, table: pd.DataFrame, rate: float, sizes: list[int], epochs: int = 1
) -> Tasks:
    """`sizes` has the number of classes in each task."""
    tasks = Tasks(encoder, sizes)
    ids = encoder.tokenize([corpora.as_read(text) for text in table["text"]])[0]
    targets = torch.from_numpy(np.stack(table["target"]))
    fit(
        tasks,
        lambda numbers: (*map(torch.from_numpy, pad([ids[n] for n in numbers])), targets[numbers]),
        len(ids),
        Schedule(epochs=epochs, batch_size=32, learning_rate=rate, micro_batch=32),
        seed=0,
        lengths=[len(own) for own in ids],
    )
    return tasks


def save_updates(encoder: TextEncoder, file: Path) -> None:
    save_file({name: weight.half() for name, weight in encoder.trained_weights().items()}, file)


@click.command(help=__doc__)
@click.argument("language", type=click.Choice(ENCODERS))
@click.argument("data", type=Path)
@click.option("--last", is_flag=True, help="Go on from the package's updates, with the last pass.")
def main(language: str, data: Path, last: bool) -> None:
    texts = passes.sentiment_texts(data, language)
    checkpoint = Checkpoint(ENCODERS[language]).pinned()
    file = ADAPTERS / f"{checkpoint.digest}.safetensors"
    torch.manual_seed(0)
    encoder = with_updates(checkpoint)
    if last:
        encoder.model.load_state_dict(load_file(file), strict=False)
    first = [] if last else passes.first_passes(data, texts, language)
    steps = [*zip(first, RATES, strict=False), (passes.last_pass(data, language), LAST_RATE)]
    for table, rate in steps:
        tasks = learn(encoder, corpora.without_checks(table, data), rate, [*passes.TASKS.values()])
    save_updates(encoder, file)
    report(tasks.cpu(), texts[texts["part"] == "valid"].drop_duplicates("text"))


if __name__ == "__main__":
    main()
