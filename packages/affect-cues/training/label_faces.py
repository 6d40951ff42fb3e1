"""Let YuNet (Wu, Peng and Yu, 2023) label the faces in photographs, for train_detector.py.

    python label_faces.py yunet_n_640_640.onnx faces.json PHOTOGRAPH...

The file maps each path to its faces. Each is looked for at two sizes and in the mirror, and its
score is the mean of the four looks, so that a chance hit is not taken for a face.
"""

import json
from pathlib import Path

import click
import cv2
import numpy as np

LONGEST = 512  # pixels; larger photographs are reduced
LOOKS = [(scale, mirror) for scale in (0.7, 1.4) for mirror in (False, True)]


def read_photograph(path: str | Path) -> np.ndarray:
    """RGB pixels, at the size to which the labels refer."""
    pixels = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    scale = LONGEST / max(pixels.shape)
    if scale >= 1:
        return pixels
    return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def look(teacher: cv2.FaceDetectorYN, pixels: np.ndarray, scale: float, mirror: bool) -> np.ndarray:
    """A row for each face: the centre's x and y, width, height, tilt in radians, and score."""
    view = cv2.resize(pixels[:, :: -1 if mirror else 1, ::-1], None, fx=scale, fy=scale)
    teacher.setInputSize(view.shape[1::-1])
    found = teacher.detect(view)[1]
    if found is None:
        return np.zeros((0, 6))
    right_eye, left_eye, _, right_corner, left_corner = found[:, 4:14].copy().view(np.complex64).T
    down = (right_corner + left_corner - right_eye - left_eye) / 2
    tilt = np.angle(left_eye - right_eye - 1j * down)  # the eyes alone fail in a profile
    centres, sides = (found[:, :2] + found[:, 2:4] / 2) / scale, found[:, 2:4] / scale
    if mirror:
        centres[:, 0], tilt = pixels.shape[1] - centres[:, 0], -tilt
    return np.column_stack([centres, sides, tilt, found[:, 14]])


def label(teacher: cv2.FaceDetectorYN, pixels: np.ndarray) -> list[list[float]]:
    hits = np.concatenate([look(teacher, pixels, *how) for how in LOOKS])
    faces = []
    while len(hits):
        best = hits[hits[:, 5].argmax()]
        same = np.hypot(*(hits[:, :2] - best[:2]).T) < 0.3 * best[3]
        score = min(hits[same, 5].sum() / len(LOOKS), best[5])
        faces.append([*np.average(hits[same, :5], 0, hits[same, 5] ** 4), score])
        hits = hits[~same]
    return np.round(faces, 3).tolist()


@click.command(help=__doc__)
@click.argument("yunet", type=click.Path(exists=True))
@click.argument("output", type=click.Path(path_type=Path))
@click.argument("photographs", nargs=-1, type=click.Path(exists=True, resolve_path=True))
def main(yunet: str, output: Path, photographs: tuple[str, ...]) -> None:
    teacher = cv2.FaceDetectorYN.create(yunet, "", (320, 320), 0.4)
    faces = {path: label(teacher, read_photograph(path)) for path in photographs}
    output.write_text(json.dumps(faces))


if __name__ == "__main__":
    main()
