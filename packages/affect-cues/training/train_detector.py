"""Train the face detector on the labels that label_faces.py wrote.

    python train_detector.py fit faces.json detector.pt      # resumes where the checkpoint stops
    python train_detector.py export detector.pt ../src/affect_cues/image/detector.onnx

The network marks each face's centre on a grid, as CenterNet does (Zhou, Wang and Krähenbühl,
2019), and gives its size and tilt there. It needs torch, onnx and onnxscript.

The shipped detector (1.9 MB) learned from about 4,100 model-labelled faces. They are in the
pictures of MVSA-Single outside its validation and test splits, and in 1,000 of ImageNet, which
mostly show what is no face. Training takes under an hour on one core.
"""

import json
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from label_faces import read_photograph
from small_networks import Stage, block, train, warp, worsen, write_onnx
from torch import Tensor, nn
from torch.nn import functional as F

SIDE, CELL, BATCH = 160, 8, 16
SURE, UNSURE = 0.75, 0.25
"""Between these scores of the teacher, a place counts neither as a face nor as none."""
SMALLEST = 12  # pixels of height; smaller faces count as neither, too

Photograph = tuple[np.ndarray, np.ndarray]


class Network(nn.Module):
    """RGB (B, 3, H, W) in 0..255 -> (B, 6, H/8, W/8). H and W are multiples of 32.

    Each cell has the logit of a face, the way to its centre and the logarithms of its width and
    height, all in cells, and its tilt in radians.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(3, 16, 4, 2), Stage(16, 32, 1), Stage(32, 64, 1))
        self.middle, self.coarse = Stage(64, 96, 2), Stage(96, 128, 3)
        self.to_middle, self.to_fine = nn.Conv2d(128, 96, 1), block(96, 64)
        self.head = nn.Sequential(block(64, 64), nn.Conv2d(64, 6, 1))
        self.head[1].bias.data = torch.tensor([-4.0, 0, 0, 1.2, 1.4, 0])

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.fine(pixels / 64 - 2)
        middle = self.middle(fine)
        middle = middle + F.interpolate(self.to_middle(self.coarse(middle)), scale_factor=2.0)
        return self.head(fine + F.interpolate(self.to_fine(middle), scale_factor=2.0))


class Detector(nn.Module):
    """RGB bytes (H, W, 3) -> (6, H/8, W/8), with a probability in place of the logit."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> Tensor:
        grid = self.network(pixels.permute(2, 0, 1)[None].float())[0]
        return torch.cat([grid[:1].sigmoid(), grid[1:]])


class Collages:
    """Draws training pictures: one view, or four, of photographs at any zoom and tilt."""

    def __init__(self, labels: Path) -> None:
        self.photographs = [
            (read_photograph(path), np.reshape(faces, (-1, 6)))
            for path, faces in json.loads(labels.read_text()).items()
        ]
        self.faces = [
            (photograph, face)
            for photograph in self.photographs
            for face in photograph[1]
            if face[5] > SURE and face[3] > 16
        ]

    def draw(self, random: np.random.Generator) -> Photograph:
        if random.random() < 0.4:
            return self.view(random, SIDE, SIDE)
        x, y = random.integers(56, SIDE - 56, 2).tolist()
        pixels, faces = np.empty((SIDE, SIDE, 3), np.uint8), []
        for left, right in ((0, x), (x, SIDE)):
            for top, bottom in ((0, y), (y, SIDE)):
                pixels[top:bottom, left:right], own = self.view(random, right - left, bottom - top)
                faces.append(own + np.array([left, top, 0, 0, 0, 0]))
        return pixels, np.concatenate(faces)

    def view(self, random: np.random.Generator, width: int, height: int) -> Photograph:
        size = np.array([width, height])
        if random.random() < 0.6:
            (pixels, faces), face = self.faces[random.integers(len(self.faces))]
            largest = min(1.25 * min(size), 3 * face[3])
            zoom = np.exp(random.uniform(np.log(15), np.log(largest))) / face[3]
            centre = face[:2] + random.uniform(-0.42, 0.42, 2) * size / zoom
        else:
            pixels, faces = self.photographs[random.integers(len(self.photographs))]
            zoom = np.exp(random.uniform(np.log(170), np.log(450))) / min(pixels.shape[:2])
            centre = random.uniform(0.15, 0.85, 2) * pixels.shape[1::-1]
        tilt = random.uniform(-0.9, 0.9) if random.random() < 0.25 else random.normal(0, 0.1)
        turn = zoom * np.exp(1j * tilt)
        pixels = worsen(warp(pixels, complex(*centre), turn, (width, height)), random)
        at = (faces[:, 0] + 1j * faces[:, 1] - complex(*centre)) * turn + complex(*size) / 2
        faces = np.column_stack([at.real, at.imag, zoom * faces[:, 2:4], faces[:, 4:] + [tilt, 0]])
        if random.random() < 0.1:
            pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        if random.random() < 0.5:
            pixels, faces[:, 0], faces[:, 4] = pixels[:, ::-1], width - faces[:, 0], -faces[:, 4]
        outside = np.maximum(-faces[:, :2], faces[:, :2] - size) / faces[:, 2:4]
        faces[(outside.max(1) > -0.05) | (faces[:, 3] < SMALLEST), 5] *= SURE
        return pixels, faces[(outside.max(1) < 0.3) & (faces[:, 5] > UNSURE)]


