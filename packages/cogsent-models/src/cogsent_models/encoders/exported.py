"""The encoders of an exported model, which need no torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.converted import Converted
from cogsent_models.encoders.state import State
from cogsent_models.encoders.windows import TextWindows


class Exported(Checkpoint):
    """Its name is a folder for `Converted`, and its digest tells that export from any other."""

    def folder(self) -> Path:
        return Path(self.name)


class ExportedEncoder:
    state = State.FROZEN

    def __init__(self, checkpoint: Exported) -> None:
        self.checkpoint, self.version = checkpoint, checkpoint.digest
        self.converted = Converted(checkpoint.folder())

    def tokens(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        return self.converted.encode(inputs)


class ExportedTextEncoder(TextWindows, ExportedEncoder):
    def __init__(self, checkpoint: Exported, max_tokens: int, windows: bool) -> None:
        super().__init__(checkpoint)
        self.max_tokens, self.windows = max_tokens, windows

    @property
    def splitter(self) -> Tokenizer:
        return self.converted.splitter

    def encode_windows(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        return self.converted.encode(windows)

    def tokens(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        return self.encode(inputs)
