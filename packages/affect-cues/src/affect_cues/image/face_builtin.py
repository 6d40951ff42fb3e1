"""Runs the expression model that ships in the package (see training/train_face.py)."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..runtime import open_model
from .pixels import Pixels
from .search import Box, crop, search

MODEL = Path(__file__).with_name("face.onnx")
FACE_SIDE = 48


class BuiltinFinder:
    """Crops as FER-2013 does: the face's box with no margin, grey, at 48×48."""

    def __init__(self) -> None:
        self.session = open_model(MODEL)

    def __call__(self, pixels: Pixels) -> list[tuple[Box, Sequence[float]]]:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        return [(box, self.emotions(crop(grey, box, FACE_SIDE))) for box in search(grey)]

    def emotions(self, face: np.ndarray) -> list[float]:
        return self.session.run(None, {"face": face.astype(np.float32)})[0].tolist()
