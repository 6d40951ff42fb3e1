"""Speed, memory and fidelity of the picture cues against their plain form.

python benchmarks/image_cues.py MVSA_Single
"""

import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import psutil
from affect_cues import find_faces, image_cues
from PIL import Image
from plain_image import COLUMNS, plain_image_cues
from record import write_result

LABELS = Path(__file__).with_name("mvsa_faces.csv")


def pictures(folder):
    """500 pictures. The face search and the noise sample were tuned on others, 1 to 300."""
    paths = (folder / "data" / f"{number}.jpg" for number in range(1001, 2000))
    return list(islice(filter(Path.exists, paths), 500))


def race(paths, calls):
    """Milliseconds per picture of both forms, which take turns, and what they computed."""
    plain, ours, plain_time, our_time = [], [], 0, 0
    for first in range(calls):
        start = time.perf_counter()
        plain += map(plain_image_cues, paths[first::calls])
        middle = time.perf_counter()
        ours.append(image_cues(paths[first::calls]))
        plain_time += middle - start
        our_time += time.perf_counter() - middle
    slow, fast = (1000 * seconds / len(paths) for seconds in (plain_time, our_time))
    order = [path for first in range(calls) for path in paths[first::calls]]
    cells = f"{slow:.1f} | {fast:.1f} | {slow / fast:.1f}×"
    return cells, dict(zip(order, plain, strict=True)), pd.concat(ours).set_axis(order)


def resident_megabytes(paths, counts):
    seen = []

    def stream():
        for number, path in enumerate(islice(cycle(paths), max(counts)), 1):
            if number in counts:
                seen.append(psutil.Process().memory_info().rss / 1e6)
            yield path

    image_cues(stream())
    return seen


def mosaic(paths, target):
    """A 12-megapixel JPEG with a photo's detail throughout."""
    photo = Image.new("RGB", (4000, 3000))
    for place, path in enumerate(paths[:64]):
        photo.paste(Image.open(path).resize((500, 375)), (place % 8 * 500, place // 8 * 375))
    photo.save(target, quality=90)
    return target


def among(box, others):
    """Whether the box has an intersection over union above 0.3 with any other."""
    left, top, right, bottom = box
    for x0, y0, x1, y1 in others:
        both = max(min(right, x1) - max(left, x0), 0) * max(min(bottom, y1) - max(top, y0), 0)
        if both > 0.3 * ((right - left) * (bottom - top) + (x1 - x0) * (y1 - y0) - both):
            return True
    return False


def face_table(plain):
    labels = pd.read_csv(LABELS, index_col="picture")
    rows = []
    for path, (_, plain_boxes) in plain.items():
        truth = labels[labels.index == path.name].to_numpy()
        our_boxes = [face.box for face in find_faces(path)]
        size = Image.open(path).size
        for search, boxes in (("plain", plain_boxes), ("ours", our_boxes)):
            for box in boxes:
                large = (box[2] - box[0]) * size[0] >= min(size) / 10
                rows.append((search, large, among(box, truth), among(box, our_boxes)))
    boxes = pd.DataFrame(rows, columns=["search", "large", "true", "found"])
    large = boxes[boxes["large"]]
    wanted = large[large["search"] == "plain"]
    kept = wanted.loc[wanted["true"], "found"]

    def row(name, selected):
        counts = selected["search"].value_counts()
        return f"| {name} | {counts.get('plain', 0)} | {counts.get('ours', 0)} |"

    return f"""\
Of the plain search's {len(kept)} true faces that span a tenth of the shorter side or more, we find
**{kept.mean():.1%}** (target 90%). Counting its false boxes too, {wanted["found"].mean():.1%}.
A box is true if it matches a model-labelled face (`label_faces.py`).

| boxes | plain | affect-cues |
| --- | --- | --- |
{row("True, a tenth or more", large[large["true"]])}
{row("False, a tenth or more", large[~large["true"]])}
{row("True, any size", boxes[boxes["true"]])}
{row("False, any size", boxes[~boxes["true"]])}"""


def fidelity_table(plain, ours):
    values = pd.DataFrame([cues for cues, _ in plain.values()], list(plain), COLUMNS)
    names = [name for name in COLUMNS if not name.startswith("face_")]
    ranks = values[names].corrwith(ours[names], method="spearman").sort_values()
    errors = (values[names] - ours[names]).abs().mean() / values[names].abs().mean()
    lines = [f"| `{name}` | {ranks[name]:.4f} | {errors[name]:.2%} |" for name in ranks.index[:2]]
    rest = ranks.index[2:]
    lines += [f"| The worst of the other 24 | {ranks[rest].min():.4f} | {errors[rest].max():.2%} |"]
    head = "| cue | Spearman (target 0.98) | mean error / mean size |\n| --- | --- | --- |\n"
    return head + "\n".join(lines)


def main(folder):
    paths = pictures(folder)
    race(paths[:8], 1)  # loads the models
    counts = (200, 1500)
    few, many = resident_megabytes(paths, counts)
    batch, plain, ours = race(paths, 5)
    single, *_ = race(paths[:30], 30)
    with tempfile.TemporaryDirectory() as scratch:
        photo, *_ = race([mosaic(paths, Path(scratch) / "photo.jpg")], 1)
    body = f"""\
All 33 cues, from the file, with models loaded. The pictures are {len(paths)} of MVSA-Single, in a
copy reduced to at most 448 pixels. The plain form's time grows with a picture's size.

| ms per picture | plain | affect-cues | faster (target 6×) |
| --- | --- | --- | --- |
| {len(paths)} pictures, 100 a call | {batch} |
| One picture a call | {single} |
| A 12-megapixel JPEG (a mosaic of 64 pictures) | {photo} |

Resident memory: {few:.0f} MB after {counts[0]} pictures, {many:.0f} MB after {counts[1]:,}.

## Colour and texture against the plain form

{fidelity_table(plain, ours)}

## Faces

{face_table(plain)}
"""
    libraries = ["opencv-python-headless", "pillow", "onnxruntime", "numpy"]
    command = "python benchmarks/image_cues.py MVSA_Single"
    write_result("image_cues", "Picture cues", command, body, libraries)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
