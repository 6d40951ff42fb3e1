"""Downloaded pictures, kept on disk so that a second run fetches nothing."""

import hashlib
import time
from collections.abc import Collection, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from ..errors import InputError
from ..runtime import cache_folder
from ..targets import atomic_path
from .client import Client, Failure, Gone

THREADS = 16
GONE_FOR = 7 * 24 * 3600
"""Seconds for which a host's answer that there is no picture is believed."""


def downloads_folder() -> Path:
    """Where downloaded pictures are kept."""
    return cache_folder().absolute() / "downloads"


class Downloads:
    """`fetch` fills the store. Then an address has a `file`, or else a note in `failures`."""

    def __init__(self) -> None:
        self.folder = downloads_folder()
        self.failures: dict[str, str] = {}

    def file(self, address: str) -> Path:
        name = hashlib.sha256(address.encode(errors="replace")).hexdigest()
        return self.folder / name[:2] / name[2:32]

    def fetch(self, addresses: Iterable[str], allowed: Collection[str], progress: bool) -> None:
        try:
            client = Client(allowed)
        except ValueError as error:
            raise InputError(f"Check --allow-host and your proxy settings: {error}") from error
        waiting: dict[Future[None], str] = {}
        pool = ThreadPoolExecutor(THREADS)
        bar = tqdm(desc="Downloading", unit=" pictures", delay=1, disable=not progress)

        def leave(most: int) -> None:
            while len(waiting) > most:
                for done in wait(waiting, return_when=FIRST_COMPLETED).done:
                    del waiting[done]
                    done.result()
                    bar.update()

        try:
            for address in addresses:
                if address not in waiting.values() and not self._is_known(address):
                    waiting[pool.submit(self._fetch, client, address)] = address
                    leave(4 * THREADS)
            leave(0)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            bar.close()

    def _is_known(self, address: str) -> bool:
        file = self.file(address)
        if address in self.failures or _is_intact(file):
            return True
        with suppress(FileNotFoundError):
            if time.time() - (gone := file.with_suffix(".gone")).stat().st_mtime < GONE_FOR:
                self.failures[address] = gone.read_text()
        return address in self.failures

    def _fetch(self, client: Client, address: str) -> None:
        try:
            _store(self.file(address), content := client.get(address))
            _store(self.file(address).with_suffix(".sha256"), hashlib.sha256(content).digest())
        except Failure as failure:
            self.failures[address] = str(failure)
            if isinstance(failure, Gone):
                _store(self.file(address).with_suffix(".gone"), str(failure).encode())


def _is_intact(file: Path) -> bool:
    with suppress(FileNotFoundError):
        checksum = file.with_suffix(".sha256").read_bytes()
        return hashlib.sha256(file.read_bytes()).digest() == checksum
    return False


def _store(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(file) as draft:
        draft.write_bytes(content)
