"""How many of its teacher's faces the built-in detector finds, beside the Haar search of 0.1.

python -m benchmarks.cues.faces MVSA_Single 10-flod-1/test.json yunet_n_640_640.onnx

Choose on dev.json. The detector was trained on neither file's pictures.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from affect_cues import read_picture
from affect_cues.image.boxes import Box, upright
from affect_cues.image.detector import SURE, BuiltinDetector

from benchmarks.shared.record import write_result

CONFIDENT, POSSIBLE, SAME = 0.9, 0.5, 0.3  # two scores of YuNet, and an intersection over union
RELEASED = "0fad112:packages/affect-cues/src/affect_cues/image/search.py"


def haar():
    """The search of version 0.1, from the repository's history. It needs OpenCV 4."""
    scope = {"__package__": "affect_cues.image"}
    exec(subprocess.check_output(["git", "show", RELEASED], cwd=Path(__file__).parent), scope)

    def detect(pixels):
        found = scope["search"](cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
        return [Box(x + width / 2, y + height / 2, width, height) for x, y, width, height in found]

    return detect


def taught(teacher, pixels):
    """Each face's box, and whether it is turned, with its nose three times nearer one eye."""
    teacher.setInputSize(pixels.shape[1::-1])
    found = teacher.detect(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1]
    for left, top, width, height, *points, score in [] if found is None else found.tolist():
        right_eye, left_eye, nose, *_ = map(complex, points[::2], points[1::2])
        turned = abs(((nose - right_eye) / (left_eye - right_eye)).real - 0.5) > 0.25
        yield Box(left + width / 2, top + height / 2, width, height, 0, score), turned


def tilted(pixels, number):
    height, width, _ = pixels.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 25 * (-1) ** number, 1)
    return cv2.warpAffine(pixels, matrix, (width, height))


VIEWS = {
    "as taken": lambda pixels, number: pixels,
    "tilted by 25°": tilted,
    "at a third of the light": lambda pixels, number: pixels // 3,
}


def main(folder, split, yunet):
    cv2.setNumThreads(1)
    teacher, ours = cv2.FaceDetectorYN.create(yunet, "", (64, 64), POSSIBLE), BuiltinDetector()
    detectors = {"Haar": haar(), "ours": lambda p: [b for b in ours(p) if b.score >= SURE]}
    faces, boxes, seconds = [], [], []
    ids = [post["id"] for post in json.loads(Path(split).read_text("utf-8"))]
    for number, name in enumerate(ids):
        for view, change in VIEWS.items():
            pixels = change(read_picture(Path(folder, f"data/{name}.jpg")).pixels, number)
            truth = list(taught(teacher, pixels))
            for detector, detect in detectors.items():
                began = time.perf_counter()
                found = detect(pixels)
                seconds.append((detector, time.perf_counter() - began))
                for box in found:
                    boxes.append((detector, view, all(box.overlap(t) <= SAME for t, _ in truth)))
                for face, turned in truth:
                    if face.score >= CONFIDENT and face.height >= min(pixels.shape[:2]) / 10:
                        hit = any(face.overlap(box) > SAME for box in found)
                        light = upright(pixels, face, 0.5, 8).mean()
                        faces.append((detector, view, hit, turned, light))
    faces = pd.DataFrame(faces, columns=["detector", "view", "hit", "turned", "light"])
    boxes = pd.DataFrame(boxes, columns=["detector", "view", "false"])
    taken = faces[faces["view"] == "as taken"]
    parts = {view: faces[faces["view"] == view] for view in VIEWS} | {
        "as taken, and turned": taken[taken["turned"]],
        "as taken, the darkest quarter": taken[taken["light"] <= taken["light"].quantile(0.25)],
    }
    lines = []
    for name, part in parts.items():
        hits = part.groupby("detector")["hit"].mean()
        false = boxes[boxes["view"] == name].groupby("detector")["false"].mean()
        cells = [f"{own[d]:.1%}" if len(own) else "" for own in (hits, false) for d in detectors]
        lines.append(f"| {name} | {len(part) // 2} | {' | '.join(cells)} |")
    ms = {d: 1000 * np.mean([own for name, own in seconds if name == d]) for d in detectors}
    rows = "\n".join(lines)
    body = f"""\
The {len(ids)} photographs are held out from the detector's training, and reduced to at most 448
pixels. The faces are model-labelled: those to which YuNet gives {CONFIDENT} or more, and whose
height is a tenth of the shorter side or more. A box is false if YuNet sees no face there, even at
{POSSIBLE}. Two boxes match at an intersection over union above {SAME}.

| photographs | faces | found by Haar | found by ours | false of Haar | false of ours |
| --- | --- | --- | --- | --- | --- |
{rows}

On one thread, Haar takes {ms["Haar"]:.1f} ms a picture and ours {ms["ours"]:.1f} ms.
"""
    command = f"python -m benchmarks.cues.faces MVSA_Single {Path(split).name} {Path(yunet).name}"
    write_result("faces", "Finding faces", command, body, ["opencv-python-headless", "onnxruntime"])


if __name__ == "__main__":
    main(*sys.argv[1:])
