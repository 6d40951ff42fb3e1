"""Cut items into chunks and batches, pad them to one length, and give them keys."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while chunk := list(islice(stream, size)):
        yield chunk


def batches_alike(sizes: Sequence[int], room: int) -> list[np.ndarray]:
    """The items' numbers, in batches of one size that add up to about `room`. Largest first."""
    batches = []
    for size in sorted({*sizes}, reverse=True):
        numbers = np.flatnonzero(np.equal(sizes, size))
        batches += np.array_split(numbers, math.ceil(len(numbers) / max(room // size, 1)))
    return batches


def in_order(batches: Sequence[np.ndarray], outputs: Iterable[Item]) -> list[Item]:
    """The outputs of the batches' items, by the items' numbers."""
    by_number = dict(zip(chain(*batches), outputs, strict=True))
    return [by_number[number] for number in range(len(by_number))]


def pad(sequences: Sequence[np.ndarray], length: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Stack sequences at `length` or more, with zeros. The mask is True for real items."""
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(max(lengths.max(), length)) < lengths[:, None]
    items = np.concatenate([own for own in sequences if len(own)] or sequences)
    padded = np.zeros(mask.shape + items.shape[1:], items.dtype)
    padded[mask] = items
    return padded, mask


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """A key for arrays, and for values whose `repr` says all about them."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hashed.update(np.ascontiguousarray(part).data)
            part = (part.shape, part.dtype)
        hashed.update(f"{part!a}\0".encode())
    return hashed.hexdigest()[:32]
