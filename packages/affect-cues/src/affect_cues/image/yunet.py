"""YuNet (Wu, Peng and Yu, 2023), the built-in detector's teacher, from its ONNX file."""

import cmath
from functools import cache
from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from ..errors import InputError
from ..sources import hub_name
from .boxes import Box
from .pixels import Pixels

HUB_FILE = "face_detection_yunet_2023mar.onnx"
SCORES = (0.5, 0.8, 1), (0.2, 0.8, 1)
"""Its scores, and those of the built-in detector that mean as much."""


@cache
def yunet_file(source: str) -> Path:
    """The file itself, or the copy of a hub model's file on this machine."""
    if Path(source).is_file():
        return Path(source)
    name, revision = hub_name(source)
    try:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(name, HUB_FILE, revision=revision))
    except Exception as error:  # the hub and its HTTP client share no class
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"The detector {source} is no file, and could not be had from the hub: {cause}. Name "
            "YuNet's .onnx file, or install huggingface-hub and name opencv/face_detection_yunet."
        ) from error


class YuNet:
    def __init__(self, source: str) -> None:
        # From memory, as OpenCV on Windows opens no path with letters beyond ASCII.
        weights, none = np.fromfile(yunet_file(source), np.uint8), np.zeros(0, np.uint8)
        self.lock = Lock()  # it serves one thread at a time
        try:
            self.model = cv2.FaceDetectorYN.create("onnx", weights, none, (64, 64), SCORES[0][0])
            self(np.zeros((64, 64, 3), np.uint8))
        except cv2.error as error:
            raise InputError(f"{source} is damaged, or is not YuNet's .onnx file.") from error

    def __call__(self, pixels: Pixels) -> list[Box]:
        with self.lock:
            self.model.setInputSize(pixels.shape[1::-1])
            _, found = self.model.detect(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
        return [] if found is None else [_box(row) for row in found.tolist()]


def _box(row: list[float]) -> Box:
    left, top, width, height, *points, score = row
    right_eye, left_eye, _, right_corner, left_corner = map(complex, points[::2], points[1::2])
    down = (right_corner + left_corner - right_eye - left_eye) / 2
    tilt = cmath.phase(left_eye - right_eye - 1j * down)  # the eyes alone fail in a profile
    return Box(left + width / 2, top + height / 2, width, height, tilt, np.interp(score, *SCORES))
