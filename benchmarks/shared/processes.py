"""Time a call, or run a command with an empty feature cache and take its time and peak memory."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import psutil
from affect_cues import cache_folder


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    """The most resident memory of the process or any child, sampled 20 times a second."""
    output: str


def timed(function, *arguments):
    """Its result, and its seconds."""
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def with_converted_encoders(empty):
    """That folder as a cache that has no features. A machine converts its encoders only once."""
    (converted := cache_folder() / "encoders").mkdir(parents=True, exist_ok=True)
    Path(empty, "encoders").symlink_to(converted)
    return empty


def run(*command, **variables):
    with TemporaryDirectory() as cache, TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0
        environment = os.environ | {"COGSENT_CACHE": with_converted_encoders(cache)} | variables
        process = psutil.Popen(list(map(str, command)), env=environment, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, max(member.memory_info().rss for member in family))
                process.wait(0.05)
        seconds = time.perf_counter() - began
        if process.wait():
            raise subprocess.CalledProcessError(process.wait(), command)
        output.seek(0)
        return Run(seconds, peak / 1e9, output.read())
