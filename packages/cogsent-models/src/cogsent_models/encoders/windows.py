"""From texts to token ids, and through an encoder a window at a time. It needs no torch."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Encoding, Tokenizer

CHARACTERS_PER_TOKEN = 64
"""No more of a text than this many characters per token reaches the tokenizer."""


class TextWindows:
    """What every text encoder does. A subclass has a `splitter`, and gives `encode_windows`.

    Attributes:
        windows: Whether a longer text is read to its end, `max_tokens` at a time, or is cut.
    """

    max_tokens: int
    windows: bool

    @property
    def splitter(self) -> Tokenizer:
        raise NotImplementedError

    def encode_windows(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        raise NotImplementedError

    def split(self, texts: Sequence[str], most: int | None = None) -> list[Encoding]:
        self.splitter.no_padding()
        if most:
            self.splitter.enable_truncation(most)
        else:
            self.splitter.no_truncation()
        return self.splitter.encode_batch(texts)

    def tokenize(
        self, texts: Sequence[str], prompts: Sequence[str] | None = None
    ) -> tuple[list[np.ndarray], list[bool]]:
        """Each text's token ids, with those of its prompt, and whether it was cut."""
        if self.windows:
            return [np.array(own.ids) for own in self.split(texts)], [False] * len(texts)
        limit = self.max_tokens * CHARACTERS_PER_TOKEN
        encoded = self.split([text[:limit] for text in texts], self.max_tokens)
        cut = [bool(e.overflowing) or len(t) > limit for e, t in zip(encoded, texts, strict=True)]
        if not prompts:
            return [np.array(e.ids) for e in encoded], cut
        pairs = zip(encoded, self.split(prompts), strict=True)
        return [np.r_[text.ids[:-1], prompt.ids[1:]] for text, prompt in pairs], cut

    def encode(self, texts: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Token ids -> (length, width) in float16, where the length is at most `max_tokens`."""
        windows = [self._windows(ids) for ids in texts]
        encoded = iter(self.encode_windows([window for own in windows for window in own]))
        return [self._joined([next(encoded) for _ in own]) for own in windows]

    def places(self, count: int) -> np.ndarray:
        """The row of `encode`'s output that each of a text's `count` tokens goes into.

        The end of a long text often holds its verdict, so those tokens keep half of the rows. The
        earlier ones are averaged in runs.
        """
        half = self.max_tokens // 2
        if count <= self.max_tokens:
            return np.arange(count)
        return np.r_[np.arange(count - half) * half // (count - half), half : 2 * half]

    def _windows(self, ids: np.ndarray) -> list[np.ndarray]:
        """They are counted from the end, so that the last words have their whole context."""
        if len(ids) <= self.max_tokens or not self.windows:
            return [ids]
        words, room = ids[1:-1], self.max_tokens - 2
        pieces = np.split(words, range(len(words) % room or room, len(words), room))
        return [np.r_[ids[0], piece, ids[-1]] for piece in pieces]

    def _joined(self, windows: list[np.ndarray]) -> np.ndarray:
        if len(windows) == 1:
            return windows[0]
        tokens = np.vstack([windows[0][:1], *(own[1:-1] for own in windows), windows[-1][-1:]])
        _, starts, counts = np.unique(
            self.places(len(tokens)), return_index=True, return_counts=True
        )
        sums = np.add.reduceat(tokens, starts, dtype=np.float32)
        return (sums / counts[:, None]).astype(np.float16)
