"""From texts and pictures to what a network reads. Training and prediction both come here."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from numbers import Number
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import torch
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
)

from cogsent_models.batches import Side
from cogsent_models.cache import FeatureCache, digest
from cogsent_models.encoders.image import ImageEncoder
from cogsent_models.encoders.text import TextEncoder

TEXT_COLUMNS = [name for group in TEXT_GROUPS.values() for name in group]
IMAGE_COLUMNS = [name for group in IMAGE_GROUPS.values() for name in group]
MAX_CHARACTERS = 100_000

Item = TypeVar("Item")


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    stream = iter(items)
    while chunk := list(islice(stream, size)):
        yield chunk


def _as_text(cell: object) -> tuple[str, str]:
    """A cell's text, and its status should that turn out to be empty."""
    if pd.isna(cell) is True:
        return "", "no text"
    if isinstance(cell, str | Number):  # pandas reads the post "404" as a number
        return str(cell)[:MAX_CHARACTERS], "no text"
    return "", f"not a text but {type(cell).__name__}"


class Featurizer:
    """Gives a `Side` for each text or picture, whatever is wrong with it.

    The tokens of a side are the output of a frozen encoder, and the input of any other.
    """

    def __init__(self, text: TextEncoder, image: ImageEncoder, sources: Sources) -> None:
        self.text, self.image, self.sources = text, image, sources
        self.cue_set = cue_set(sources)
        self.cache = FeatureCache()

    def texts(self, texts: Iterable[Any]) -> Iterator[Side]:
        for chunk in chunks(texts, 512):
            raw, missing = zip(*map(_as_text, chunk), strict=True)
            cleaned = [clean_text(text) for text in raw]
            cues = self.cache.map(self._text_cues, raw, self.cue_set)
            tokens, cut = self.text.tokenize([" ".join(spell_emoji(t).split()) for t in cleaned])
            if self.text.version:
                tokens = self.cache.map(self.text.encode, tokens, self.text.version)
            for text, row, own, is_cut, why in zip(
                cleaned, cues, tokens, cut, missing, strict=True
            ):
                if not text:
                    yield Side(row[:-1], own[:0], why, "")
                    continue
                notes = [FEW_KNOWN_WORDS] if row[-1] < LEAST_KNOWN_SHARE else []
                notes += [f"text cut at {self.text.config.max_tokens} tokens"] if is_cut else []
                yield Side(row[:-1], own, "; ".join(notes) or "ok", digest(text.lower()))

    def pictures(self, images: Iterable[Any]) -> Iterator[Side]:
        no_cues = np.zeros(len(IMAGE_COLUMNS), np.float32)
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            for chunk in chunks(images, 32):
                pictures = list(pool.map(read_picture, chunk))
                pixels = [picture.pixels for picture in pictures if picture.pixels is not None]
                cues = self.cache.map(self._image_cues, pixels, self.cue_set)
                tokens = resized = list(pool.map(self.image.resize, pixels))
                if self.image.version:
                    tokens = self.cache.map(self.image.encode, resized, self.image.version)
                found = zip(cues, tokens, map(digest, resized), strict=True)
                for picture in pictures:
                    if picture.pixels is None:
                        yield Side(no_cues, self.image.nothing(), picture.status, "")
                    else:
                        row, own, key = next(found)
                        yield Side(row, own, picture.status, key)

    def _text_cues(self, texts: list[str]) -> np.ndarray:
        table = text_cues(texts, sources=self.sources)
        return table[[*TEXT_COLUMNS, "known_share"]].to_numpy(np.float32)

    def _image_cues(self, pixels: list[np.ndarray]) -> np.ndarray:
        table = image_cues(map(Picture, pixels), sources=self.sources)
        return table[IMAGE_COLUMNS].to_numpy(np.float32)
