"""What the formats share: text going in, and rows going out."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from ..errors import InputError
from .compression import open_unpacked

Source = Callable[[int], Iterator[pd.DataFrame]]  # reads a file in chunks of a size
Sink = Callable[[pd.DataFrame], None]  # appends a chunk to an open file


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        if codecs.lookup(encoding).name == "utf-8":
            encoding = "utf-8-sig"  # the byte-order mark is no part of the first column's name
        with open_unpacked(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            yield text
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is unknown. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise InputError(
            f"it is not {encoding.removesuffix('-sig').upper()} text. Name its encoding: "
            "--encoding cp1252 for Excel's CSV on Western Windows, or --encoding utf-16 for its "
            "Unicode Text. Or save it as CSV UTF-8."
        ) from error


def rows_of(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    """The rows as Python values. A float32 0.1 stays 0.1, and does not become 0.10000000149."""
    columns = [
        column.to_numpy().astype(str).astype(float) if column.dtype == np.float32 else column
        for _, column in frame.items()
    ]
    return zip(*(column.tolist() for column in columns), strict=True)
