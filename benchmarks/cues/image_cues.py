"""Speed, memory and fidelity of the picture cues against their plain form.

python -m benchmarks.cues.image_cues MVSA_Single
"""

import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import pandas as pd
import psutil
from affect_cues import image_cues
from PIL import Image

from benchmarks.shared.plain_image import COLUMNS, plain_image_cues
from benchmarks.shared.record import write_result


def pictures(folder):
    """500 pictures. The noise sample was tuned on others, 1 to 300."""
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


def fidelity_table(plain, ours):
    values = pd.DataFrame(list(plain.values()), list(plain), COLUMNS)
    names = [name for name in COLUMNS if not name.startswith("face_")]
    ranks = values[names].corrwith(ours[names], method="spearman").sort_values()
    errors = (values[names] - ours[names]).abs().mean() / values[names].abs().mean()
    lines = [f"| `{name}` | {ranks[name]:.4f} | {errors[name]:.2%} |" for name in ranks.index[:2]]
    rest = ranks.index[2:]
    lines += [f"| The worst of the other 24 | {ranks[rest].min():.4f} | {errors[rest].max():.2%} |"]
    head = "| cue | Spearman | mean error / mean size |\n| --- | --- | --- |\n"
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

| ms per picture | plain | affect-cues | faster |
| --- | --- | --- | --- |
| {len(paths)} pictures, 100 a call | {batch} |
| One picture a call | {single} |
| A 12-megapixel JPEG (a mosaic of 64 pictures) | {photo} |

Resident memory: {few:.0f} MB after {counts[0]} pictures, {many:.0f} MB after {counts[1]:,}.

## Colour and texture against the plain form

{fidelity_table(plain, ours)}
"""
    libraries = ["opencv-python-headless", "pillow", "onnxruntime", "numpy"]
    command = "python -m benchmarks.cues.image_cues MVSA_Single"
    write_result("image_cues", "Picture cues", command, body, libraries)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
