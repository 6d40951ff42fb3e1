"""Any table of posts."""

from os import PathLike
from typing import Any

from affect_cues import label_key, read_posts
from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset


def read_table(path: str | PathLike[str], **options: Any) -> Dataset:
    """The options are those of `LabelledPosts.read`.

    A post's id is in the column `id`, if that holds distinct whole numbers. Else it is the number
    of its row in a spreadsheet.
    """
    posts = LabelledPosts.read(path, **options)
    posts.rows = _own_ids(path, options) or posts.rows
    return Dataset.dropping(posts, list(map(_reason, posts.texts, posts.images, posts.labels)))


def _own_ids(path: str | PathLike[str], options: dict[str, Any]) -> list[int] | None:
    reading = {name: value for name, value in options.items() if "label" not in name}
    ids: list[str] = []
    for posts in read_posts(path, **reading, find_pictures=False):
        if "id" not in map(label_key, posts.table.columns):
            return None
        ids += map(label_key, posts.column("id", ""))
    return list(map(int, ids)) if all(map(str.isdecimal, ids)) and len({*ids}) == len(ids) else None


def _reason(text: object, image: object, label: str) -> str | None:
    if not label:
        return "there is no label"
    return None if text or image else "there is neither a text nor a picture"
