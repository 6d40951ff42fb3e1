"""Both commands give on Ray the rows that they give in one process."""

import ipaddress
import secrets
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
import pytest
from affect_cues import Posts, Unread
from affect_cues.cli import main as affect_cues
from affect_cues.runs.cluster import keeping_to_itself
from click.testing import CliRunner
from cogsent_models.app.cli import main as cogsent

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")
PATIENCE = 300


def run(command, *arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@contextmanager
def started(package, *arguments):
    """A command's process, which must end well."""
    process = psutil.Popen(
        [sys.executable, "-c", f"from {package}.cli import main; main()", *arguments]
    )
    try:
        yield process
        assert process.wait(PATIENCE) == 0
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def wait_for_a_chunk(process):
    deadline = time.monotonic() + PATIENCE
    while not any(Path().glob("*.unfinished/*.chunk")):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)


def ask_each(processes, question):
    answers = {}
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            answers[process] = question(process)
    return answers


@pytest.fixture(autouse=True)
def posts(make_posts, write_clip, head, tmp_path, monkeypatch):
    """Three shards of four chunks in `posts`, and a Ray that keeps its files to this test."""
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(make_posts(30))
    Path("posts").mkdir()
    clip = write_clip(tmp_path / "a.mp4", [head] * 10).read_bytes()
    for number in range(3):
        shard = table.sample(400, replace=True, random_state=number).reset_index(drop=True)
        shard["text"] += [f" {number} {row}" for row in range(400)]
        shard.loc[10:, "image"] = None
        shard["video"] = [clip, *[None] * 399]
        shard.to_parquet(f"posts/part-{number}.parquet")
    with TemporaryDirectory() as short:  # the path of a socket has at most about 100 characters
        monkeypatch.setenv("RAY_TMPDIR", short)
        monkeypatch.setenv("RAY_worker_niceness", "0")  # or a busy machine starves the workers
        monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        yield table


@contextmanager
def two_nodes():
    with keeping_to_itself():
        from ray.cluster_utils import Cluster

        cluster = Cluster(shutdown_at_exit=True)
        try:
            for _ in range(2):
                # The GPU is only declared. A worker is given it, finds none, and uses the CPU.
                cluster.add_node(
                    num_cpus=1, num_gpus=1, resources={"TPU": 0}, include_dashboard=False
                )
            yield cluster.address
        finally:
            cluster.shutdown()


def test_every_kind_of_picture_or_clip_reaches_a_worker_as_it_is():
    from affect_cues.runs.ray_data import _pack, _unpack

    images = [None, "a.png", b"\0", ("a.png", b"\1", Unread("gone", "b.png"))]
    inputs = {"image": images, "video": images}
    assert _unpack(_pack(Posts(pd.DataFrame(), inputs, None, [1] * 4))).inputs == inputs


def test_predict_on_two_nodes_outlives_a_worker(posts, encoders, monkeypatch, tmp_path):
    posts.to_csv("train.csv", index=False)
    options = [f"--{name.replace('_', '-')}={path}" for name, path in encoders.items()]
    run(cogsent, "train", "train.csv", "-o", "model", "--epochs", 1, *options)
    arguments = ["predict", "posts", "--model", "model", "-o"]
    run(cogsent, *arguments, "one.parquet")

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path / "cold"))
    with (
        two_nodes() as address,
        started("cogsent_models.app", *arguments, "ray.parquet", "--ray", address) as command,
    ):
        wait_for_a_chunk(command)
        titles = ask_each(psutil.Process().children(recursive=True), psutil.Process.cmdline)
        workers = {
            process: title[0] for process, title in titles.items() if "MapWorker" in str(title)
        }
        assert len(workers) == 2
        next(process for process, title in workers.items() if "submit" in title).kill()
        assert len(list(Path().glob("*.unfinished/*.chunk"))) < 12
    one, ray = pd.read_parquet("one.parquet"), pd.read_parquet("ray.parquet")
    assert len(one) == 1200
    pd.testing.assert_frame_equal(ray, one, atol=1e-4)  # sums differ with the number of threads


def test_extract_starts_a_cluster_on_loopback_and_stops_it(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    arguments = ["extract", "posts", "--groups", "lex,chr,speaker", "-o"]
    run(affect_cues, *arguments, "one.csv")
    with started("affect_cues", *arguments, "ray.csv", "--ray", "local") as command:
        wait_for_a_chunk(command)
        family = [command, *command.children(recursive=True)]
        sockets = ask_each(family, psutil.Process.net_connections)
        commands = ask_each(family, psutil.Process.cmdline)
    hosts = {own.laddr.ip.removeprefix("::ffff:") for each in sockets.values() for own in each}
    assert hosts and all(ipaddress.ip_address(host).is_loopback for host in hosts)
    assert "dashboard.py" not in str(commands.values())  # it would probe cloud metadata servers
    assert Path("ray.csv").read_bytes() == Path("one.csv").read_bytes()
    _, alive = psutil.wait_procs(family, timeout=10)
    assert set(ask_each(alive, psutil.Process.status).values()) <= {psutil.STATUS_ZOMBIE}
