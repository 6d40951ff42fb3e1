"""The residual of non-local means, estimated from a sample of its pixels and neighbours.

The full filter compares each pixel's 7×7 patch with the 441 patches up to 10 pixels away. Here
only the centres of a 7×7 tiling are filtered, and only 24 neighbours are compared: three rings
of 8, which stand for the 8, 72 and 360 neighbours that are 1, 2 to 4 and 5 to 10 pixels away.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STRENGTH = 7
PATCH = 7
_OFFSETS = np.array(
    [(y, x) for ring in (1, 3) for y in (-ring, 0, ring) for x in (-ring, 0, ring) if y or x]
    + [(y, x) for a, b in ((4, 7), (7, 4)) for y in (-a, a) for x in (-b, b)]
)
_STANDS_FOR = np.repeat(np.array([1, 9, 45], np.float32), 8)[:, None, None]
_CENTRES = np.s_[..., PATCH // 2 :: PATCH, PATCH // 2 :: PATCH]


def noise(grey: np.ndarray) -> float:
    """The mean absolute change, in grey levels, of a uint8 plane whose sides are multiples of 7."""
    height, width = grey.shape
    reach = _OFFSETS.max()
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
