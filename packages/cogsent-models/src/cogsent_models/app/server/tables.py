"""Uploaded tables and their results, which are on disk only while they are read or written."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from affect_cues import InputError, Posts, TableWriter, open_unpacked, read_posts, unpacked_name
from fastapi import HTTPException, UploadFile

from cogsent_models.app.server.limits import Limits


def too_many_posts(limits: Limits) -> HTTPException:
    return HTTPException(
        413,
        f"There are more posts than the limit of {limits.posts:,}. Send them in parts, use "
        "`cogsent predict`, or start the server with a larger --max-posts.",
    )


def read_table(upload: UploadFile, limits: Limits, **options: Any) -> Posts:
    """All the posts, whose `images` are the cells as they were written."""
    name = upload.filename or "The table"
    extensions = re.search(r"(\.[a-z0-9]{1,10}){0,2}\Z", name.lower())
    with TemporaryDirectory(prefix="cogsent-") as folder:
        path = Path(folder, f"upload{extensions[0] if extensions else ''}")
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        try:
            if _unpacked_size(path, limits.bytes) > limits.bytes:
                raise HTTPException(
                    413, f"{name} unpacks to over the limit of {limits.megabytes:,} MB. Split it."
                )
            options |= {"find_pictures": False, "keep_blank": False}
            posts = next(read_posts(path, chunk_size=limits.posts + 1, **options))
        except InputError as error:
            message = re.sub(r"--([a-z-]+)", lambda m: m[1].replace("-", "_"), str(error))
            message = message.replace(str(path), name)
            raise InputError(message if name in message else f"{name}: {message}") from error
    if len(posts) > limits.posts:
        raise too_many_posts(limits)
    return posts


def results_file(posts: Posts, results: pd.DataFrame, extension: str) -> bytes:
    with TemporaryDirectory(prefix="cogsent-") as folder:
        path = Path(folder, f"results.{extension}")
        with TableWriter(path) as writer:
            writer.write(posts.table, results)
        return path.read_bytes()


def _unpacked_size(path: Path, most: int) -> int:
    """Counted until it is over `most`. The reader names the fault of a damaged table."""
    extension = unpacked_name(path).suffix.lower()
    with open_unpacked(path) as file, suppress(BadZipFile, pa.ArrowException):
        while file.tell() <= most and file.read(2**20):
            pass
        if (size := file.tell()) > most:
            return size
        if extension == ".xlsx":
            with ZipFile(file) as workbook:
                return sum(part.file_size for part in workbook.infolist())
        if extension == ".parquet":
            about = pq.read_metadata(file)
            return sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
    return 0
