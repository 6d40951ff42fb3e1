"""Find frontal faces with OpenCV's Haar cascades: a sparse search, then a close look at each hit.

A dense search spends nearly all of its time on places with no face. Here a cascade without its last
stages, which forgives a badly placed window, visits few places and sizes. A second, whole cascade
searches densely around each hit, which drops most false ones and fits the box.
"""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np

from ..errors import InputError

WINDOW = 24  # pixels; the first cascade's window, and so the smallest face
SIZES = tuple(0.125 * 1.25**step for step in range(10))  # of the shorter side
STAGES = 19  # of the first cascade's 25
VOTES = 3  # hits that the close look needs
MARGIN = 1.6  # the close look covers this many widths of the candidate ...
CLOSE_UP = 96  # ... at this many pixels
FRAME = 0.91  # FER-2013's frame over the box found: the median on its padded training faces


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies in the other."""
        across = min(self.left + self.width, other.left + other.width) - max(self.left, other.left)
        down = min(self.top + self.height, other.top + other.height) - max(self.top, other.top)
        return max(across, 0) * max(down, 0) / min(self.area, other.area)

    def scaled(self, factor: float) -> "Box":
        """About its centre."""
        shift = (1 - factor) / 2
        left, top = self.left + shift * self.width, self.top + shift * self.height
        return Box(left, top, factor * self.width, factor * self.height)

    @property
    def area(self) -> float:
        return self.width * self.height


_idle: SimpleQueue[tuple[Any, Any]] = SimpleQueue()  # a cascade serves one thread at a time


def search(grey: np.ndarray) -> list[Box]:
    """The boxes, in pixels, of the faces from about a tenth of the shorter side upwards."""
    try:
        sparse, dense = _idle.get_nowait()
    except Empty:
        sparse, dense = _cascade("default", STAGES), _cascade("alt2")
    found: list[Box] = []
    for candidate in _candidates(grey, sparse):
        if not _taken(candidate, found):
            box = _look_closely(grey, candidate, dense)
            if box and not _taken(box, found):
                found.append(box)
    _idle.put((sparse, dense))
    return [box.scaled(FRAME) for box in found]


def crop(grey: np.ndarray, box: Box, side: int) -> np.ndarray:
    """The box as a square of `side` pixels. Past the picture's edge, the edge repeats."""
    centre = box.left + (box.width - 1) / 2, box.top + (box.height - 1) / 2
    patch = cv2.getRectSubPix(grey, (round(box.width), round(box.height)), centre)
    how = cv2.INTER_AREA if len(patch) > side else cv2.INTER_LINEAR
    return cv2.resize(patch, (side, side), interpolation=how)


def _taken(box: Box, found: list[Box]) -> bool:
    return any(box.overlap(other) > 0.5 for other in found)


def _candidates(grey: np.ndarray, cascade: Any) -> Iterator[Box]:
    """Large ones first, as a face's parts can pass for smaller faces."""
    if min(grey.shape) < WINDOW:
        return
    for scale in sorted({max(size * min(grey.shape) / WINDOW, 1) for size in SIZES}, reverse=True):
        level = cv2.resize(grey, None, fx=1 / scale, fy=1 / scale)
        # One size a call: over several, OpenCV would visit four times as many places.
        hits = cascade.detectMultiScale(level, 2, minNeighbors=0, maxSize=(WINDOW, WINDOW))
        yield from sorted(Box(*(hit * scale).tolist()) for hit in hits)


def _look_closely(grey: np.ndarray, candidate: Box, cascade: Any) -> Box | None:
    around = candidate.scaled(MARGIN)
    hits, votes = cascade.detectMultiScale2(
        crop(grey, around, CLOSE_UP), 1.1, VOTES - 1, minSize=(CLOSE_UP // 2,) * 2
    )
    if not len(hits):
        return None
    _, best = max(zip(votes, (hits * around.width / CLOSE_UP).tolist(), strict=True))
    return Box(around.left + best[0], around.top + best[1], best[2], best[3])


def _cascade(name: str, stages: int | None = None) -> Any:
    # From memory, as OpenCV on Windows opens no path with letters beyond ASCII.
    text = _description(name, stages)
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


@cache
def _description(name: str, stages: int | None) -> str:
    file = files("cv2") / "data" / f"haarcascade_frontalface_{name}.xml"
    if not (file.is_file() and hasattr(cv2, "CascadeClassifier")):
        raise InputError(
            "This OpenCV has no Haar cascades, as it is version 5 or two builds are installed."
            ' Uninstall every opencv-* package, then run: pip install "opencv-python-headless<5"'
        )
    root = ElementTree.fromstring(file.read_bytes())
    for all_stages in root.iter("stages"):
        all_stages[:] = all_stages[:stages]
    return ElementTree.tostring(root, "unicode", xml_declaration=True)
