"""Posts to time on: made up from scikit-image's sample photos, or taken from MVSA-Single."""

from pathlib import Path

import numpy as np
import pandas as pd
import skimage.data
from PIL import Image

MVSA_POSTS = 4869
PHOTOS = ("astronaut", "chelsea", "coffee", "rocket")
WORDS = """
    we they love hate this that new old day night city home friend game coffee rain train is was
    never always so very not happy sad angry tired lovely awful and but with after today again !
"""


def posts(count, folder, data=None, start=0):
    """A table of `count` posts, each unlike any other. `data` is MVSA-Single's folder."""
    numbers = range(start, start + count)
    if data:
        files = sorted(Path(data).resolve().glob("data/*.jpg"))
        images = [files[number] for number in numbers]
        texts = [image.with_suffix(".txt").read_text("gb18030").strip() for image in images]
        return pd.DataFrame({"text": texts, "image": map(str, images)})
    photos = [Image.fromarray(getattr(skimage.data, name)()) for name in PHOTOS]
    rows = []
    for number in numbers:
        random, photo = np.random.default_rng(number), photos[number % len(photos)]
        box = random.uniform(0, 60, 4) * [1, 1, -1, -1] + [0, 0, *photo.size]
        path = Path(folder, f"{number}.jpg")
        photo.resize((448, 336), box=tuple(box)).save(path)
        rows.append((" ".join(random.choice(WORDS.split(), random.integers(8, 28))), str(path)))
    return pd.DataFrame(rows, columns=["text", "image"])


def with_large_pictures(table, folder):
    """The pictures at 12 megapixels, with a camera's grain."""
    grain = np.random.default_rng(0).integers(0, 8, (3000, 4000, 1), np.uint8)
    paths = [str(Path(folder, f"large-{number}.jpg")) for number in range(len(table))]
    for source, path in zip(table["image"], paths, strict=True):
        large = Image.open(source).convert("RGB").resize((4000, 3000), Image.Resampling.BILINEAR)
        Image.fromarray(np.minimum(large, 248) + grain).save(path, quality=90)
    return table.assign(image=paths)


def with_long_texts(table):
    """Each text joined with the next ones, up to about 120 tokens."""
    texts = table["text"].tolist() * 12
    return table.assign(text=[" ".join(texts[n : n + 12])[:440] for n in range(len(table))])
