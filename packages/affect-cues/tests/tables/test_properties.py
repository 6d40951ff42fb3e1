"""What is written reads back as the same posts, and damage never gives other posts."""

import gzip
import stat
from contextlib import suppress

import pandas as pd
import pytest
from affect_cues import InputError, Posts, TableWriter, read_posts
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

seeded = settings(
    derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
AWKWARD = st.sampled_from([*",;\t\n\r\"'=+-@|\\ ", "text", "image", "_x0041_", "NA", "007", "😂"])
TEXTS = st.lists(
    st.lists(AWKWARD | st.characters(codec="utf-8"), max_size=8).map("".join), min_size=1
)
POSTS = ["so good", "a line\nbreak", "très mauvais 😡", "=1+1"] * 5


def write(path, texts, columns=1):
    results = pd.DataFrame({f"n{column}": range(len(texts)) for column in range(columns)})
    with TableWriter(path) as writer:
        writer.write(pd.DataFrame({"text": texts}, dtype=object), results)
    return path


def texts_of(path):
    return Posts.join(read_posts(path, chunk_size=3)).texts


@pytest.mark.parametrize("extension", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"])
@seeded
@given(TEXTS)
def test_what_is_written_reads_back(tmp_path, extension, texts):
    assert texts_of(write(tmp_path / f"a.{extension}", texts)) == texts


@pytest.mark.parametrize("extension", ["csv.gz", "jsonl.gz", "parquet", "xlsx"])
@seeded
@given(st.floats(0, 0.999), st.integers(1, 255))
def test_a_changed_byte_gives_the_same_posts_or_an_error(tmp_path, extension, place, change):
    """Plain text has no checksum, so there a changed letter cannot be known."""
    content = write(tmp_path / f"a.{extension.removesuffix('.gz')}", POSTS).read_bytes()
    content = bytearray(gzip.compress(content, mtime=0) if ".gz" in extension else content)
    content[int(place * len(content))] ^= change
    (path := tmp_path / f"b.{extension}").write_bytes(content)
    with suppress(InputError):
        assert texts_of(path) == POSTS


@pytest.mark.parametrize("extension", ["json", "parquet", "xlsx"])
@seeded
@given(st.floats(0, 0.99))
def test_a_file_that_is_cut_short_is_refused(tmp_path, extension, share):
    content = (path := write(tmp_path / f"a.{extension}", POSTS)).read_bytes()
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError):
        texts_of(path)


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "a.csv").touch(0o600)
    assert stat.S_IMODE(write(path, POSTS).stat().st_mode) == 0o600


def test_too_many_columns_for_excel(tmp_path):
    with pytest.raises(InputError, match="16,384 columns"):
        write(tmp_path / "a.xlsx", ["a"], columns=20_000)
