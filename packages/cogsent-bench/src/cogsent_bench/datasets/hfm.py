"""HFM (Cai, Cai and Wan, ACL 2019): tweets that are sarcastic or not, with their own split."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd
from affect_cues import InputError
from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset
from cogsent_bench.datasets.files import find, wrong_line
from cogsent_bench.splits import Split

FILES = {"train": "train.txt", "valid": "valid2.txt", "test": "test2.txt"}
CLASSES = {0: "not sarcastic", 1: "sarcastic"}
PUBLISHED = {"not sarcastic": 14075, "sarcastic": 10560}
TELLING_WORDS = {
    *("sarcasm", "sarcastic", "irony", "ironic", "joke", "jokes", "humor", "humour"),
    *("reposting", "exgag", "<url>"),
}
WHERE_TO_GET = (
    "Download it from https://github.com/headacheboy/data-of-multimodal-sarcasm-detection, unpack "
    "the pictures into dataset_image beside its folder text, and name their folder with --data."
)


def read_hfm(path: str | PathLike[str]) -> Dataset:
    """Read the three files in `text`, and `dataset_image/<id>.jpg`."""
    folder = find(path, f"text/{FILES['valid']}", "HFM", WHERE_TO_GET).parent
    if absent := [name for name in FILES.values() if not (folder / name).is_file()]:
        raise InputError(f"{folder} lacks {absent[0]}. {WHERE_TO_GET}")
    table = pd.DataFrame(
        [(part, *line) for part, name in FILES.items() for line in _lines(folder / name)],
        columns=["part", "id", "text", "label"],
    )
    images = [folder.parent / f"dataset_image/{number}.jpg" for number in table["id"]]
    posts = LabelledPosts(table["text"], map(str, images), labels=table["label"], rows=table["id"])
    reasons = list(map(_reason, posts.texts, images))
    dataset = Dataset.dropping(posts, reasons, published=PUBLISHED)
    parts = table["part"][[reason is None for reason in reasons]].to_numpy()
    split = Split(*(dataset.posts.take((parts == part).nonzero()[0]) for part in FILES))
    return replace(dataset, split=split)


def _reason(text: str, image: Path) -> str | None:
    if TELLING_WORDS.intersection(text.split()):
        return "the text has a link, or a word such as 'sarcasm' that gives the label away"
    return None if image.is_file() else "there is no picture in dataset_image"


def _lines(path: Path) -> Iterator[tuple[int, str, str]]:
    """Where a line has two labels, the first is from its hashtags and the last from people."""
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        if literal := line.decode("utf-8-sig", errors="replace").strip():
            try:
                post, text, *_, label = ast.literal_eval(literal)
                yield int(post), str(text), CLASSES[label]
            except (SyntaxError, ValueError, TypeError, KeyError) as error:
                raise wrong_line(path, number, literal, "['12', 'a text', 1]", "HFM") from error
