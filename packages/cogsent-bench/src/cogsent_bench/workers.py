"""Spread runs over processes that each stay for many runs: one per GPU, or several on the CPU.

A new process imports this module before it is told its GPU, so torch is imported late here.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from queue import SimpleQueue
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from cogsent_bench.runs import Run

MOST_JOBS = 4
"""On a CPU, unless more are asked for, since each may hold 3 GB."""


class Workers:
    """Carries runs out side by side. A single job runs in this process, on all its threads."""

    def __init__(self, jobs: int | None, *, large: bool = False) -> None:
        """Of `large` runs, which tune whole encoders, a CPU takes one at a time by default."""
        import torch

        self.gpus, cores = _gpus(torch.cuda.device_count()), torch.get_num_threads()
        self.jobs = jobs or len(self.gpus) or (1 if large else min(cores, MOST_JOBS))
        self.threads = max(cores // self.jobs, 1) if self.gpus else 1
        self.all_threads = max(cores, self.jobs)
        self.environments = [
            {"OMP_NUM_THREADS": str(self.threads)}
            | ({"CUDA_VISIBLE_DEVICES": self.gpus[n % len(self.gpus)]} if self.gpus else {})
            for n in range(self.jobs)
        ]
        self.pools: dict[int, ProcessPoolExecutor] = {}
        self.idle: SimpleQueue[int] = SimpleQueue()
        for number in range(self.jobs):
            self.idle.put(number)

    def __str__(self) -> str:
        where = f"GPU {', '.join(self.gpus[: self.jobs])}" if self.gpus else "the CPU"
        return f"{self.jobs} at a time on {where}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pool in list(self.pools.values()):
            pool.shutdown(cancel_futures=True)

    def run(self, runs: Sequence["Run"]) -> Iterator["Run"]:
        """Start the runs in order, and give each as it ends. A lone run gets every core."""
        alone = len(runs) == 1
        if self.jobs == 1:
            for run in runs:
                run.execute(progress=alone)
                yield run
            return
        threads = ThreadPoolExecutor(self.jobs)
        try:
            for done in as_completed([threads.submit(self._send, run, alone) for run in runs]):
                yield done.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _send(self, run: "Run", alone: bool) -> "Run":
        """Each process has a pool of its own, so that its death fails no other run."""
        number = self.idle.get()
        if number not in self.pools:
            environment = (self.environments[number],)
            self.pools[number] = ProcessPoolExecutor(1, get_context("spawn"), _enter, environment)
        try:
            threads = self.all_threads if alone else self.threads
            self.pools[number].submit(_execute, run, threads, alone).result()
        except BrokenProcessPool:
            run.fail("Its process died, perhaps for lack of memory. Try fewer --jobs.")
            self.pools.pop(number).shutdown()
        finally:
            self.idle.put(number)
        return run


def _gpus(count: int) -> list[str]:
    """Their names for CUDA_VISIBLE_DEVICES."""
    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    return named.split(",")[:count] if named else [str(number) for number in range(count)]


def _enter(environment: dict[str, str]) -> None:
    os.environ.update(environment)


def _execute(run: "Run", threads: int, progress: bool) -> None:
    import torch

    torch.set_num_threads(threads)
    os.environ["OMP_NUM_THREADS"] = str(threads)  # the cues read it at each call
    run.execute(progress)
