"""Parquet files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from .cells import cell_text, is_missing
from .options import ReadOptions
from .streams import Sink


def read(path: Path, options: ReadOptions, size: int) -> Iterator[pd.DataFrame]:
    row = 1
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            for batch in file.iter_batches(size):
                # Arrow's types keep a column of large ids with a gap from turning into floats.
                frame = batch.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
                yield frame.set_axis(range(row, row + len(frame)))
                row += len(frame)
    except pa.ArrowException as error:
        raise InputError(f"it is damaged, or not Parquet ({error}). Export it again.") from error


@contextmanager
def write(path: Path) -> Iterator[Sink]:
    with ExitStack() as stack:
        writer = None

        def append(frame: pd.DataFrame) -> None:
            nonlocal writer
            table = pa.table({name: _array(column) for name, column in frame.items()})
            writer = writer or stack.enter_context(pq.ParquetWriter(path, table.schema))
            writer.write_table(table.cast(writer.schema))

        yield append
        if writer is None:
            append(pd.DataFrame())


def _array(column: pd.Series) -> pa.Array:
    if column.dtype != object:
        return pa.array(column)
    # The next chunk of an untyped column may hold anything, and only text can hold it all.
    return pa.array([None if is_missing(cell) else cell_text(cell) for cell in column], pa.string())
