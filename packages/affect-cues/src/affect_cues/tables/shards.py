"""A folder of Parquet files, read as one table."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from . import parquet
from .streams import Source


def find_shards(folder: Path) -> list[Path]:
    """The Parquet files in a folder and in its `name=value` folders, with part-2 before part-10."""
    shards = []
    for path in sorted(folder.glob("[!._]*"), key=_natural):
        if "=" in path.name and path.is_dir():
            shards += find_shards(path)
        elif path.suffix.lower() == ".parquet" and path.is_file():
            shards.append(path)
    return shards


def shard_sources(folder: Path) -> list[Source]:
    """A source for each shard. All give the same columns and types, and their rows count on."""
    shards = find_shards(folder)
    if not shards:
        raise InputError("it is a folder with no .parquet files. Name a table file.")
    first_rows, schema = [1], None
    for path in shards:
        with parquet.plain_errors(path.name), pq.ParquetFile(path) as file:
            own = pa.schema([*file.schema_arrow, *_partition(folder, path).schema])
            first_rows.append(first_rows[-1] + file.metadata.num_rows)
        schema = own if schema is None else _common(schema, own, path)
    return [
        partial(_read, folder.absolute(), path.absolute(), schema, row)
        for path, row in zip(shards, first_rows, strict=False)
    ]


def _natural(path: Path) -> list[str]:
    return [part.zfill(30) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


def _partition(folder: Path, path: Path) -> pa.Table:
    """One row with the columns that Spark and others store in the names of a shard's folders."""
    pairs = (part.split("=", 1) for part in path.parent.relative_to(folder).parts)
    stored = pq.read_schema(path).names
    return pa.table({name: [unquote(value)] for name, value in pairs if name not in stored})


def _common(schema: pa.Schema, own: pa.Schema, path: Path) -> pa.Schema:
    advice = "The files of a folder must be shards of one table. Move that one away, or mend it."
    if odd := sorted(set(schema.names) ^ set(own.names)):
        raise InputError(f"{path.name} differs from the files before it in {odd[:5]}. {advice}")
    try:
        return pa.unify_schemas([schema, own], promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"{path.name} has other column types ({error}). {advice}") from error


def _read(
    folder: Path, path: Path, schema: pa.Schema, first_row: int, size: int
) -> Iterator[pd.DataFrame]:
    def conform(batch: pa.RecordBatch) -> pa.RecordBatch:
        for name, (value,) in partition.items():
            batch = batch.append_column(name, pa.repeat(value, len(batch)))
        return batch.select(schema.names).cast(schema)

    with parquet.plain_errors(path.name):
        partition = _partition(folder, path).to_pydict()
        yield from parquet.in_frames(map(conform, parquet.batches(path, size)), first_row)
