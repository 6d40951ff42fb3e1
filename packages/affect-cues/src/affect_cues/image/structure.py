"""The `str` group: edges, texture and noise, and the three balances of colour."""

import math

import cv2
import numpy as np

from ..columns import Cue
from .noise import noise
from .pixels import Pixels
from .read import PictureSource, require_pixels
from .square import Square, entropy, mean_and_deviation, mean_gradient

_PAPER = "CogSent, section 3.1.1"
CUES = (
    Cue("str_edge_density", "Share of Canny edge pixels (thresholds 50, 150)", "0 to 1", _PAPER),
    Cue("str_grey_entropy", "Entropy of luma in 256 bins, in bits", "0 to 8", _PAPER),
    Cue("str_laplacian_variance", "Variance of the Laplacian of luma", "0 to 16", _PAPER),
    Cue(
        "str_fractal_ratio",
        "log perimeter / log area of the largest Otsu contour; 0 if there is none",
        "0 or more; 0.63 for the whole frame",
        "CogSent, eq. 5",
    ),
    Cue(
        "str_gabor_std",
        "Standard deviation of the Gabor response to upright stripes 10 pixels apart",
        "0 or more",
        _PAPER,
    ),
    Cue("str_noise", "Mean change of luma under non-local means (strength 7)", "0 to 1", _PAPER),
    Cue(
        "str_sharpness",
        "Mean Sobel gradient of luma minus its Gaussian blur (σ 3)",
        "0 or more",
        "CogSent, eq. 5",
    ),
    Cue(
        "str_colourfulness",
        "Spread and strength of the opponent colours; 0 for grey",
        "0 to 1.42",
        "Hasler and Süsstrunk's measure, in place of the paper's second mean saturation",
    ),
    Cue(
        "str_warm_cold_ratio",
        "Warm pixels (hue 315° to 75°) over warm and cold (135° to 285°); 0.5 if there are none",
        "0 to 1",
        _PAPER,
    ),
    Cue("str_red_green_balance", "Mean of red minus green", "-1 to 1", _PAPER),
)

# At 0° the 21×21 Gabor kernel (σ 5, wavelength 10, γ 0.5) is a row times a column.
_TAPS = np.arange(-10, 11)
_GABOR_ROW = np.exp(-(_TAPS**2) / 50) * np.sin(2 * np.pi * _TAPS / 10)
_GABOR_COLUMN = np.exp(-((0.5 * _TAPS) ** 2) / 50)


def str_cues(picture: PictureSource) -> dict[str, float]:
    """The 10 structure cues of one RGB array, or of anything that `read_picture` reads.

    >>> str_cues(np.zeros((9, 9, 3), np.uint8))["str_edge_density"]
    0.0
    """
    return str_of_square(Square.of(require_pixels(picture)))


def str_of_square(square: Square) -> dict[str, float]:
    luma = square.luma
    level = luma.astype(np.float32) / 255
    gabor = cv2.sepFilter2D(level, -1, _GABOR_ROW, _GABOR_COLUMN)
    colourfulness, red_green = _opponent_colours(square.rgb)
    warm, cold = square.hue_share(315, 75), square.hue_share(135, 285)
    values = (
        np.count_nonzero(cv2.Canny(luma, 50, 150)) / luma.size,
        entropy(np.bincount(luma.ravel())),
        mean_and_deviation(cv2.Laplacian(level, -1))[1] ** 2,
        _fractal_ratio(luma),
        mean_and_deviation(gabor)[1],
        noise(luma) / 255,
        mean_gradient(level - cv2.GaussianBlur(level, (0, 0), 3)),
        colourfulness / 255,
        warm / (warm + cold) if warm + cold else 0.5,
        red_green / 255,
    )
    return {cue.name: float(value) for cue, value in zip(CUES, values, strict=True)}


def _fractal_ratio(luma: np.ndarray) -> float:
    _, bright = cv2.threshold(luma, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    contours, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = max(contours, key=cv2.contourArea, default=None)
    if largest is None or (area := cv2.contourArea(largest)) <= 1:
        return 0
    return math.log(cv2.arcLength(largest, closed=True)) / math.log(area)


def _opponent_colours(rgb: Pixels) -> tuple[float, float]:
    """Colourfulness, and the mean of red minus green."""
    red, green, blue = cv2.split(rgb.astype(np.float32))
    means, deviations = zip(
        mean_and_deviation(red - green), mean_and_deviation((red + green) / 2 - blue), strict=True
    )
    return math.hypot(*deviations) + 0.3 * math.hypot(*means), means[0]
