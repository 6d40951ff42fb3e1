"""Any table of posts."""

from os import PathLike
from typing import Any

from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset


def read_table(path: str | PathLike[str], **options: Any) -> Dataset:
    """The options are those of `LabelledPosts.read`. A post's id is its row's number."""
    posts = LabelledPosts.read(path, **options)
    return Dataset.dropping(posts, list(map(_reason, posts.texts, posts.images, posts.labels)))


def _reason(text: object, image: object, label: str) -> str | None:
    if not label:
        return "there is no label"
    return None if text or image else "there is neither a text nor a picture"
