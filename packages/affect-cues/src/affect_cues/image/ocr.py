"""Find and read lines of text with the PP-OCRv6 models that come with rapidocr.

rapidocr's own pipeline enlarges, pads, logs and may download. We take only its models and its two
decoders, which keep no state between calls.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..runtime import open_model
from .pixels import Pixels

SEARCH_AREAS = (200_000, 900_000)  # pixels; the second is for when small print or none is found
SMALL_PRINT = 15  # the height of a box in the searched copy
LONGEST_SIDE = 8192
LINE_HEIGHT = 48  # what the reading model takes
SPACE_ODDS = 30  # in narrow capitals, the model is far too slow to see a space
ICON = re.compile(r"(?<![^ -~])[\u4e00-\u9fff](?![^ -~])")  # read as a lone Chinese character
LOADING = Lock()


@dataclass(eq=False)
class Line:
    """A line of text. Its four corners run clockwise from the top left; `read` gives the text."""

    pixels: Pixels
    corners: np.ndarray
    text: str = ""
    confidence: float = 0

    def __post_init__(self) -> None:
        self.left, self.top = self.corners.min(0).tolist()
        self.right, self.bottom = self.corners.max(0).tolist()
        self.x, self.y = self.corners.mean(0).tolist()
        along, down = self.corners[[1, 3]] - self.corners[0]
        self.width, self.height = max(1, float(np.hypot(*along))), max(1, float(np.hypot(*down)))
        self.tilt = abs(float(np.degrees(np.arctan2(along[1], along[0]))))
        self.length = self.width / self.height  # about half the number of letters

    @cached_property
    def crop(self) -> np.ndarray:
        width, height = round(self.width), round(self.height)
        upright = np.array([(0, 0), (width, 0), (0, height)], np.float32)
        turn = cv2.getAffineTransform(self.corners[[0, 1, 3]], upright)
        return cv2.warpAffine(self.pixels, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)

    @cached_property
    def contrast(self) -> float:
        """From the darkest to the brightest pixels, 0 to 255, in the channel where that is most."""
        dark, bright = np.percentile(self.crop, (2, 98), axis=(0, 1))
        return float((bright - dark).max())

    def read(self) -> None:
        models = _models()
        size = max(16, round(LINE_HEIGHT * self.length)), LINE_HEIGHT
        letters = _run(models.reader, _resized(self.crop, *size))
        blank, space = letters[..., 0], letters[..., -1]
        space[(blank > 0.5) & (space * SPACE_ODDS > blank)] = 1
        [(text, self.confidence)], _ = models.to_text(letters)
        self.text = " ".join(ICON.sub(" ", text).split())


def find_lines(pixels: Pixels) -> list[Line]:
    """The lines of text, from the top down and not yet read."""
    height, width, _ = pixels.shape
    for area in SEARCH_AREAS:
        scale = min(1, (area / (width * height)) ** 0.5, LONGEST_SIDE / max(width, height))
        size = (max(32, 32 * round(side * scale / 32)) for side in (width, height))
        models = _models()
        boxes, _ = models.to_boxes(_run(models.finder, _resized(pixels, *size)), (height, width))
        lines = [Line(pixels, corners) for corners in boxes]
        small = sum(line.length for line in lines if line.height * scale < SMALL_PRINT)
        if scale > 0.7 or small < sum(line.length for line in lines) / 2:
            break
    return sorted(_joined(lines), key=lambda line: line.y)


def _joined(pieces: list[Line]) -> list[Line]:
    """Large words are often found one by one. Read as one line, they get their spaces right."""
    lines: list[Line] = []
    for piece in sorted(pieces, key=lambda piece: piece.left):
        for index, line in enumerate(lines):
            low, high = sorted((line.height, piece.height))
            in_row = abs(line.y - piece.y) < 0.35 * low and high < 1.5 * low
            if in_row and piece.left - line.right < 0.6 * low:
                top, bottom = min(line.top, piece.top), max(line.bottom, piece.bottom)
                left, right = line.left, max(line.right, piece.right)
                corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
                lines[index] = Line(line.pixels, np.array(corners, np.float32))
                break
        else:
            lines.append(piece)
    return lines


def _resized(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    method = cv2.INTER_AREA if height < 0.8 * len(pixels) else cv2.INTER_LINEAR
    return cv2.resize(pixels, (width, height), interpolation=method)


def _run(model: Any, pixels: np.ndarray) -> np.ndarray:
    bgr = pixels.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C")
    return model.run(None, {"x": bgr / 127.5 - 1})[0]


class Models(NamedTuple):
    finder: Any
    to_boxes: Any
    reader: Any
    to_text: Any


def _models() -> Models:
    with LOADING:  # or every thread would load its own
        return _load()


@cache
def _load() -> Models:
    import rapidocr

    folder = Path(rapidocr.__file__).parent / "models"
    finder = open_model(folder / "PP-OCRv6_det_small.onnx")
    reader = open_model(folder / "PP-OCRv6_rec_small.onnx")

    from rapidocr.ch_ppocr_det.utils import DBPostProcess
    from rapidocr.ch_ppocr_rec.utils import CTCLabelDecode

    to_boxes = DBPostProcess(
        box_thresh=0.5, max_candidates=1000, unclip_ratio=1.6, use_dilation=True
    )
    alphabet = reader.get_modelmeta().custom_metadata_map["character"].splitlines()
    return Models(finder, to_boxes, reader, CTCLabelDecode(alphabet))
