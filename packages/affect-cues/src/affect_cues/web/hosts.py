"""How hard one host is asked."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock, Semaphore

AT_ONCE, PER_SECOND = 4, 25
MOST_SILENCES = 12
"""After so many requests in a row that got no answer, the run gives the host up."""


class Host:
    def __init__(self) -> None:
        self.silences = 0
        self._places, self._lock, self._next = Semaphore(AT_ONCE), Lock(), 0.0

    @property
    def given_up(self) -> bool:
        return self.silences >= MOST_SILENCES

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until another request may go."""
        with self._places:
            with self._lock:
                start = max(self._next, time.monotonic())
                self._next = start + 1 / PER_SECOND
            time.sleep(0 if self.given_up else max(start - time.monotonic(), 0))
            yield

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)
