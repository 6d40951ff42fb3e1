"""The residual of non-local means, estimated from a sample of its pixels and neighbours.

The full filter compares each pixel's 7×7 patch with the 441 patches up to 10 pixels away. Here
only the centres of a 7×7 tiling are filtered, and only 24 neighbours are compared: three rings
of 8, each of which stands for the square of neighbours around it.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STRENGTH = 7
PATCH = 7
_RINGS = (1, 3, 7)
_OFFSETS = np.array([(y, x) for r in _RINGS for y in (-r, 0, r) for x in (-r, 0, r) if y or x])
_STANDS_FOR = np.square(np.abs(_OFFSETS).max(1), dtype=np.float32)[:, None, None]
_CENTRES = np.s_[..., PATCH // 2 :: PATCH, PATCH // 2 :: PATCH]


def noise(grey: np.ndarray) -> float:
    """The mean absolute change, in grey levels, of a uint8 plane whose sides are multiples of 7."""
    height, width = grey.shape
    reach = max(_RINGS)
    padded = np.pad(grey, reach, "reflect").astype(np.float32)
    rows, columns = (_OFFSETS + reach).T
    differences = sliding_window_view(padded, grey.shape)[rows, columns]
    differences -= grey.astype(np.float32)
    bands = differences.reshape(-1, PATCH, width)
    by_column = np.einsum("bij,bij->bj", bands, bands)
    tiles = width // PATCH, len(by_column)
    distances = cv2.resize(by_column, tiles, interpolation=cv2.INTER_AREA) / PATCH
    weights = _STANDS_FOR * np.exp(-distances.reshape(-1, height // PATCH, tiles[0]) / STRENGTH**2)
    change = (weights * differences[_CENTRES]).sum(0) / (1 + weights.sum(0))
    return float(np.abs(np.rint(change)).mean())
