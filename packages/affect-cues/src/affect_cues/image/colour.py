"""The `chr` group: colour and light."""

from typing import SupportsFloat

import numpy as np

from ..columns import Cue
from .read import PictureSource, require_pixels
from .square import DEGREES, Square, entropy, mean_and_deviation, mean_gradient

_PAPER = "CogSent, section 3.1.1"
_CIRCULAR = f"{_PAPER}, with circular statistics"
CUES = (
    Cue(
        "chr_hue_mean",
        "Angle between the mean hue and red: 0 is red, 1/3 yellow or magenta, 1 cyan",
        "0 to 1",
        _CIRCULAR,
    ),
    Cue("chr_saturation_mean", "Mean HSV saturation", "0 to 1", _PAPER),
    Cue("chr_value_mean", "Mean HSV value", "0 to 1", _PAPER),
    Cue("chr_red_share", "Share of red pixels (hue 345° to 15°)", "0 to 1", _PAPER),
    Cue("chr_orange_share", "Share of orange pixels (hue 15° to 45°)", "0 to 1", _PAPER),
    Cue("chr_blue_share", "Share of blue pixels (hue 195° to 255°)", "0 to 1", _PAPER),
    Cue("chr_hue_std", "Angular deviation of hue, in radians", "0 to √2", _CIRCULAR),
    Cue("chr_saturation_std", "Standard deviation of HSV saturation", "0 to 0.5", _PAPER),
    Cue("chr_value_std", "Standard deviation of HSV value", "0 to 0.5", _PAPER),
    Cue(
        "chr_hue_skewness",
        "Mean of sin 2(mean hue − hue): positive when a near tail of hues lies above the mean",
        "-1 to 1",
        _CIRCULAR,
    ),
    Cue("chr_hue_entropy", "Entropy of hue in 36 bins, in bits", "0 to 5.17", "CogSent, eq. 3"),
    Cue("chr_brightness_mean", "Mean luma", "0 to 1", _PAPER),
    Cue("chr_brightness_std", "Standard deviation of luma", "0 to 0.5", _PAPER),
    Cue("chr_highlight_share", "Share of pixels with luma above 0.8", "0 to 1", _PAPER),
    Cue("chr_shadow_share", "Share of pixels with luma below 0.2", "0 to 1", _PAPER),
    Cue("chr_gradient", "Mean Sobel gradient of HSV value", "0 to 4.48", "CogSent, eq. 4"),
)


def chr_cues(picture: PictureSource) -> dict[str, float]:
    """The 16 colour and light cues of one RGB array, or of anything that `read_picture` reads.

    >>> chr_cues(np.full((9, 9, 3), (255, 0, 0), np.uint8))["chr_red_share"]
    1.0
    """
    return chr_of_square(Square.of(require_pixels(picture)))


def chr_of_square(square: Square) -> dict[str, float]:
    hue_mean, hue_std, hue_skewness = _hue_moments(square.hue_shares)
    (saturation_mean, saturation_std), (value_mean, value_std), (luma_mean, luma_std) = (
        np.divide(mean_and_deviation(plane), 255)
        for plane in (square.saturation, square.value, square.luma)
    )
    hue_bins = np.roll(square.hue_shares, 2).reshape(36, 5).sum(1)  # red is mid-bin, not an edge
    values: tuple[SupportsFloat, ...] = (
        hue_mean,
        saturation_mean,
        value_mean,
        square.hue_share(345, 15),
        square.hue_share(15, 45),
        square.hue_share(195, 255),
        hue_std,
        saturation_std,
        value_std,
        hue_skewness,
        entropy(hue_bins),
        luma_mean,
        luma_std,
        np.mean(square.luma > 204),
        np.mean(square.luma < 51),
        mean_gradient(square.value) / 255,
    )
    return {cue.name: float(value) for cue, value in zip(CUES, values, strict=True)}


def _hue_moments(shares: np.ndarray) -> tuple[float, float, float]:
    """Mean, deviation and skewness of the hues as angles; zeros for a grey picture."""
    if not shares.any():
        return 0, 0, 0
    weights, angles = shares / shares.sum(), np.radians(DEGREES)
    resultant = np.round(weights @ np.exp(1j * angles), 14) + 0  # opposite hues cancel exactly
    mean = float(np.angle(resultant))
    deviation = np.sqrt(2 * max(1 - abs(resultant), 0))
    return abs(mean) / np.pi, deviation, weights @ np.sin(2 * (mean - angles))
