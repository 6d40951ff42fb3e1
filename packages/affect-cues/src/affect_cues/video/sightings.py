"""All that is measured of the faces in each frame."""

import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..image.boxes import Box, upright
from ..image.detector import FAINT, LIKELY, SURE
from ..image.face import EMOTIONS
from ..image.face_builtin import BuiltinFinder
from ..image.pixels import Pixels
from ..runtime import open_model

MODEL = Path(__file__).with_name("lips.onnx")
MEASURES = ("opening", "yaw", "pitch", "mouth_width", "eye_opening", "brow_height")
SPAN, SIDE = 1.1, 64  # of the lips' model, as in training/train_lips.py
MOST_FACES = 8
SEARCH_EVERY, EMOTIONS_EVERY = 0.25, 0.33  # seconds
UNMOVED = 0.93  # the cosine of the looks in one box, at the last search and now
DARK = 80  # a frame in which nineteen pixels of twenty lie under this level is brightened

ROW = np.dtype(
    [(name, "f4") for name in ("time", *Box._fields, *MEASURES)]
    + [("emotions", "f4", len(EMOTIONS)), ("dark", "?")]
)


class Sighting(NamedTuple):
    """One face in one frame. `look` is a unit vector, which is alike for one person."""

    box: Box
    look: np.ndarray
    row: bytes


class Watcher:
    """Takes one frame after another. It searches for faces now and then, and measures them in all.

    Args:
        every: The most seconds between two searches. A face that moves or changes starts one too.
    """

    def __init__(self, detector: str, every: float = SEARCH_EVERY) -> None:
        (self.finder, self.lips), self.every = _models(detector), every
        self.searched = self.expressed = -math.inf
        self.found: list[tuple[Box, np.ndarray]] = []

    def __call__(self, time: float, pixels: Pixels, *, cut: bool = False) -> list[Sighting]:
        sample = np.sort(pixels[::16, ::16, 1], axis=None)
        if dark := (top := sample[len(sample) * 19 // 20]) < DARK:
            pixels = np.asarray(cv2.convertScaleAbs(pixels, alpha=2 * DARK / max(top, 16)), "u1")
        if not (faces := self._faces(time, pixels, cut, FAINT if dark else LIKELY)):
            return []
        if emotions := time - self.expressed >= EMOTIONS_EVERY:
            self.expressed = time
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        crops = np.array([upright(grey, box, SPAN, SIDE) for box, _ in faces], np.float32)
        [measures], sightings = self.lips.run(None, {"faces": crops}), []
        for (box, look), own in zip(faces, measures, strict=True):
            shares = self.finder.emotions(grey, box) if emotions else math.nan
            row = np.array((time, *box, *own, shares, dark), ROW)
            sightings.append(Sighting(box, look, row.tobytes()))
        return sightings

    def _faces(
        self, time: float, pixels: Pixels, cut: bool, least: float
    ) -> list[tuple[Box, np.ndarray]]:
        if not cut and 0 <= time - self.searched < self.every:
            held = [(box, look_of(pixels, box)) for box, _ in self.found]
            pairs = zip(held, self.found, strict=True)
            if all(now @ then >= UNMOVED for (box, now), (_, then) in pairs if box.score >= SURE):
                return held
        boxes = [box for box in self.finder.detect(pixels) if box.score >= least]
        boxes.sort(key=lambda box: -box.score * box.height)
        self.searched, self.found = time, [(b, look_of(pixels, b)) for b in boxes[:MOST_FACES]]
        return self.found


@cache
def _models(detector: str) -> tuple[BuiltinFinder, Any]:
    return BuiltinFinder(detector), open_model(MODEL)


def look_of(pixels: Pixels, box: Box) -> np.ndarray:
    """The coarse pattern of light and colour on the face. It recognises nobody beyond one clip."""
    patch = cv2.cvtColor(upright(pixels, box, 1, 12), cv2.COLOR_RGB2LAB).astype(np.float32)
    return unit(((patch - patch.mean((0, 1))) * np.array([1, 4, 4], "f4")).ravel())


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(np.linalg.norm(vector), 1e-9)
