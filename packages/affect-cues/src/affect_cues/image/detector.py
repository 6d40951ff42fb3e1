"""Find faces, with the built-in model (see training/train_detector.py) or YuNet."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ..runtime import open_model
from ..sources import Sources
from .boxes import Box
from .pixels import Pixels
from .yunet import YuNet

MODEL = Path(__file__).with_name("detector.onnx")
SIDE, LONGEST = 192, 4096
"""The shorter side at which a picture is searched, and the most that the longer one may have."""
CELL, STEP = 8, 32  # pixels of the network's grid, and of its coarsest layer
SURE, LIKELY, FAINT = 0.8, 0.5, 0.2
"""Scores: of a face, of one that may go on a track in a clip, and of one that may in the dark."""

Detector = Callable[[Pixels], list[Box]]


@cache
def load_detector(source: str) -> Detector:
    return BuiltinDetector() if source == Sources.detector else YuNet(source)


class BuiltinDetector:
    def __init__(self) -> None:
        self.session = open_model(MODEL)

    def __call__(self, pixels: Pixels) -> list[Box]:
        height, width, _ = pixels.shape
        scale = min(SIDE / min(height, width), LONGEST / max(height, width), 3)
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        small = cv2.resize(pixels, size, interpolation=how)
        padded = cv2.copyMakeBorder(
            small, 0, -size[1] % STEP, 0, -size[0] % STEP, cv2.BORDER_REPLICATE
        )
        [grid] = self.session.run(None, {"pixels": padded})
        boxes = boxes_in(grid, CELL / scale)
        return [box for box in boxes if 0 < box.x < width and 0 < box.y < height]


def boxes_in(grid: np.ndarray, cell: float) -> list[Box]:
    """The surest first. All cells that point to one face vote on its box."""
    rows, columns = np.nonzero(grid[0] > FAINT)
    scores, across, down, width, height, tilt = grid[:, rows, columns].astype(float)
    places = np.column_stack([columns + 0.5 + across, rows + 0.5 + down, *np.exp([width, height])])
    votes, left, boxes = np.column_stack([cell * places, tilt]), np.ones(len(rows), bool), []
    for best in np.argsort(-scores):
        if left[best]:
            away = np.hypot(*(votes[:, :2] - votes[best, :2]).T)
            same = left & (away < 0.35 * votes[best, 3])
            mean = np.average(votes[same], 0, scores[same] ** 4)
            boxes.append(Box._make([*mean.tolist(), scores[best].item()]))
            left &= ~same
    return boxes
