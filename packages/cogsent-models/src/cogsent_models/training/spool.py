"""Training features in a temporary file, so that memory does not grow with the posts."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from affect_cues import cache_folder
from tqdm import tqdm

from cogsent_models.arrays import chunks
from cogsent_models.networks.batches import Modality
from cogsent_models.notes import Kind, Note
from cogsent_models.posts import LabelledPosts
from cogsent_models.streams.cache import from_bytes, to_bytes
from cogsent_models.streams.stream import Reading
from cogsent_models.streams.transcript import CLIP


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


def spooled(
    readings: Iterable[Mapping[str, Reading]],
    posts: LabelledPosts,
    streams: Sequence[str],
    progress: bool,
) -> dict[str, Spool]:
    """These streams of the posts' readings."""
    spools, of_clips = {name: Spool() for name in streams}, list[Note]()
    for post in tqdm(readings, "Reading posts", len(posts), unit="post", disable=not progress):
        for name, spool in spools.items():
            spool.add(post[name])
        of_clips += post[CLIP].notes if CLIP in post else ()
    posts.warn_of(own.words for own in of_clips if own.kind is not Kind.MISSING)
    return spools
