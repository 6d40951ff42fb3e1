import errno
import os
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from affect_cues import InputError, Job, read_posts, run_job
from affect_cues.runs import cluster, run
from affect_cues.tables import excel
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

GB = 2**30


class Lengths:
    """A job that measures texts and files, notes the rows that it does, and can stop."""

    def __init__(self, stop_after=None, fingerprint="one", meanwhile=lambda: None):
        self.rows, self.stop_after, self.meanwhile = [], stop_after, meanwhile
        self.fingerprint = fingerprint

    def __call__(self):
        return Job(self.compute, self.fingerprint)

    def compute(self, posts, bar):
        if len(self.rows) == self.stop_after:
            raise KeyboardInterrupt
        self.meanwhile()
        self.rows += posts.rows
        thirds = np.float32([len(text) for text in posts.texts]) / 3
        sizes = pd.array([image and Path(image).stat().st_size for image in posts.images], "Int64")
        return pd.DataFrame({"third": thirds, "size": sizes, "status": "ok"})


@pytest.fixture(autouse=True)
def ten_posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "CHUNK_SIZE", 2)
    Path("a.png").write_text("picture")
    rows = [f"00{n},={'é' * n},{'a.png' if n == 2 else ''}" for n in range(10)]
    Path("posts.csv").write_text("\n".join(["id,text,image", *rows]), "utf-8")


def stop(after, out="out.csv"):
    with pytest.raises(KeyboardInterrupt):
        run_job(Lengths(after), "posts.csv", out)


def finish(out="out.csv", **job):
    lengths = Lengths(**job)
    run_job(lengths, "posts.csv", out)
    return lengths.rows


def contents(name):
    if name.endswith("xlsx"):  # a workbook holds the time at which it was saved
        return next(read_posts(name)).table.to_numpy().tolist()
    return Path(name).read_bytes()


def files():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_a_stopped_run_goes_on_to_the_same_file(extension, caplog):
    whole, out = f"whole.{extension}", f"out.{extension}"
    finish(whole)
    Path(out).write_text("older")
    stop(4, out)
    assert Path(out).read_text() == "older"
    assert "The same command goes on" in caplog.text
    assert finish(out) == [6, 7, 8, 9, 10, 11]
    assert contents(out) == contents(whole)
    assert files() == ["a.png", out, "posts.csv", whole]


@settings(
    derandomize=True,
    max_examples=15,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.sampled_from(["a", "bb", "ccc", "dddd", "eeeee"]), min_size=1, max_size=9))
@example(["a", "bb", "a", "bb", "ccc", "eeeee", "bb", "a", "ccc"])
def test_whatever_the_table_becomes_no_stale_row_comes_out(after):
    Path("posts.csv").write_text("text\na\nbb\nccc\ndddd\neeeee")
    stop(4)
    Path("posts.csv").write_text("\n".join(["text", *after]))
    finish()
    out = pd.read_csv("out.csv")
    assert out["text"].tolist() == after
    assert (out["third"] * 3).round().tolist() == list(map(len, after))


def test_only_the_chunk_of_a_changed_picture_is_done_again():
    stop(8)
    Path("a.png").write_text("another picture")
    assert finish() == [4, 5, 10, 11]
    assert pd.read_csv("out.csv")["size"][2] == 15


def test_another_column_comes_out_as_it_is_now():
    stop(8)
    Path("posts.csv").write_bytes(Path("posts.csv").read_bytes().replace(b"000,", b"first,"))
    assert finish() == [10, 11]
    assert pd.read_csv("out.csv")["id"][0] == "first"


def test_another_job_starts_afresh_and_spoils_nothing():
    stop(6)
    other = Lengths(2, fingerprint="two")
    with pytest.raises(KeyboardInterrupt):
        run_job(other, "posts.csv", "out.csv")
    assert other.rows == [2, 3]
    assert finish() == [8, 9, 10, 11]


def test_a_second_run_on_the_output_is_refused():
    def second():
        with pytest.raises(InputError, match=r"Another run is writing .*out\.csv\."):
            finish()

    assert len(finish(meanwhile=second)) == len(pd.read_csv("out.csv")) == 10


