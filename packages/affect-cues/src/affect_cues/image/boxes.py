"""Where a face is, and the upright square around it."""

import cmath
from typing import NamedTuple

import cv2
import numpy as np


class Box(NamedTuple):
    """In pixels. `x` and `y` are its centre, and `tilt` turns it clockwise, in radians."""

    x: float
    y: float
    width: float
    height: float
    tilt: float = 0.0
    score: float = 1.0

    @property
    def corners(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom, without the tilt."""
        across, down = self.width / 2, self.height / 2
        return self.x - across, self.y - down, self.x + across, self.y + down

    def overlap(self, other: "Box") -> float:
        """The intersection over the union.

        >>> Box(1, 1, 2, 2).overlap(Box(2, 1, 2, 2))
        0.3333333333333333
        """
        (left, top, right, bottom), (x0, y0, x1, y1) = self.corners, other.corners
        shared = max(min(right, x1) - max(left, x0), 0) * max(min(bottom, y1) - max(top, y0), 0)
        return shared / (self.width * self.height + other.width * other.height - shared)


def upright(pixels: np.ndarray, box: Box, span: float, side: int) -> np.ndarray:
    """A square of `span` heights of the box, at `side` pixels. The picture's edge repeats."""
    fineness = int(np.clip(span * box.height / side + 0.6, 1, 6))  # or the warp would skip pixels
    size = side * fineness
    step = cmath.rect(span * box.height / size, box.tilt)
    start = complex(box.x - 0.5, box.y - 0.5) - step * complex(size - 1, size - 1) / 2
    matrix = np.array([[step.real, -step.imag, start.real], [step.imag, step.real, start.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(pixels, matrix, (size, size), None, flags, cv2.BORDER_REPLICATE)
    return cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA)
