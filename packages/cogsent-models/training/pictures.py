"""The labelled pictures that the shipped model learns from and is checked on.

Every table has the columns image, label and part, as those of `corpora` have text, label and part.
"""

import random
import shutil
from functools import cache
from pathlib import Path
from typing import Any

import drawn
import pandas as pd
from affect_cues import cache_folder
from cogsent_bench import read_mvsa_single, read_split
from cogsent_models.arrays import digest
from PIL import Image

PARTS = ("train", "valid", "test")
FACE_LABELS = {"happy": "positive", "neutral": "neutral", "angry": "negative", "sad": "negative"}
WITH_WORDS = ["screenshot"] * 3 + ["meme", "quote_card"]
WITH_MARKS = ["watermarked", "with_sign"]
SIGNS = """BEST PIZZA IN TOWN|Happy Hour|DANGER KEEP OUT|No Parking|Lovely Nails|Bad Dog Bakery
|Closing Down|Smile Dental|Welcome|Killer Burgers|Good Times Bar|Hell's Kitchen|Road Closed
|Sweet Dreams Motel|No Entry|Paradise Hotel|Lucky Star|Dead End|Joy Photography|Awesome Stock Photos
|Ugly Duckling Studio|Love Life Pictures|Mad Cow Images|Do Not Copy""".replace("\n", "").split("|")


@cache
def mvsa(data: Path) -> pd.DataFrame:
    """MVSA-Single in its published split, with each post's text, text_label and post_label too."""
    split = read_split(read_mvsa_single(data / "MVSA_Single").posts, data / "splits/mvsa-single")
    columns = {"image": "images", "label": "image_labels", "text": "texts"}
    columns |= {"text_label": "text_labels", "post_label": "labels"}
    tables = [
        pd.DataFrame({name: getattr(posts, own) for name, own in columns.items()}).assign(part=part)
        for part, posts in zip(PARTS, split, strict=True)
    ]
    return pd.concat(tables, ignore_index=True)


def faces(data: Path, labels: dict[str, str] = FACE_LABELS, size: int = 150) -> pd.DataFrame:
    """A sample of FER-2013's faces. Those for validation come from its training split."""
    folder = cache_folder() / "fer2013"
    if not folder.exists():
        shutil.unpack_archive(data / "fer2013.tar.xz", cache_folder(), filter="data")
    rows = []
    for emotion, label in labels.items():
        count = 300 if emotion == "happy" else size
        learned, test = (sorted((folder / part / emotion).iterdir()) for part in ("train", "test"))
        parts = learned[:count], learned[-count // 6 :], test[: count // 3]
        rows += [(str(p), label, part) for part, own in zip(PARTS, parts, strict=True) for p in own]
    return pd.DataFrame(rows, columns=["image", "label", "part"])


def draw(texts: pd.DataFrame, photos: pd.DataFrame, kinds: list[str]) -> pd.DataFrame:
    """Each text in a picture of one of these kinds. `image_label` is that of what it shows."""
    rows = []
    for text in texts["text"]:
        pick = random.Random(text)
        kind, seed = pick.choice(kinds), pick.getrandbits(32)
        photo = photos.iloc[pick.randrange(len(photos))]
        under = {} if kind in ("screenshot", "quote_card") else {"photo": photo["image"]}
        path = _saved(kind, text=text, seed=seed, **under)
        shown = photo["label"] if kind in ("meme", *WITH_MARKS) else "neutral"
        rows.append((path, kind, photo["image"], shown))
    made = pd.DataFrame(rows, texts.index, ["image", "kind", "photo", "image_label"])
    return pd.concat([texts, made], axis=1)


def screenshots(texts: pd.Series, theme: str) -> list[str]:
    """In the theme "light" or "dark"."""
    dark = theme == "dark"
    return [_saved("screenshot", text=text, seed=n, dark=dark) for n, text in enumerate(texts)]


def marked(photos: pd.DataFrame, count: int) -> pd.DataFrame:
    """Photographs with a watermark or a sign, whose words are not the author's."""
    pick = random.Random(count)
    texts = [pick.choice(SIGNS) + " " * number for number in range(count)]  # each its own seed
    return draw(pd.DataFrame({"text": texts}), photos, WITH_MARKS)


def _saved(kind: str, **arguments: Any) -> str:
    path = cache_folder() / "drawn" / f"{digest(kind, arguments)}.jpg"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        opened = {"photo": Image.open(arguments["photo"])} if "photo" in arguments else {}
        getattr(drawn, kind)(**arguments | opened).save(path, quality=70 + arguments["seed"] % 25)
    return str(path)
