"""Answers worked out on paper, on pictures that are already 224×224."""

from math import hypot, log, log2, sqrt

import cv2
import numpy as np
import pytest
from affect_cues import InputError, chr_cues, str_cues
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx
from scipy import ndimage, stats
from skimage import data, measure

RED, ORANGE, YELLOW, GREEN = (255, 0, 0), (255, 128, 0), (255, 255, 0), (0, 255, 0)
CYAN, BLUE, BLACK, WHITE = (0, 255, 255), (0, 0, 255), (0, 0, 0), (255, 255, 255)


def bands(*colours):
    """Upright bands of equal width."""
    return np.array([colours], np.uint8).repeat(224 // len(colours), 1).repeat(224, 0)


def cues(picture):
    return chr_cues(picture) | str_cues(picture)


STEP = bands(BLACK, WHITE)
STRIPES = bands(*[BLACK, WHITE] * 112)
SQUARE = np.pad(np.full((101, 101), 255, np.uint8), (60, 63))
ON_PAPER = [
    ("chr_hue_mean", bands(RED), 0),
    ("chr_hue_mean", bands(RED, GREEN), 1 / 3),
    ("chr_hue_mean", bands(BLUE, WHITE), 2 / 3),  # white has no hue
    ("chr_hue_mean", bands(CYAN), 1),
    ("chr_saturation_mean", bands(RED, WHITE), 1 / 2),
    ("chr_value_mean", bands(BLUE, BLACK), 1 / 2),
    ("chr_red_share", bands(RED, WHITE, BLACK, BLUE), 1 / 4),
    ("chr_orange_share", bands(ORANGE, ORANGE, RED, YELLOW), 1 / 2),
    ("chr_blue_share", bands(BLUE, BLUE, BLUE, CYAN), 3 / 4),
    ("chr_hue_std", bands(RED, GREEN), 1),  # the mean vector has length cos 60°
    ("chr_hue_std", bands(RED, CYAN), sqrt(2)),
    ("chr_saturation_std", bands(RED, WHITE), 1 / 2),
    ("chr_value_std", bands(RED, RED, RED, BLACK), sqrt(3) / 4),
    ("chr_hue_skewness", bands(RED, YELLOW), 0),
    # The mean m has tan m = √3/7, so sin 2m = 7√3/26, and sin 2(m − 60°) = −15√3/26.
    ("chr_hue_skewness", bands(RED, RED, RED, YELLOW), (3 * 7 - 15) * sqrt(3) / 26 / 4),
    ("chr_hue_entropy", bands(RED, YELLOW, GREEN, BLUE), 2),
    ("chr_brightness_mean", bands(RED), 76 / 255),  # 0.299, in 8 bits
    ("chr_brightness_std", STEP, 1 / 2),
    ("chr_highlight_share", bands(WHITE, YELLOW, RED, BLACK), 1 / 2),
    ("chr_shadow_share", bands(WHITE, YELLOW, RED, BLACK), 1 / 4),
    ("chr_gradient", STEP, 2 * 4 / 224),  # Sobel gives 4 in two columns
    ("str_edge_density", STEP, 1 / 224),
    ("str_grey_entropy", bands(BLACK, BLACK, WHITE, RED), 1.5),
    ("str_grey_entropy", np.arange(224, dtype=np.uint8)[None].repeat(224, 0), log2(224)),
    ("str_laplacian_variance", STEP, 2 / 224),  # +1 and −1 in one column each
    ("str_laplacian_variance", STRIPES, 4),
    ("str_fractal_ratio", SQUARE, log(400) / log(10_000)),
    ("str_fractal_ratio", bands(BLACK), 0),
    ("str_gabor_std", STEP.transpose(1, 0, 2), 0),  # an odd filter across level stripes
    ("str_noise", STEP, 0),  # every patch has exact twins, and the others weigh nothing
    ("str_sharpness", bands(WHITE), 0),
    ("str_colourfulness", STEP, 0),
    ("str_colourfulness", bands(RED, GREEN), 1 + 0.3 / 2),
    ("str_colourfulness", bands(BLUE, BLACK), 1 / 2 + 0.3 / 2),
    ("str_colourfulness", bands(RED), 0.3 * hypot(1, 1 / 2)),
    ("str_warm_cold_ratio", bands(RED, ORANGE, YELLOW, BLUE), 3 / 4),
    ("str_warm_cold_ratio", bands(GREEN, WHITE), 1 / 2),
    ("str_red_green_balance", bands(RED, RED, RED, GREEN), 1 / 2),
]


@pytest.mark.parametrize(("name", "picture", "value"), ON_PAPER, ids=[row[0] for row in ON_PAPER])
def test_answer_on_paper(name, picture, value):
    assert cues(picture)[name] == approx(value, abs=1e-5)


def test_every_cue_has_an_answer_on_paper():
    assert {name for name, _, _ in ON_PAPER} == set(cues(STEP))


def test_noise_of_faint_stripes():
    # Columns alternate between 100 and 102. Half to three quarters of the neighbours are of the
    # other kind, and weigh exp(−4/49) = 0.92 each, so a pixel moves by 1 level once rounded.
    faint = bands(*[(100,) * 3, (102,) * 3] * 112)
    assert cues(faint)["str_noise"] == approx(1 / 255)


def test_sharpness_of_a_step():
    # The step less its blur rises by 1 at the edge and falls by 1 around it. Sobel multiplies by 8,
    # and the fall that coincides with the rise, about 2/(3√2π) of it, cancels in both.
    assert cues(STEP)["str_sharpness"] == approx(16 * (1 - 2 * 0.129) / 224, rel=0.01)


def test_reds_on_either_side_of_zero_are_alike():
    above, below = (255, 4, 0), (255, 0, 4)  # 1° and 359°
    for picture in (bands(above), bands(below), bands(above, below)):
        values = chr_cues(picture)
        assert values["chr_red_share"] == 1
        for name in ("mean", "std", "skewness", "entropy"):
            assert values[f"chr_hue_{name}"] == approx(0, abs=0.02)


def test_against_scipy_and_scikit_image():
    grey = data.camera()[100:324, 150:374]
    level, values = grey / 255, cues(grey)
    kernel = cv2.getGaborKernel((21, 21), 5, 0, 10, 0.5)
    detail = level - ndimage.gaussian_filter(level, 3, mode="mirror")
    gradients = [ndimage.sobel(detail, axis, mode="mirror") for axis in (0, 1)]
    expected = {
        "str_grey_entropy": measure.shannon_entropy(grey),
        "str_laplacian_variance": ndimage.laplace(level, mode="mirror").var(),
        "str_gabor_std": ndimage.correlate(level, kernel, mode="mirror").std(),
        "str_sharpness": np.hypot(*gradients).mean(),
    }
    assert {name: values[name] for name in expected} == approx(expected, rel=1e-4)


def test_noise_follows_the_full_filter():
    ours, full = [], []
    for deviation in (0, 1, 2, 4):
        grain = np.random.default_rng(0).normal(0, deviation, (224, 224))
        grey = (data.camera()[:224, 100:324] + grain).clip(0, 255).astype(np.uint8)
        ours.append(255 * str_cues(grey)["str_noise"])
        full.append(cv2.absdiff(grey, cv2.fastNlMeansDenoising(grey, h=7)).mean())
    assert ours == approx(full, rel=0.15)
    assert stats.spearmanr(ours, full).statistic == 1


def test_cues_hardly_depend_on_the_files_size():
    photo = data.retina()
    small = cv2.resize(photo, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    assert cues(small) == approx(cues(photo), rel=0.1, abs=0.002)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(np.uint8, st.tuples(st.integers(1, 6), st.integers(1, 6), st.just(3))))
def test_any_picture_gives_values_in_range(picture):
    values = cues(picture)
    assert np.isfinite(list(values.values())).all()
    assert all(0 <= v <= 1 + 1e-9 for name, v in values.items() if name.endswith(("share", "mean")))


def test_a_function_of_one_picture_raises_where_a_table_has_a_status():
    with pytest.raises(InputError, match="picture not found"):
        chr_cues("gone.jpg")
