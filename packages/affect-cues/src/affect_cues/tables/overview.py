"""A table's columns, for a program that lets its user choose among them."""

from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .cells import label_key
from .formats import source_of
from .options import ReadOptions
from .suggestions import SAMPLE, Suggestions


class TableColumns(NamedTuple):
    """The `names` include dotted paths into nested cells. The others are the likeliest, or None."""

    names: list[str]
    text: str | None
    """A title and a body are joined by a comma, as `text_column` takes them."""
    image: str | None
    video: str | None


def table_columns(path: str | PathLike[str], **options: Any) -> TableColumns:
    """From a file's first rows. The options are those of `read_posts`."""
    sample = next(source_of(Path(path).absolute(), ReadOptions(**options))(SAMPLE), None)
    if sample is None:
        raise InputError(f"{path} has no posts. It needs a row for each, below a header.")
    found = Suggestions(sample)
    names = list(dict.fromkeys([*found.columns, *found.values]))
    plain = {label_key(name): name for name in names}
    text = found.text and ",".join([*found.titles, found.text])
    likely = {"text": text, "image": found.image, "video": found.video}
    return TableColumns(names, *(plain.get(role, own) for role, own in likely.items()))
