"""Runs the expression model that ships in the package (see training/train_face.py)."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..runtime import open_model
from .boxes import Box, upright
from .detector import SURE, load_detector
from .pixels import Pixels

MODEL = Path(__file__).with_name("face.onnx")
FACE_SIDE = 48
FRAME = 1.03  # FER-2013's frame in heights of the box: the median on its padded training faces


class BuiltinFinder:
    def __init__(self, detector: str) -> None:
        self.session, self.detect = open_model(MODEL), load_detector(detector)

    def __call__(self, pixels: Pixels) -> list[tuple[Box, Sequence[float]]]:
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        return [(box, self.emotions(grey, box)) for box in self.detect(pixels) if box.score >= SURE]

    def emotions(self, grey: np.ndarray, box: Box) -> list[float]:
        """Crops as FER-2013 does: upright, with no margin, at 48×48."""
        face = upright(grey, box._replace(y=box.y - 0.03 * box.height), FRAME, FACE_SIDE)
        return self.session.run(None, {"face": face.astype(np.float32)})[0].tolist()
