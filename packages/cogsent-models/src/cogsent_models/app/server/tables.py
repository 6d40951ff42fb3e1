"""Uploaded tables and their results, which are on disk only while they are read or written."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from affect_cues import InputError, Posts, TableColumns, TableWriter, read_posts, table_columns
from fastapi import HTTPException, UploadFile

from cogsent_models.app.server.limits import Limits
from cogsent_models.app.server.sizes import unpacked_size


def too_many_posts(limits: Limits) -> HTTPException:
    return HTTPException(
        413,
        f"There are more posts than the limit of {limits.posts:,}. Send them in parts, use "
        "`cogsent predict`, or start the server with a larger --max-posts.",
    )


@contextmanager
def in_api_words() -> Iterator[None]:
    """An error's --text-column becomes text_column."""
    try:
        yield
    except InputError as error:
        message = re.sub(r"--([a-z-]+)", lambda found: found[1].replace("-", "_"), str(error))
        raise InputError(message) from error


@contextmanager
def _on_disk(upload: UploadFile, limits: Limits) -> Iterator[Path]:
    name = upload.filename or "The table"
    extensions = re.search(r"(\.[a-z0-9]{1,10}){0,2}\Z", name.lower())
    with TemporaryDirectory(prefix="cogsent-") as folder:
        path = Path(folder, f"upload{extensions[0] if extensions else ''}")
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        try:
            with in_api_words():
                if unpacked_size(path, limits.bytes) > limits.bytes:
                    limit = f"the limit of {limits.megabytes:,} MB"
                    raise HTTPException(413, f"{name} unpacks to over {limit}. Split it.")
                yield path
        except InputError as error:
            message = str(error).replace(str(path), name)
            raise InputError(message if name in message else f"{name}: {message}") from error


def read_columns(upload: UploadFile, limits: Limits, **options: Any) -> TableColumns:
    with _on_disk(upload, limits) as path:
        return table_columns(path, **options)


def read_table(upload: UploadFile, limits: Limits, **options: Any) -> Posts:
    """All the posts, whose `images` are the cells as they were written."""
    options |= {"find_pictures": False, "keep_blank": False, "insist": True}
    with _on_disk(upload, limits) as path:
        posts = next(read_posts(path, chunk_size=limits.posts + 1, **options))
    if len(posts) > limits.posts:
        raise too_many_posts(limits)
    return posts


def results_file(posts: Posts, results: pd.DataFrame, extension: str) -> bytes:
    with TemporaryDirectory(prefix="cogsent-") as folder:
        path = Path(folder, f"results.{extension}")
        with TableWriter(path) as writer:
            writer.write(posts.table, results)
        return path.read_bytes()
