"""The picture cues as one would first write them: direct library calls at default settings.

The definitions and the expression model are affect-cues' own, so values can be compared. Faces
are found as DeepFace finds them by default, with the Haar cascade of OpenCV 4.
"""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np
import onnxruntime
from affect_cues import IMAGE_GROUPS
from PIL import Image

COLUMNS = [name for group in IMAGE_GROUPS.values() for name in group]


@cache
def models():
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    weights = files("affect_cues") / "image" / "face.onnx"
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # by default its idle threads spin, and slow this baseline
    return cascade, onnxruntime.InferenceSession(weights.read_bytes(), options)


def plain_image_cues(path):
    """The 33 values in the order of COLUMNS."""
    rgb = np.asarray(Image.open(path).convert("RGB"))
    emotions = face(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
    rgb = cv2.resize(rgb, (224, 224), interpolation=cv2.INTER_AREA)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    hue, saturation, value = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV))
    hues = 2.0 * hue[(saturation >= 38) & (value >= 38)]
    values = [*emotions, *colour(hues, saturation / 255, value / 255, grey / 255)]
    return np.array([*values, *structure(grey), *balances(rgb / 255, hues)])


def face(grey):
    cascade, expressions = models()
    boxes = np.reshape(cascade.detectMultiScale(grey), (-1, 4))
    if not len(boxes):
        return np.zeros(7)
    crops = [cv2.resize(grey[y : y + h, x : x + w], (48, 48)) for x, y, w, h in boxes]
    emotions = [expressions.run(None, {"face": crop.astype(np.float32)})[0] for crop in crops]
    return np.average(emotions, axis=0, weights=boxes[:, 2] ** 2)


def colour(hues, saturation, value, luma):
    mean = deviation = skewness = 0
    if len(hues):
        angles = np.radians(hues)
        cos, sin = np.cos(angles).mean(), np.sin(angles).mean()
        mean = np.arctan2(sin, cos)
        deviation = np.sqrt(2 * max(1 - np.hypot(cos, sin), 0))
        skewness = np.sin(2 * (mean - angles)).mean()
    return [
        abs(mean) / np.pi,
        saturation.mean(),
        value.mean(),
        np.sum((hues > 345) | (hues < 15)) / luma.size,
        np.sum((hues > 15) & (hues < 45)) / luma.size,
        np.sum((hues > 195) & (hues < 255)) / luma.size,
        deviation,
        saturation.std(),
        value.std(),
        skewness,
        entropy(np.histogram((hues + 5) % 360, 36, (0, 360))[0]),
        luma.mean(),
        luma.std(),
        np.mean(luma > 0.8),
        np.mean(luma < 0.2),
        gradient(value),
    ]


def structure(grey):
    luma = grey / 255
    _, bright = cv2.threshold(grey, 0, 255, cv2.THRESH_BINARY + cv2.THRESH_OTSU)
    contours, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    shapes = [(cv2.contourArea(c), cv2.arcLength(c, True)) for c in contours]
    area, perimeter = max(shapes, default=(0, 0))
    return [
        np.mean(cv2.Canny(grey, 50, 150) > 0),
        entropy(np.bincount(grey.ravel())),
        cv2.Laplacian(luma, cv2.CV_64F).var(),
        np.log(perimeter) / np.log(area) if area > 1 else 0,
        cv2.filter2D(luma, -1, cv2.getGaborKernel((21, 21), 5, 0, 10, 0.5)).std(),
        cv2.absdiff(grey, cv2.fastNlMeansDenoising(grey, h=7)).mean() / 255,
        gradient(luma - cv2.GaussianBlur(luma, (0, 0), 3)),
    ]


def balances(rgb, hues):
    red, green, blue = cv2.split(rgb)
    rg, yb = red - green, (red + green) / 2 - blue
    warm, cold = np.sum((hues > 315) | (hues < 75)), np.sum((hues > 135) & (hues < 285))
    return [
        np.hypot(rg.std(), yb.std()) + 0.3 * np.hypot(rg.mean(), yb.mean()),
        warm / (warm + cold) if warm + cold else 0.5,
        rg.mean(),
    ]


def entropy(counts):
    return -sum(p * np.log2(p) for p in counts[counts > 0] / counts.sum())


def gradient(plane):
    return np.hypot(cv2.Sobel(plane, -1, 1, 0), cv2.Sobel(plane, -1, 0, 1)).mean()
