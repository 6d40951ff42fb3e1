"""Training features in a temporary file, so that memory does not grow with the posts."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np
from affect_cues import cache_folder

from cogsent_models.arrays import chunks
from cogsent_models.networks.batches import Modality
from cogsent_models.notes import Note
from cogsent_models.streams.cache import from_bytes, to_bytes
from cogsent_models.streams.stream import Reading


class Spool:
    """One stream of many posts. The file goes when the spool does."""

    def __init__(self) -> None:
        cache_folder().mkdir(parents=True, exist_ok=True)
        self.file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
        self.notes: list[Note] = []
        self.lengths: list[int] = []
        self.keys: list[str] = []
        self.offsets, self.hash = [0], hashlib.sha256()

    def add(self, reading: Reading) -> None:
        self.hash.update(data := to_bytes(reading))
        self.offsets.append(self.offsets[-1] + self.file.write(data))
        self.notes += reading.notes
        self.lengths.append(len(reading.tokens))
        self.keys.append(reading.key)

    def __del__(self) -> None:
        self.file.close()

    def __getitem__(self, number: int) -> Reading:
        self.file.seek(self.offsets[number])
        return from_bytes(self.file.read(self.offsets[number + 1] - self.offsets[number]))

    def batch(self, numbers: Iterable[int]) -> Modality:
        return Modality.of([self[number] for number in numbers])

    def batches(self, numbers: np.ndarray) -> Iterator[Modality]:
        return map(self.batch, chunks(numbers, 16))
