"""Train the model of the lips, the eyes and the head's pose, with FaceMesh as its teacher.

    python train_lips.py label face_landmark.tflite faces.json FER2013/train lips.npz
    python train_lips.py fit lips.npz lips.pt               # resumes where the checkpoint stops
    python train_lips.py export lips.pt ../src/affect_cues/video/lips.onnx

FaceMesh (Kartynnik et al., 2019) is in the wheel of mediapipe 0.10.21, and label_faces.py writes
faces.json. `fit` ends with the errors on faces that it held out. It needs torch, onnx and
onnxscript.

The model takes 0.9 MB, and trains in under 15 minutes on one core.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from label_faces import read_photograph
from small_networks import Stage, block, train, warp, worsen, write_onnx
from torch import Tensor, nn

MEASURES = ("opening", "yaw", "pitch", "mouth_width", "eye_opening", "brow_height")
SPREADS = torch.tensor([0.06, 0.25, 0.2, 0.08, 0.07, 0.05])
"""Errors count in these units. The opening's is small, as it matters most."""
SIDE, STORED, MESH = 64, 96, 192
"""The network's square spans 1.1 heights of the detector's box, and the others 1.65."""
BATCH, HELD_OUT = 64, 1500


class Network(nn.Module):
    """Upright grey faces (B, 64, 64) in 0..255 -> (B, 6), in the order of MEASURES."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(block(1, 24, 4, 2), Stage(24, 48, 1), Stage(48, 80, 1), Stage(80, 96, 1)),
            *(nn.Flatten(), nn.Linear(96 * 16, 96), nn.ReLU(), nn.Linear(96, len(MEASURES))),
        )

    def forward(self, faces: Tensor) -> Tensor:
        centred = faces - faces.mean((1, 2), keepdim=True)
        scaled = centred / (centred.square().mean((1, 2), keepdim=True) + 9).sqrt()
        return self.layers(scaled[:, None]).float() * 2 * SPREADS


def measure(mesh: np.ndarray) -> np.ndarray:
    """MEASURES from FaceMesh's (468, 3) points. Lengths are in space, so a turn leaves them."""

    def length(*pairs: tuple[int, int]) -> float:
        return np.mean([np.linalg.norm(mesh[one] - mesh[other]) for one, other in pairs])

    across, down = mesh[263] - mesh[33], mesh[152] - mesh[10]
    eyes, mouth = length((33, 263)), length((61, 291))
    return np.array(
        [
            length((13, 14)) / mouth,
            np.arcsin(across[2] / np.linalg.norm(across)),
            np.arcsin(down[2] / np.linalg.norm(down)),
            mouth / eyes,
            length((159, 145), (386, 374)) / length((33, 133), (263, 362)),
            length((105, 33), (105, 133), (334, 263), (334, 362)) / eyes,
        ]
    )


def upright_faces(labels: Path, fer: Path) -> Iterator[np.ndarray]:
    """RGB squares of MESH pixels."""
    for path, faces in json.loads(labels.read_text()).items():
        for x, y, _, height, tilt, score in faces:
            if score > 0.8 and height > 36:
                turn = MESH / (1.65 * height) * np.exp(-1j * tilt)
                yield warp(read_photograph(path), complex(x, y), turn, (MESH, MESH))
    for path in sorted(fer.glob("*/*")):  # YuNet's box on these is about 47 high, at (24, 25)
        yield warp(read_photograph(path), 24 + 25j, MESH / (1.65 * 47) + 0j, (MESH, MESH))


def mesh_of(teacher: cv2.dnn.Net, face: np.ndarray) -> tuple[np.ndarray, float]:
    """The measures, and the logit of there being a face."""
    teacher.setInput(cv2.dnn.blobFromImage(face, 1 / 255))
    logit, points = teacher.forward(["conv2d_31", "conv2d_21"])
    return measure(points.reshape(-1, 3)), logit.item()


def drawn(face: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The network's input, with a detector's errors and a bad camera's."""
    centre = STORED / 2 * (1 + 1j) + complex(*random.normal(0, 2.2, 2))
    turn = np.exp(random.normal(0, 0.08) + 1j * random.normal(0, 0.09))
    face = warp(face, centre, turn, (SIDE, SIDE))
    if random.random() < 0.25:
        small = cv2.resize(face, (int(random.integers(26, 56)),) * 2, interpolation=cv2.INTER_AREA)
        face = cv2.resize(small, (SIDE, SIDE))
    return worsen(face, random)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("facemesh", type=click.Path(exists=True))
@click.argument("labels", type=click.Path(exists=True, path_type=Path))
@click.argument("fer", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
def label(facemesh: str, labels: Path, fer: Path, output: Path) -> None:
    """Keep the faces on which the teacher agrees with itself in the mirror."""
    teacher = cv2.dnn.readNetFromTFLite(facemesh)
    faces, values = [], []
    for face in upright_faces(labels, fer):
        (one, sure), (other, also) = (mesh_of(teacher, own) for own in (face, cv2.flip(face, 1)))
        other[1] *= -1
        if min(sure, also) > 0 and abs(one[0] - other[0]) < 0.1 and abs(one[1] - other[1]) < 0.3:
            grey = cv2.cvtColor(face, cv2.COLOR_RGB2GRAY)
            faces.append(cv2.resize(grey, (STORED, STORED), interpolation=cv2.INTER_AREA))
            values.append((one + other) / 2)
    np.savez(output, faces=faces, values=np.float32(values))


@main.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("checkpoint", type=click.Path(path_type=Path))
@click.option("--steps", default=14_000, show_default=True)
def fit(data: Path, checkpoint: Path, steps: int) -> None:
    torch.manual_seed(0)
    network, (faces, values) = Network(), np.load(data).values()
    held, rest = np.split(np.random.default_rng(0).permutation(len(faces)), [HELD_OUT])
    # Photographs come first. They are fewer, but sharper and with their surroundings.
    chances = np.where(rest < 2500, 4.0, 1.0)

    def batch_loss(random: np.random.Generator) -> Tensor:
        chosen = random.choice(rest, BATCH, p=chances / chances.sum())
        inputs, wanted = np.stack([drawn(faces[n], random) for n in chosen]), values[chosen]
        inputs[::2], wanted[::2, 1] = inputs[::2, :, ::-1], -wanted[::2, 1]
        outputs = network(torch.from_numpy(inputs).float())
        return ((outputs - torch.from_numpy(wanted)).abs() / SPREADS).mean()

    train(network, batch_loss, steps, checkpoint)
    margin = (STORED - SIDE) // 2
    with torch.no_grad():
        inputs = torch.from_numpy(faces[held, margin:-margin, margin:-margin]).float()
        outputs = network.eval()(inputs).numpy()
    for name, own, wanted in zip(MEASURES, outputs.T, values[held].T, strict=True):
        error, correlation = np.abs(own - wanted).mean(), np.corrcoef(own, wanted)[0, 1]
        click.echo(f"{name}: mean error {error:.3f}, correlation {correlation:.3f}")


@main.command()
@click.argument("checkpoint", type=click.Path(exists=True, path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
def export(checkpoint: Path, output: Path) -> None:
    network = Network()
    network.load_state_dict(torch.load(checkpoint, weights_only=True)["network"])
    write_onnx(network, torch.zeros(2, SIDE, SIDE), output, (0,))


if __name__ == "__main__":
    main()
