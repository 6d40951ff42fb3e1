"""An encoder as ONNX files in a folder, which ONNX Runtime runs with no torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from affect_cues import InputError, in_threads, open_onnx, thread_count
from tokenizers import Tokenizer

from cogsent_models.arrays import batches_alike, in_order
from cogsent_models.encoders.checksums import is_intact

GRAPH, TOKENIZER = "encoder.onnx", "tokenizer.json"
FILES = (GRAPH, f"{GRAPH}.data")
BATCH_VALUES = 256
"""A batch of more tokens would leave the core's cache. A picture goes alone."""


@dataclass
class Converted:
    """Its graph takes `inputs` of one length with no padding, and gives their `tokens`."""

    folder: Path
    repair: Callable[[], object] | None = None
    """Writes the folder again, as a cache may be emptied while a server runs."""

    def is_whole(self) -> bool:
        paths = {*(self.folder / name for name in FILES), *self.folder.glob(TOKENIZER)}
        return all(path.is_file() and is_intact(path) for path in paths)

    @cached_property
    def splitter(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._checked(TOKENIZER)))

    def encode(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The float16 tokens of each input. No batch changes them by even a bit."""
        if not inputs:
            return []
        batches = batches_alike([own.size for own in inputs], BATCH_VALUES)
        # A core for each batch beats sharing each small step among all.
        session = self._on_one_core if 2 * len(batches) > thread_count() else self._on_all_cores

        def run(numbers: np.ndarray) -> np.ndarray:
            return session.run(None, {"inputs": np.stack([inputs[n] for n in numbers])})[0]

        return in_order(batches, chain(*in_threads(run, batches)))

    @cached_property
    def _on_one_core(self) -> Any:
        return open_onnx(self._checked(GRAPH))

    @cached_property
    def _on_all_cores(self) -> Any:
        return open_onnx(self._checked(GRAPH), thread_count())

    def _checked(self, name: str) -> Path:
        if self.repair:
            self.repair()
        if not (self.is_whole() and (self.folder / name).is_file()):
            raise InputError(f"The encoder in {self.folder} is damaged. Copy it again.")
        return self.folder / name
