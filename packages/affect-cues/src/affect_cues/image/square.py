"""The 224×224 copy on which colour and texture are measured, and the planes that both need."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from .pixels import Pixels

SIDE = 224
LEAST_COLOURED = 38  # of 255, for both saturation and value: below it a hue is mostly noise
DEGREES = np.arange(0, 360, 2)  # OpenCV's 180 hues


@dataclass(frozen=True, eq=False)
class Square:
    """A picture at 224×224.

    Attributes:
        hue_shares: For each of `DEGREES`, the share of all pixels that are coloured and have it.
    """

    rgb: Pixels
    luma: np.ndarray
    saturation: np.ndarray
    value: np.ndarray
    hue_shares: NDArray[np.float64]

    @classmethod
    def of(cls, pixels: Pixels) -> "Square":
        rgb = np.asarray(cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.uint8)
        hue, saturation, value = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV))
        coloured = np.minimum(saturation, value) >= LEAST_COLOURED
        shares = np.bincount(hue[coloured], minlength=len(DEGREES)) / hue.size
        return cls(rgb, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), saturation, value, shares)

    def hue_share(self, start: int, stop: int) -> float:
        """The share of pixels whose hue is from `start` up to `stop` degrees, which may wrap."""
        return float(self.hue_shares[(DEGREES - start) % 360 < (stop - start) % 360].sum())


def mean_and_deviation(plane: np.ndarray) -> tuple[float, float]:
    mean, deviation = cv2.meanStdDev(plane)
    return mean.item(), deviation.item()


def entropy(counts: np.ndarray) -> float:
    """Shannon entropy in bits (eq. 3); 0 for an empty histogram."""
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log2(1 / shares))


def mean_gradient(plane: np.ndarray) -> float:
    """The mean length of the 3×3 Sobel gradient (eq. 4)."""
    across, down = cv2.Sobel(plane, cv2.CV_32F, 1, 0), cv2.Sobel(plane, cv2.CV_32F, 0, 1)
    return float(np.sqrt(across * across + down * down).mean())
