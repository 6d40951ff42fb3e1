"""The `face` group: the expressions of the faces in a picture."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..columns import Cue
from ..sources import Sources
from .boxes import Box
from .pixels import Pixels
from .read import PictureSource, require_pixels

EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise", "neutral")
CUES = tuple(
    Cue(
        f"face_{emotion}",
        "Probability that a face "
        + ("is neutral" if emotion == "neutral" else f"shows {emotion}")
        + ", averaged over faces by area",
        "0 to 1; the seven sum to 1; missing with no face",
        "A classifier trained on FER-2013 (Goodfellow et al., 2013)",
    )
    for emotion in EMOTIONS
)

# Pixels to each face's box in pixels and its probabilities in the order of EMOTIONS
Finder = Callable[[Pixels], list[tuple[Box, Sequence[float]]]]


@dataclass(frozen=True)
class Face:
    """One face.

    Attributes:
        box: Left, top, right and bottom, as fractions of the upright picture's width and height.
        emotions: The probability of each of the seven emotions. They sum to 1.
    """

    box: tuple[float, float, float, float]
    emotions: dict[str, float]

    @property
    def area(self) -> float:
        """The share of the picture that the box covers, which is its weight in the cues."""
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top)


def find_faces(picture: PictureSource, *, sources: Sources = Sources()) -> list[Face]:
    """Each face's box and emotions, largest first, in anything that `read_picture` reads.

    The built-in model turns each face upright, crops it to FER-2013's frame of 48×48 grey pixels,
    and scores it together with its mirror image.
    """
    return faces_of_pixels(require_pixels(picture), load_finder(sources))


def face_cues(picture: PictureSource, *, sources: Sources = Sources()) -> dict[str, float]:
    """The 7 expression cues of one RGB array, or of anything that `read_picture` reads.

    >>> face_cues(np.zeros((99, 99, 3), np.uint8))["face_joy"]
    nan
    """
    return mean_emotions(find_faces(picture, sources=sources))


@cache
def load_finder(sources: Sources) -> Finder:
    """The built-in model or DeepFace. Each imports only its own runtime."""
    if sources.face == "builtin":
        from .face_builtin import BuiltinFinder

        return BuiltinFinder(sources.detector)
    from .face_deepface import DeepFaceFinder

    return DeepFaceFinder()


def faces_of_pixels(pixels: Pixels, finder: Finder) -> list[Face]:
    height, width, _ = pixels.shape
    faces = []
    for box, probabilities in finder(pixels):
        fractions = np.divide(box.corners, (width, height) * 2).clip(0, 1)
        emotions = dict(zip(EMOTIONS, probabilities, strict=True))
        faces.append(Face(tuple(fractions.tolist()), emotions))
    return sorted(faces, key=lambda face: (-face.area, face.box))


def mean_emotions(faces: list[Face]) -> dict[str, float]:
    if not faces:
        return {cue.name: math.nan for cue in CUES}
    area = math.fsum(face.area for face in faces)
    return {
        cue.name: math.fsum(face.emotions[emotion] * face.area / area for face in faces)
        for cue, emotion in zip(CUES, EMOTIONS, strict=True)
    }
