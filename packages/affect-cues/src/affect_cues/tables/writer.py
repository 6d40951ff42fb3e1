"""Write results beside the input's columns, a chunk at a time."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ..targets import atomic_path, check_target
from . import delimited
from .cells import fold
from .formats import Format, format_of
from .streams import Sink


class TableWriter:
    """A context manager that writes a table in the format that the extension of `path` names.

    The file appears only if the block ends without an error. Until then an older one stays.

    Args:
        path: The file to write. None or ``"-"`` writes CSV to standard output.
        source: The table being read, which `path` must not replace.
        drafts: A folder on the same disk for the unfinished file. The default is that of `path`.
    """

    def __init__(
        self,
        path: str | PathLike[str] | None,
        *,
        source: str | PathLike[str] | None = None,
        drafts: Path | None = None,
    ) -> None:
        if path is None or str(path) == "-":
            self._output = _standard_output()
        else:
            check_target(Path(path), source)
            self._output = _atomic_file(format_of(Path(path)), Path(path), drafts)

    def __enter__(self) -> Self:
        self._append = self._output.__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        self._output.__exit__(*error)

    def write(self, table: pd.DataFrame, results: pd.DataFrame) -> None:
        """Append rows: the columns of `table`, then those of `results`, matched by position.

        An input column whose name is taken is kept as ``input_<name>``.
        """
        if len(table) != len(results):
            raise ValueError(f"{len(table)} posts came with {len(results)} results.")
        table = table.set_axis(_free_names(table, results), axis="columns")
        parts = [table.reset_index(drop=True), results.reset_index(drop=True)]
        self._append(pd.concat(parts, axis="columns"))


def _free_names(table: pd.DataFrame, results: pd.DataFrame) -> list[str]:
    own = [str(name) for name in table.columns]
    ours, names = set(map(fold, results.columns)), list[str]()
    for original in own:
        name = original
        while fold(name) in ours or name in names or (name != original and name in own):
            name = f"input_{name}"
        names.append(name)
    return names


@contextmanager
def _atomic_file(kind: Format, path: Path, drafts: Path | None) -> Iterator[Sink]:
    with atomic_path(path, drafts=drafts) as draft, kind.write(draft) as append:
        yield append


@contextmanager
def _standard_output() -> Iterator[Sink]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # Windows pipes default to cp1252
    yield delimited.sink(sys.stdout)
    sys.stdout.flush()
