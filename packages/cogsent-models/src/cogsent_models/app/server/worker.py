"""The one thread that runs the model. Posts that wait while it works form its next batch."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

import pandas as pd
from PIL import Image

from cogsent_models.app.library import AnyModel
from cogsent_models.posts import Cells, size_of

BATCH_SIZE = 32
PAUSE = 0.01
"""Seconds without a new request, after which a busy server stops filling its batch."""

Result = TypeVar("Result")


@dataclass
class _Job:
    cells: Cells
    answer: Future[pd.DataFrame] = field(default_factory=Future)

    @property
    def size(self) -> int:
        return size_of(self.cells)


class Worker:
    def __init__(self, model: AnyModel) -> None:
        self.model = model
        self._thread = ThreadPoolExecutor(1, "model")
        self._waiting: deque[_Job] = deque()
        self._busy = False
        # The encoders load on first use, and a fault in that should stop the server's start.
        self._thread.submit(model.predict, ["hello"], [Image.new("RGB", (64, 64))]).result()

    async def run(self, work: Callable[[], Result]) -> Result:
        """Do other work that uses the model, in its turn."""
        return await asyncio.wrap_future(self._thread.submit(work))

    async def score(self, cells: Cells) -> pd.DataFrame:
        """`Model.score` for up to `BATCH_SIZE` posts."""
        job = _Job(cells)
        self._waiting.append(job)
        self._thread.submit(self._score_waiting)
        return await asyncio.wrap_future(job.answer)

    def _score_waiting(self) -> None:
        seen = 0
        while self._busy and seen < len(self._waiting) < BATCH_SIZE:
            seen = len(self._waiting)
            time.sleep(PAUSE)  # clients that were just answered are sending their next posts
        if self._waiting:
            self._busy = len(self._waiting) > 1
        # A column that was not sent gets no note in the status, so only like jobs share a call.
        alike, room = defaultdict(list), BATCH_SIZE
        while self._waiting and self._waiting[0].size <= room:
            job = self._waiting.popleft()
            if job.answer.set_running_or_notify_cancel():
                alike[tuple(job.cells)].append(job)
                room -= job.size
        for jobs in alike.values():
            self._score(jobs)

    def _score(self, jobs: list[_Job]) -> None:
        cells = {name: [cell for job in jobs for cell in job.cells[name]] for name in jobs[0].cells}
        try:
            results = self.model.score(cells)
        except Exception as error:  # each request raises it, and none is left waiting
            for job in jobs:
                job.answer.set_exception(error)
            return
        for job in jobs:
            own, results = results.iloc[: job.size], results.iloc[job.size :]
            job.answer.set_result(own)
