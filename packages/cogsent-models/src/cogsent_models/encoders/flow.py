"""Optical flow between a face's frames, and its form as bytes beside their pixels."""

from itertools import pairwise
from typing import Any

import cv2
import numpy as np

FLOW_SIDE = 28
FLOW_WIDTH = 2 * FLOW_SIDE**2
"""A face's token ends with the flow, averaged into FLOW_SIDE × FLOW_SIDE cells."""
STILL, LEVELS_A_PIXEL = 128, 4


def dis_flow(faces: np.ndarray) -> np.ndarray:
    """RGB (T, size, size, 3) -> (T - 1, size, size, 2), in pixels (Kroeger et al., 2016)."""
    dis: Any = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    greys = [cv2.cvtColor(face, cv2.COLOR_RGB2GRAY) for face in faces]
    return np.array([dis.calc(one, other, None) for one, other in pairwise(greys)])


def with_flow(faces: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """(T, size, size, 5) uint8. Each frame has the flow that led to it, and the first has none."""
    levels = np.concatenate([np.zeros_like(flow[:1]), flow]) * LEVELS_A_PIXEL + STILL
    return np.concatenate([faces, levels.round().clip(0, 255).astype(np.uint8)], axis=3)


def flow_of_levels(levels: Any) -> Any:
    return (levels - STILL) / LEVELS_A_PIXEL
