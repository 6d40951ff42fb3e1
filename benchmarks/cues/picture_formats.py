"""Compare read_picture with other decoders on a folder of conformance pictures.

pip install pypng av
python -m benchmarks.cues.picture_formats image-formats
"""

import sys
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import png
from affect_cues import read_picture

from benchmarks.shared.record import write_result


def by_pypng(path):
    reader = png.Reader(bytes=path.read_bytes())
    reader.preamble()
    reader.sbit = None  # a note on the source's depth, which changes no stored value
    width, height, rows, info = reader.asRGBA()
    return np.reshape(list(rows), (height, width, 4)) / (2 ** info["bitdepth"] - 1)


def by_opencv(path):
    flag = cv2.IMREAD_COLOR if path.suffix == ".jpg" else cv2.IMREAD_UNCHANGED  # the first turns it
    return cv2.cvtColor(cv2.imread(str(path), flag), cv2.COLOR_BGRA2RGBA) / 255


def by_ffmpeg(path):
    with av.open(path) as file:
        frame = next(file.decode(file.streams.video[-1]))  # an animation follows its still
    rgba = frame.to_ndarray(format="rgba") / 255
    if "color-profile" in path.name:  # its profile turns the primaries one place
        rgba[..., :3] = np.roll(rgba[..., :3], 1, axis=2)
    return rgba


DECODERS = {".png": by_pypng, ".jpg": by_opencv, ".gif": by_opencv}
DECODERS |= {".avif": by_ffmpeg, ".avifs": by_ffmpeg}

rows, unread = [], []
for path in sorted(Path(sys.argv[1]).glob("*/*.*")):
    decoder, pixels = DECODERS[path.suffix], read_picture(path).pixels
    if pixels is None:
        unread.append(f"- `{path.parent.name}/{path.name}`")
        continue
    rgba = decoder(path)
    on_white = 255 * (1 + (rgba[..., :3] - 1) * rgba[..., 3:])
    expected = cv2.resize(on_white, pixels.shape[1::-1], interpolation=cv2.INTER_AREA)
    rows.append((path.parent.name, decoder.__name__[3:], np.abs(expected - pixels).mean()))

groups = pd.DataFrame(rows, columns=["folder", "decoder", "error"]).groupby(["folder", "decoder"])
lines = [f"| {a} | {len(group)} | {b} | {group['error'].max():.2f} |" for (a, b), group in groups]
body = f"""\
Of {len(rows) + len(unread)} files, {len(rows)} were read. The error is a file's mean absolute
difference in levels of 255. It includes the difference between two ways of reducing a large
picture. The two AVIF files with a colour profile are compared with a plain turn of their primaries,
which ignores the rest of it.

| folder | files | other decoder | worst error |
| --- | --- | --- | --- |
""" + "\n".join(lines)
if unread:
    body += "\n\nThese files were not read:\n\n" + "\n".join(unread)
command = "python -m benchmarks.cues.picture_formats image-formats"
libraries = ["pillow", "pypng", "av", "opencv-python-headless"]
write_result("picture_formats", "Picture formats", command, body, libraries)
