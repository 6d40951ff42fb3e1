"""What the scripts for the face models share: a layer, a resumable loop, and the ONNX file."""

from collections.abc import Callable
from pathlib import Path

import click
import cv2
import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

SAVE_EVERY = 500


def block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Stage(nn.Module):
    """Halves the picture's sides, and adds residual layers."""

    def __init__(self, inputs: int, outputs: int, layers: int) -> None:
        super().__init__()
        self.down = block(inputs, outputs, stride=2)
        self.layers = nn.ModuleList(block(outputs, outputs) for _ in range(layers))

    def forward(self, features: Tensor) -> Tensor:
        features = self.down(features)
        for layer in self.layers:
            features = features + layer(features)
        return features


def warp(pixels: np.ndarray, centre: complex, turn: complex, size: tuple[int, int]) -> np.ndarray:
    """A view of (width, height) `size` in whose middle `centre` lies. Points are x + yi, and
    `turn` multiplies their distance from the centre, which zooms and rotates."""
    if abs(turn) < 0.6:  # warpAffine would skip pixels
        scale = 1.3 * abs(turn)
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        centre, turn = centre * scale, turn / scale
    shift = complex(*size) / 2 - 0.5 - 0.5j - turn * (centre - 0.5 - 0.5j)
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def worsen(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Other light and colour, and sometimes darkness, blur, noise or coarse JPEG."""
    channels = pixels.shape[2:] or (1,)
    gain = random.uniform(0.15, 0.6) if random.random() < 0.15 else random.uniform(0.7, 1.25)
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(random.normal(0, 0.3))
    levels = levels * gain * np.exp(random.normal(0, 0.08, channels)) + random.normal(0, 0.03)
    pixels = cv2.LUT(pixels, (255 * levels.clip(0, 1)).astype(np.uint8)[None])
    if random.random() < 0.15:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.4, 1.1))
    if random.random() < 0.15:
        noise = random.normal(0, random.uniform(1, 6), pixels.shape)
        pixels = (pixels + noise).clip(0, 255).astype(np.uint8)
    if random.random() < 0.15:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 80))]
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_UNCHANGED)
    return pixels


def train(
    network: nn.Module, loss: Callable[[np.random.Generator], Tensor], steps: int, checkpoint: Path
) -> None:
    """Go on from the checkpoint, if there is one. `loss` draws a batch, and scores it."""
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    first, total = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    for step in range(first + 1, steps + 1):
        rate = 3e-3 * min(step / 300, 1, (steps - step + 1) / (0.6 * steps))
        optimiser.param_groups[0]["lr"] = rate
        with torch.autocast("cpu", torch.bfloat16):
            value = loss(np.random.default_rng(step))
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        total += value.item()
        if step % SAVE_EVERY == 0 or step == steps:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save(state | {"step": step}, checkpoint)
            click.echo(f"step {step}: loss {total / SAVE_EVERY:.4f}")
            total = 0


def write_onnx(
    module: nn.Module, example: Tensor, output: Path, free: tuple[int, ...] = ()
) -> None:
    """The file stores weights as float16, and computes in float32. `free` axes take any size."""
    shapes = (dict.fromkeys(free, torch.export.Dim.DYNAMIC),)
    model = torch.onnx.export(
        module.eval(), (example,), dynamic_shapes=shapes, opset_version=18, verbose=False
    ).model_proto
    graph = model.graph
    for weight in graph.initializer:
        if len(weight.dims) > 1 and weight.data_type == onnx.TensorProto.FLOAT:
            name, half = weight.name, numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            cast = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
    for node in graph.node:
        del node.metadata_props[:]  # stack traces, with this machine's paths
    onnx.save(model, output)
