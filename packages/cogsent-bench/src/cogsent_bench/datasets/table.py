"""Any table of posts."""

from os import PathLike
from typing import Any

from affect_cues import Posts, label_key, read_posts
from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset


def read_table(
    path: str | PathLike[str],
    *,
    label_column: str = "label",
    text_label_column: str | None = None,
    image_label_column: str | None = None,
    **options: Any,
) -> Dataset:
    """The options are those of `LabelledPosts.read`.

    A post's id is in the column `id`, if that holds distinct whole numbers. Else it is the number
    of its row in a spreadsheet.
    """
    options.setdefault("conversation_column", "conversation")
    table = Posts.join(read_posts(path, label_column=label_column, **options))
    posts = LabelledPosts.of(table, text=text_label_column, image=image_label_column)
    if "id" in map(label_key, table.table.columns):
        ids = list(map(label_key, table.column("id", "")))
        if all(map(str.isdecimal, ids)) and len({*ids}) == len(ids):
            posts.rows = list(map(int, ids))
    return Dataset.dropping(
        posts, list(map(_reason, posts.texts, posts.images, table.videos, posts.labels))
    )


def _reason(text: object, image: object, video: object, label: str) -> str | None:
    if not label:
        return "there is no label"
    return None if text or image or video else "there is no text, picture or clip"
