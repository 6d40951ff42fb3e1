"""A folder of Parquet files, read as one table."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from ..errors import InputError
from . import parquet
from .picture_cells import PICTURE_EXTENSIONS
from .streams import Source

LOGS = {"Delta": "**/_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}
"""Tables whose folders also hold files with rows that were deleted or replaced."""


def find_shards(folder: Path) -> list[Path]:
    """The Parquet files among those that Arrow finds, with part-2 before part-10."""
    files = ds.dataset(folder, schema=pa.schema([]), format="parquet").files
    return sorted(filter(_is_shard, map(Path, files)), key=_natural)


def shard_sources(folder: Path) -> list[Source]:
    """A source for each shard. All give the same columns and types, and their rows count on."""
    shards = find_shards(folder := folder.absolute())
    if not shards:
        raise InputError("it is a folder with no .parquet files. Name a table file.")
    for kind, log in LOGS.items():
        if any(folder.glob(log)):
            raise InputError(
                f"it is a {kind} table, whose files also hold deleted rows. Export it as Parquet."
            )
    first_rows, schema = [1], None
    for path in shards:
        with parquet.plain_errors(path.name), pq.ParquetFile(path) as file:
            named = [(name, pa.string()) for name in _partition(folder, path)]
            own = pa.schema([*file.schema_arrow, *named])
            first_rows.append(first_rows[-1] + file.metadata.num_rows)
        schema = own if schema is None else _common(schema, own, path)
    return [
        partial(_read, folder, path, schema, row)
        for path, row in zip(shards, first_rows, strict=False)
    ]


def _is_shard(path: Path) -> bool:
    """A damaged one is known by its name, and one with any other name by its first bytes."""
    if (extension := path.suffix.lower()) in parquet.EXTENSIONS:
        return True
    if extension in PICTURE_EXTENSIONS:
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _natural(path: Path) -> list[list[str]]:
    pieces = (re.split(r"(\d+)", part) for part in path.parts)
    return [[piece.zfill(30) if piece.isdecimal() else piece for piece in own] for own in pieces]


def _partition(folder: Path, path: Path) -> dict[str, str | None]:
    """The columns that Spark and others store in the names of a shard's folders, as text."""
    parts, stored = path.parent.relative_to(folder).parts, pq.read_schema(path).names
    names = [unquote(part.partition("=")[0]) for part in parts if "=" in part]
    hive = ds.HivePartitioning(pa.schema([(name, pa.string()) for name in names]))
    values = ds.get_partition_keys(hive.parse("/".join([*parts, path.name])))
    return {name: values.get(name) for name in names if name not in stored}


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
        for name, value in partition.items():
            batch = batch.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(batch)))
        return batch.select(schema.names).cast(schema)

    with parquet.plain_errors(path.name):
        partition = _partition(folder, path)
        yield from parquet.in_frames(map(conform, parquet.batches(path, size)), first_row)
