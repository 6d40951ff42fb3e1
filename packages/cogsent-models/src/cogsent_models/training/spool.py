"""Training features in a temporary file, so that memory does not grow with the posts."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np

from cogsent_models.batches import Modality, Side, collate
from cogsent_models.cache import cache_folder


class Spool:
    """One side of many posts. The file goes when the spool does."""

    def __init__(self, sides: Iterable[Side]) -> None:
        self.file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
        self.statuses: list[str] = []
        self.lengths: list[int] = []
        self.keys: list[str] = []
        sizes = []
        for side in sides:
            sizes.append(self.file.write(side.to_bytes()))
            self.statuses.append(side.status)
            self.lengths.append(len(side.tokens))
            self.keys.append(side.key)
        self.offsets = list(accumulate(sizes, initial=0))

    def __del__(self) -> None:
        self.file.close()

    def __getitem__(self, number: int) -> Side:
        self.file.seek(self.offsets[number])
        return Side.from_bytes(self.file.read(self.offsets[number + 1] - self.offsets[number]))

    def batch(self, numbers: np.ndarray) -> Modality:
        return collate([self[number] for number in numbers])

    def batches(self, numbers: np.ndarray, size: int = 16) -> Iterator[Modality]:
        return (self.batch(numbers[n : n + size]) for n in range(0, len(numbers), size))