@pytest.mark.parametrize(("room", "left"), [(2, 6), (5, 0)])
def test_a_full_disk_keeps_what_is_done(monkeypatch, room, left):
    files_that_fit = list(range(room))

    def fsync(descriptor):
        if not files_that_fit:
            raise OSError(errno.ENOSPC, "No space left on device")
        files_that_fit.pop()

    Path("out.csv").write_text("older")
    with monkeypatch.context() as full, pytest.raises(InputError, match="The disk is full"):
        full.setattr(os, "fsync", fsync)
        finish()
    assert Path("out.csv").read_text() == "older"
    assert len(finish()) == left


def test_a_damaged_chunk_is_computed_again():
    whole, expected = finish(), Path("out.csv").read_bytes()
    stop(2)
    (chunk,) = Path("out.csv.unfinished").glob("*.chunk")
    chunk.write_bytes(chunk.read_bytes()[:700] + b"\xff" * 8 + chunk.read_bytes()[708:])
    assert (finish(), Path("out.csv").read_bytes()) == (whole, expected)


def test_a_file_that_is_not_ours_stays():
    stop(2)
    Path("out.csv.unfinished/notes.txt").write_text("mine")
    finish()
    assert os.listdir("out.csv.unfinished") == ["notes.txt"]  # noqa: PTH208


def test_a_table_that_grows_under_the_run_gives_no_file():
    def grow():
        with Path("posts.csv").open("a") as file:
            file.write("\nx,y,")
        return Lengths()()

    with pytest.raises(InputError, match="from 10 posts to 11"):
        run_job(grow, "posts.csv", "out.csv")
    assert not Path("out.csv").exists()


def test_too_many_rows_for_excel_are_refused_before_any_work(monkeypatch):
    monkeypatch.setattr(excel, "MAX_ROWS", 10)
    with pytest.raises(InputError, match="A worksheet holds 10 rows"):
        finish("out.xlsx", stop_after=0)
    assert files() == ["a.png", "posts.csv"]


def test_a_folder_is_shards_or_pictures():
    pd.DataFrame({"text": ["hi"]}).to_parquet("part.parquet")
    with pytest.raises(InputError, match="both pictures and Parquet"):
        run_job(Lengths(), ".", "out.csv")
    with pytest.raises(InputError, match="one of the input's shards"):
        run_job(Lengths(), ".", "out.parquet", picture_folder=".")
    run_job(Lengths(), ".", "out.csv", picture_folder=".")
    assert pd.read_csv("out.csv")["text"].tolist() == ["hi"]


def test_a_result_among_the_pictures_is_no_shard_of_the_next_run():
    for _ in range(2):
        run_job(Lengths(), ".", "out.parquet")
        assert pd.read_parquet("out.parquet")["image"].tolist() == ["a.png"]


def test_ray_options_get_clear_errors(monkeypatch):
    def message(out="out.csv", **options):
        with pytest.raises(InputError) as error:
            run_job(Lengths(), "posts.csv", out, **options)
        return str(error.value)

    assert "needs --ray" in message(workers=2)
    assert "with -o" in message(None, ray="local")
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    assert 'pip install "affect-cues[ray]"' in message(ray="local")
    monkeypatch.setattr(cluster, "find_spec", lambda name: True)
    assert "HOST:PORT" in message(ray="ray://127.0.0.1:1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "No Ray cluster answers" in message(ray=f"127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize(
    ("gpu", "nodes", "expected"),
    [
        (True, [(0, 0, 8), (8, 0, 64), (5, 0, 64)], (6, 2, 0, 2 * GB)),
        (True, [(16, 0, 7)], (3, 2, 0, 2 * GB)),
        (True, [(1, 0, 1)], (1, 1, 0, GB)),
        (True, [(64, 0, 64), (16, 2, 64), (48, 4, 64)], (6, 8, 1, 2 * GB)),
        (False, [(4, 2, 64)], (2, 2, 0, 2 * GB)),
        (True, [(0, 0, 8)], (1, 2, 0, 2 * GB)),
    ],
)
def test_workers_fit_the_cores_memory_and_gpus(gpu, nodes, expected):
    job = Job(None, "", cpus=2, memory=2 * GB, gpu=gpu)
    resources = [{"CPU": cpus, "GPU": gpus, "memory": size * GB} for cpus, gpus, size in nodes]
    assert cluster.plan(job, resources) == expected
