"""Parquet files."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from .cells import cell_text, is_missing
from .compression import open_seekable
from .options import ReadOptions
from .streams import Sink

EXTENSIONS = (".parquet", ".parq", ".pq")
ROW_GROUP_BYTES = 2**25  # a group for each chunk would bloat the index, which stays in memory


def read(path: Path, options: ReadOptions, size: int) -> Iterator[pd.DataFrame]:
    with plain_errors("it"):
        yield from in_frames(batches(path, size), 1)


@contextmanager
def plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        # Arrow raises OSError for bad content too, but with no number.
        if getattr(error, "errno", None):
            raise
        raise InputError(
            f"{name} is damaged, or not Parquet ({error}). Export it again."
        ) from error


def batches(path: Path, size: int) -> Iterator[pa.RecordBatch]:
    with (
        open_seekable(path) as content,
        pq.ParquetFile(
            content, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True
        ) as file,
    ):
        yield from file.iter_batches(size, use_threads=False)


def in_frames(batches: Iterable[pa.RecordBatch], row: int) -> Iterator[pd.DataFrame]:
    for batch in batches:
        # Arrow's types keep a column of large ids with a gap from turning into floats.
        frame = batch.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
        yield frame.set_axis(range(row, row + len(frame)))
        row += len(frame)


@contextmanager
def write(path: Path) -> Iterator[Sink]:
    with ExitStack() as stack:
        writer: Any = None
        group: list[pa.Table] = []
        size = 0

        def flush() -> None:
            nonlocal size
            if group:
                writer.write_table(pa.concat_tables(group))
            group.clear()
            size = 0

        def append(frame: pd.DataFrame) -> None:
            nonlocal writer, size
            table = pa.table({name: _array(column) for name, column in frame.items()})
            writer = writer or stack.enter_context(
                pq.ParquetWriter(path, table.schema, write_page_checksum=True)
            )
            group.append(table if table.schema == writer.schema else table.cast(writer.schema))
            size += table.nbytes + 1024 * table.num_columns  # each array has its own upkeep
            if size > ROW_GROUP_BYTES:
                flush()

        yield append
        if writer is None:
            append(pd.DataFrame())
        flush()


def _array(column: pd.Series) -> pa.Array:
    if column.dtype != object:
        return pa.array(column)
    # The next chunk of an untyped column may hold anything, and only text can hold it all.
    return pa.array([None if is_missing(cell) else cell_text(cell) for cell in column], pa.string())
