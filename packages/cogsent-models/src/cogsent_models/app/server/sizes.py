"""How large an uploaded table would be in memory, found without putting it there."""

from contextlib import suppress
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from affect_cues import open_unpacked, unpacked_name


def unpacked_size(path: Path, most: int) -> int:
    """In bytes, counted until it is over `most`. The reader names the fault of a damaged table.

    A file that is not compressed has already passed the limit on the request.
    """
    name = unpacked_name(path)
    extension, is_packed = name.suffix.lower(), name != path
    with open_unpacked(path) as file, suppress(BadZipFile, pa.ArrowException):
        while is_packed and file.tell() <= most and file.read(2**20):
            pass
        if (size := file.tell()) > most:
            return size
        if extension == ".xlsx":
            with ZipFile(file) as workbook:
                return sum(part.file_size for part in workbook.infolist())
        if extension in (".parquet", ".parq", ".pq"):
            return _of_parquet(file, most)
    return 0


def _of_parquet(file: IO[bytes], most: int) -> int:
    """Parquet stores a repeated value once, so its own figures are only the least that it takes."""
    about = pq.read_metadata(file)
    groups = map(about.row_group, range(about.num_row_groups))
    parts = [group.column(n) for group in groups for n in range(about.num_columns)]
    if (least := sum(max(p.total_uncompressed_size, 4 * p.num_values) for p in parts)) > most:
        return least
    size, columns = 0, range(about.num_columns)
    for batch in pq.ParquetFile(file, read_dictionary=list(columns)).iter_batches(1024):
        if (size := size + sum(map(_spelled_out, batch.columns))) > most:
            break
    return size


def _spelled_out(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_spelled_out, array.flatten()))
    return _spelled_out(array.values) if pa.types.is_nested(array.type) else array.nbytes
