"""The paper's source of the `face` group: DeepFace, with its own search and alignment."""

import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from threading import Lock

import numpy as np

from ..errors import InputError
from .boxes import Box
from .pixels import Pixels

LABELS = ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral")


class DeepFaceFinder:
    def __init__(self) -> None:
        # DeepFace prints, and stdout may be the user's table. Its import silences all warnings.
        with redirect_stdout(sys.stderr), warnings.catch_warnings():
            try:
                from deepface import DeepFace
                from deepface.modules.exceptions import FaceNotDetected
            except ImportError as error:
                raise InputError(
                    f"DeepFace cannot be imported ({error})."
                    " Run: pip install 'affect-cues[deepface]'"
                ) from error
            try:
                DeepFace.build_model("Emotion", task="facial_attribute")
            except ValueError as error:
                raise InputError(f"DeepFace's emotion model did not load. {error}") from error
        self.analyze, self.no_face = DeepFace.analyze, FaceNotDetected
        self.lock = Lock()  # DeepFace shares one cascade among threads

    def __call__(self, pixels: Pixels) -> list[tuple[Box, Sequence[float]]]:
        bgr = np.ascontiguousarray(pixels[..., ::-1])
        try:
            with self.lock:  # without enforce_detection, it scores a whole picture as a face
                faces = self.analyze(bgr, ["emotion"], enforce_detection=True, silent=True)
        except self.no_face:
            return []
        return [
            (
                _box(*(face["region"][key] for key in "xywh")),
                [float(face["emotion"][label]) / 100 for label in LABELS],
            )
            for face in faces
        ]


def _box(left: int, top: int, width: int, height: int) -> Box:
    return Box(left + width / 2, top + height / 2, width, height)
