"""Join or start a Ray cluster, with nothing sent anywhere else, and share it out among workers."""

import logging
import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple
from unittest.mock import patch

from ..errors import InputError
from ..runtime import thread_count
from .job import Job

SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    # A node started here then listens on loopback, and does not find its address by a socket to
    # 8.8.8.8. Despite its name the setting holds on Linux, and we can still join any cluster.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


class Plan(NamedTuple):
    """How many workers to start, and what each gets."""

    workers: int
    cpus: int
    gpus: int
    memory: int


def check(address: str) -> None:
    """Raise at once if Ray is missing or nothing answers, where Ray would retry for minutes."""
    if find_spec("ray") is None:
        raise InputError('--ray needs Ray. Run: pip install "affect-cues[ray]"')
    if address in ("local", "auto"):
        return
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) >= 2**16:
        raise InputError(f"--ray takes local, auto or the head node's HOST:PORT, not {address!r}.")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address} ({error}). Check it, or pass --ray local."
        ) from error


@contextmanager
def keeping_to_itself() -> Iterator[None]:
    """Ray nodes that start in this block listen on loopback alone, and contact nobody."""
    with (
        patch.dict(os.environ, SETTINGS),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # if Ray was imported before
        # Even with the dashboard and usage statistics off, this process would probe the metadata
        # servers of three clouds. No setting stops that, and we need nothing else of it.
        patch("ray._private.services.start_api_server", return_value=("", None)),
    ):
        yield


@contextmanager
def connect(address: str) -> Iterator[None]:
    with keeping_to_itself():
        import ray

        # With no TPUs, Ray does not ask Google's metadata server about them.
        own: dict[str, Any] = {"num_cpus": thread_count(), "resources": {"TPU": 0}}
        try:
            ray.init(
                address,
                logging_level=logging.ERROR,
                log_to_driver=False,
                include_dashboard=False,
                **(own if address == "local" else {}),
            )
        except (ConnectionError, RuntimeError) as error:
            raise InputError(
                f"Cannot use the Ray cluster {address!r}. Run the command on one of its nodes, "
                f"with its versions of Python and Ray. Ray says: {error.__cause__ or error}"
            ) from error
        try:
            yield
        finally:
            ray.shutdown()


def plan(job: Job, nodes: Sequence[Mapping[str, float]]) -> Plan:
    """A worker for each GPU, with its share of the cores. Without GPUs, as many as fit."""
    with_gpus = [node for node in nodes if job.gpu and node.get("GPU", 0) >= 1]
    usable = with_gpus or [node for node in nodes if node.get("CPU", 0) >= 1]
    # Ray would wait for ever to place a worker that is larger than every node.
    memory = min(job.memory, max((int(node["memory"]) for node in usable), default=job.memory))
    if with_gpus:
        cpus = min(int(node.get("CPU", 0) // node["GPU"]) for node in usable)
        return Plan(sum(int(node["GPU"]) for node in usable), cpus, 1, memory)
    cpus = min([job.cpus, *(int(node["CPU"]) for node in usable)])
    room = sum(int(min(node["CPU"] // cpus, node["memory"] // memory)) for node in usable)
    return Plan(max(room, 1), cpus, 0, memory)