def targets(faces: np.ndarray) -> np.ndarray:
    """(7, H/8, W/8): the network's six outputs, with 1 near a centre, and each cell's weight."""
    y, x = np.mgrid[: SIDE // CELL, : SIDE // CELL] + 0.5
    grid = np.zeros((7, *x.shape), np.float32)
    grid[6] = 1
    for face in faces[faces[:, 5].argsort()]:
        across, down, width, height = face[:4] / CELL
        away = np.hypot(across - x, down - y)
        grid[6, away < max(0.3 * height, 1.2)] = 0
        if face[5] > SURE:
            near = away < max(0.14 * height, 0.85)
            outputs = 1, across - x, down - y, np.log(width), np.log(height), face[4]
            grid[:6, near] = np.stack(np.broadcast_arrays(*outputs))[:, near]
            grid[6, near] = min(1, 4 / max(near.sum(), 1))  # a large face counts as a small one
    return grid


def loss(outputs: Tensor, wanted: Tensor) -> Tensor:
    face, weight = wanted[:, 0], wanted[:, 6]
    surprise = F.binary_cross_entropy_with_logits(outputs[:, 0], face, reduction="none")
    focal = surprise * (outputs[:, 0].sigmoid() - face).square()
    errors = (outputs[:, 1:] - wanted[:, 1:6]).abs()
    box = 2 * errors[:, :2].sum(1) / wanted[:, 4].exp() + errors[:, 2:].sum(1)
    return ((2 * focal + face * box) * weight).sum() / (face * weight).sum().clamp(min=1)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("labels", type=click.Path(exists=True, path_type=Path))
@click.argument("checkpoint", type=click.Path(path_type=Path))
@click.option("--steps", default=40_000, show_default=True)
def fit(labels: Path, checkpoint: Path, steps: int) -> None:
    torch.manual_seed(0)
    network, collages = Network(), Collages(labels)

    def batch_loss(random: np.random.Generator) -> Tensor:
        pixels, faces = zip(*(collages.draw(random) for _ in range(BATCH)), strict=True)
        outputs = network(torch.from_numpy(np.stack(pixels)).permute(0, 3, 1, 2).float())
        return loss(outputs.float(), torch.from_numpy(np.stack([targets(own) for own in faces])))

    train(network, batch_loss, steps, checkpoint)


@main.command()
@click.argument("checkpoint", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
def export(checkpoint: Path, output: Path) -> None:
    network = Network()
    network.load_state_dict(torch.load(checkpoint, weights_only=True)["network"])
    write_onnx(Detector(network), torch.zeros(192, 256, 3, dtype=torch.uint8), output, (0, 1))


if __name__ == "__main__":
    main()
