"""Train the facial expression model on FER-2013 (Goodfellow et al., 2013).

    python train_face.py fit FER2013 face.pt                # resumes where the checkpoint stops
    python train_face.py export face.pt ../src/affect_cues/image/face.onnx
    python train_face.py score FER2013 ../src/affect_cues/image/face.onnx

FER2013 is a folder that holds train/<emotion>/ and test/<emotion>/. `fit` never opens test/: it
reports on faces held out of train/. It needs torch, onnx and onnxscript.

The network has 7 convolutions and 1.1 million weights (2.3 MB), and trains in about 25 minutes on
one Zen 5 core. The shipped weights ran their first 14 epochs with `--epochs 48`, so a fresh run
will differ a little.
"""

import math
from pathlib import Path

import click
import numpy as np
import onnxruntime
import torch
from PIL import Image
from small_networks import block, write_onnx
from torch import Tensor, nn
from torch.nn import functional

FOLDERS = ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral")
SIDE = 48
HELD_OUT = 1500
BATCH = 64


class Network(nn.Module):
    """Standardised faces (B, 1, 48, 48) to logits (B, 7)."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(1, 32, 4, 2), block(32, 64), nn.MaxPool2d(2))
        self.middle = nn.Sequential(block(64, 128), block(128, 128), nn.MaxPool2d(2))
        self.coarse = block(128, 192)
        self.residual = nn.Sequential(block(192, 192), block(192, 192))
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(192, len(FOLDERS)))

    def forward(self, faces: Tensor) -> Tensor:
        features = self.coarse(self.middle(self.fine(faces)))
        return self.head((features + self.residual(features)).mean((2, 3)))


class Expressions(nn.Module):
    """One grey face (48, 48) in 0..255 to 7 probabilities, averaged with its mirror image's."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, face: Tensor) -> Tensor:
        pair = torch.stack([face, face.flip(1)])[:, None]
        return self.network(standardise(pair)).softmax(1).mean(0)


def standardise(faces: Tensor) -> Tensor:
    centred = faces - faces.mean((2, 3), keepdim=True)
    return centred / (centred.square().mean((2, 3), keepdim=True) + 25).sqrt()


def augment(faces: Tensor) -> Tensor:
    """Flip, shift, scale, rotate, change the gamma and blank a patch, each face in its own way."""

    def spread(limit: float) -> Tensor:
        return (2 * torch.rand(len(faces)) - 1) * limit

    angle, scale, mirror = spread(math.radians(15)), spread(0.17).exp(), spread(1).sign()
    cos, sin = scale * angle.cos(), scale * angle.sin()
    matrix = torch.stack([mirror * cos, -sin, spread(0.15), mirror * sin, cos, spread(0.15)], 1)
    grid = functional.affine_grid(matrix.view(-1, 2, 3), list(faces.shape), align_corners=False)
    faces = functional.grid_sample(faces, grid, padding_mode="border", align_corners=False)
    faces = standardise(255 * (faces / 255) ** spread(0.3).exp().view(-1, 1, 1, 1))
    # The patch's centre may fall outside the face, so that some faces stay whole.
    rows, columns = (
        (torch.arange(SIDE) - SIDE / 2 - spread(32)[:, None]).abs() < 7 for _ in range(2)
    )
    return faces.masked_fill(rows[:, None, :, None] & columns[:, None, None, :], 0)


def read_faces(folder: Path) -> tuple[Tensor, Tensor]:
    files = [(f, k) for k, name in enumerate(FOLDERS) for f in sorted((folder / name).iterdir())]
    faces = np.stack([np.asarray(Image.open(file).convert("L")) for file, _ in files])
    return torch.from_numpy(faces).float()[:, None], torch.tensor([label for _, label in files])


@torch.no_grad()
def accuracy(network: Network, faces: Tensor, labels: Tensor) -> float:
    network.eval()
    logits = torch.cat([network(standardise(batch)) for batch in faces.split(BATCH)])
    return (logits.argmax(1) == labels).float().mean().item()


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("checkpoint", type=click.Path(path_type=Path))
@click.option("--epochs", default=38, show_default=True)
def fit(data: Path, checkpoint: Path, epochs: int) -> None:
    """Train, saving a checkpoint after every epoch."""
    torch.manual_seed(0)
    faces, labels = read_faces(data / "train")
    order = torch.randperm(len(faces))
    valid, train = order[:HELD_OUT], order[HELD_OUT:]
    steps = len(train) // BATCH
    network = Network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.SGD(
        network.parameters(), 0.05, momentum=0.9, nesterov=True, weight_decay=7e-4, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 0.05, epochs * steps, pct_start=0.1, cycle_momentum=False
    )
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        schedule.last_epoch = saved["schedule"]["last_epoch"]  # so --epochs may change on the way

    for epoch in range(schedule.last_epoch // steps, epochs):
        torch.manual_seed(epoch)
        network.train()
        for batch in train[torch.randperm(len(train))][: steps * BATCH].split(BATCH):
            inputs = augment(faces[batch])
            with torch.autocast("cpu", torch.bfloat16):
                logits = network(inputs)
            loss = functional.cross_entropy(logits.float(), labels[batch], label_smoothing=0.05)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        torch.save({name: part.state_dict() for name, part in parts.items()}, checkpoint)
        with torch.autocast("cpu", torch.bfloat16):
            held_out = accuracy(network, faces[valid], labels[valid])
        click.echo(f"epoch {epoch + 1}: held-out accuracy {held_out:.4f}")


@main.command()
@click.argument("checkpoint", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
def export(checkpoint: Path, output: Path) -> None:
    network = Network()
    network.load_state_dict(torch.load(checkpoint, weights_only=True)["network"])
    write_onnx(Expressions(network), torch.zeros(SIDE, SIDE), output)


@main.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("model", type=click.Path(exists=True, path_type=Path))
def score(data: Path, model: Path) -> None:
    """Print the accuracy of the ONNX file on the test set."""
    faces, labels = (tensor.numpy() for tensor in read_faces(data / "test"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    right = np.array([session.run(None, {"face": face})[0].argmax() for (face,) in faces]) == labels
    click.echo(f"accuracy {right.mean():.4f} on {len(right)} faces")
    for label, name in enumerate(FOLDERS):
        click.echo(f"recall of {name}: {right[labels == label].mean():.3f}")


if __name__ == "__main__":
    main()
