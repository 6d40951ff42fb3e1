"""From texts and pictures to what a network reads. Training and prediction both come here."""

import copy
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from affect_cues import (
    FEW_KNOWN_WORDS,
    IMAGE_GROUPS,
    LEAST_KNOWN_SHARE,
    TEXT_GROUPS,
    Picture,
    Sources,
    clean_text,
    cue_set,
    image_cues,
    read_picture,
    spell_emoji,
    text_cues,
    text_of,
)

from cogsent_models.batches import Side
from cogsent_models.cache import FeatureCache, digest
from cogsent_models.encoders.base import Encoder
from cogsent_models.encoders.image import ImageEncoder
from cogsent_models.encoders.text import TextEncoder
from cogsent_models.hardware import on_all_cores, release_free_memory

TEXT_COLUMNS = [name for group in TEXT_GROUPS.values() for name in group]
IMAGE_COLUMNS = [name for group in IMAGE_GROUPS.values() for name in group]
MAX_CHARACTERS = 100_000
PICTURES_AT_ONCE, DECODED_AT_ONCE = 128, 32
LARGEST_HASHED = 2**28
"""A larger file is most likely no picture, which reading its first bytes shows sooner."""

Item = TypeVar("Item")


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while chunk := list(islice(stream, size)):
        yield chunk


def encoder_text(text: str) -> str:
    """What the tokenizer gets of a post's text."""
    return " ".join(spell_emoji(clean_text(text)).split())


class Featurizer:
    """Gives a `Side` for each text or picture, whatever is wrong with it.

    The tokens of a side are the output of a frozen encoder, and the input of any other.
    """

    def __init__(self, text: TextEncoder, image: ImageEncoder, sources: Sources) -> None:
        self.text, self.image, self.sources = text, image, sources
        self.cue_set = cue_set(sources)
        self.cache: FeatureCache | None = FeatureCache()

    def without_cache(self) -> "Featurizer":
        """One with the same encoders, that neither reads nor leaves anything on disk."""
        other = copy.copy(self)
        other.cache = None
        return other

    @cached_property
    def text_width(self) -> int:
        if not self.text.version:
            return self.text.width
        return self._once(self._text_sides, self.text, {"a": "a"})["a"].tokens.shape[1]

    @cached_property
    def image_shape(self) -> tuple[int, int]:
        """The number and the width of a picture's tokens. The cache saves loading the encoder."""
        if not self.image.version:
            return self.image.shape
        black = {"black": np.zeros((1, 1, 3), np.uint8)}
        return self._once(self._picture_sides, self.image, black)["black"].tokens.shape

    def texts(self, texts: Iterable[Any]) -> Iterator[Side]:
        for chunk in chunks(map(text_of, texts), 512):
            cut = [text[:MAX_CHARACTERS] for text, _ in chunk]
            sides = self._once(self._text_sides, self.text, {text: text for text in cut if text})
            for text, (_, status) in zip(cut, chunk, strict=True):
                yield sides[text] if text else self._no_text(status)

    def pictures(self, images: Iterable[Any]) -> Iterator[Side]:
        for chunk in chunks(images, PICTURES_AT_ONCE):
            keyed = on_all_cores(_with_key, chunk)
            sides = self._once(self._picture_sides, self.image, dict(keyed))
            yield from (sides[key] for key, _ in keyed)

    def _once(
        self, compute: Callable[[list[Any]], list[Side]], encoder: Encoder, items: dict[str, Any]
    ) -> dict[str, Side]:
        """The side of each item, by its key. Only those that the cache lacks are computed."""
        cache = self.cache if encoder.version else None
        stamp = version("cogsent-models"), self.cue_set, encoder.version
        places = {key: digest(stamp, key) for key in items}
        sides = cache.read(places.values()) if cache else {}
        if new := {place: items[key] for key, place in places.items() if place not in sides}:
            computed = dict(zip(new, compute(list(new.values())), strict=True))
            if cache:
                cache.write({place: side for place, side in computed.items() if side.key})
            sides |= computed
            if len(new) > DECODED_AT_ONCE:  # a few posts would only fault it in again
                release_free_memory()
        return {key: sides[place] for key, place in places.items()}

    def _text_sides(self, texts: Sequence[str]) -> list[Side]:
        table = text_cues(texts, sources=self.sources)
        words = [encoder_text(text) for text in texts]
        tokens, cut = self.text.tokenize(words)
        if self.text.version:
            tokens = self.text.encode(tokens)
        cues, known = table[TEXT_COLUMNS].to_numpy(np.float32), table["known_share"].to_numpy()
        sides = []
        for n, text in enumerate(words):
            notes = [FEW_KNOWN_WORDS] if known[n] < LEAST_KNOWN_SHARE else []
            notes += [f"text cut at {self.text.config.max_tokens} tokens"] if cut[n] else []
            side = Side(cues[n], tokens[n], "; ".join(notes) or "ok", digest(text.lower()))
            sides.append(side if text else Side(cues[n], tokens[n][:0], "no text", ""))
        return sides

    def _picture_sides(self, sources: Sequence[Any]) -> list[Side]:
        sides = [side for chunk in chunks(sources, DECODED_AT_ONCE) for side in self._read(chunk)]
        resized = [side.tokens for side in sides if side.key]
        if not (self.image.version and resized):
            return sides
        encoded = iter(self.image.encode(resized))
        return [side._replace(tokens=next(encoded)) if side.key else side for side in sides]

    def _read(self, sources: Sequence[Any]) -> Iterator[Side]:
        """Decode each picture once, for its cues and for the encoder's input."""

        def read(source: Any) -> tuple[Picture, np.ndarray | None]:
            picture = read_picture(source)
            return picture, None if picture.pixels is None else self.image.resize(picture.pixels)

        pictures, resized = zip(*on_all_cores(read, sources), strict=True)
        cues = image_cues(pictures, sources=self.sources)[IMAGE_COLUMNS].to_numpy(np.float32)
        for picture, row, pixels in zip(pictures, cues, resized, strict=True):
            if pixels is None:
                yield self._no_picture(picture.status)
            else:
                yield Side(row, pixels, picture.status, digest(pixels))

    def _no_text(self, status: str) -> Side:
        tokens = np.zeros((0, self.text_width), np.float16) if self.text.version else np.arange(0)
        return Side(np.zeros(len(TEXT_COLUMNS), np.float32), tokens, status, "")

    def _no_picture(self, status: str) -> Side:
        size = self.image.config.size
        if self.image.version:
            tokens: np.ndarray = np.zeros((0, self.image_shape[1]), np.float16)
        else:
            tokens = np.zeros((0, size, size, 3), np.uint8)
        return Side(np.zeros(len(IMAGE_COLUMNS), np.float32), tokens, status, "")


def _with_key(source: Any) -> tuple[str, Any]:
    """A key for a picture's content, and the picture. A file's key needs no decoding."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest(), source
    if isinstance(source, str | os.PathLike):
        with suppress(OSError, ValueError):  # read_picture names the fault
            if (path := Path(source)).is_file() and path.stat().st_size <= LARGEST_HASHED:
                with path.open("rb") as file:
                    return hashlib.file_digest(file, "sha256").hexdigest(), source
    picture = read_picture(source)
    return digest(picture.pixels, picture.status), picture
