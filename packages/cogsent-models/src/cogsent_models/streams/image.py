"""The picture stream: the cues of a post's picture, and vectors for the whole and its regions."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from affect_cues import IMAGE_GROUPS, Picture, image_cues, in_threads, read_picture
from PIL import Image

from cogsent_models.arrays import chunks, digest, sha256_of
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.exported import Exported, ExportedEncoder
from cogsent_models.encoders.preprocessing import preprocessing
from cogsent_models.recipes import Recipe
from cogsent_models.streams.stream import Reading, Stream, StreamConfig, register_stream, through

if TYPE_CHECKING:
    from cogsent_models.encoders.image import ImageEncoder

ENCODED_AT_ONCE = 64
LARGEST_HASHED = 2**28
"""A larger file is most likely no picture, which reading its first bytes shows sooner."""


@register_stream("image")
class ImageStream(Stream):
    column, groups = "image", IMAGE_GROUPS
    labels: ClassVar = {
        "image": "What the picture shows",
        "face": "Facial expressions",
        "chr": "Colour and light",
        "str": "Picture structure",
    }
    encoders: dict[str, Any]

    @classmethod
    def noun(cls) -> str:
        return "picture"

    @classmethod
    def configure(cls, encoder: str | None, recipe: Recipe, *, published: bool) -> StreamConfig:
        """With the size and normalisation that the checkpoint was trained on."""
        checkpoint = Checkpoint(encoder or recipe.image_encoder).pinned()
        settings = checkpoint.open("picture", preprocessing) | {"grid": recipe.grid}
        return StreamConfig(settings, {"image": checkpoint})

    def open_encoder(self, checkpoint: Checkpoint) -> "ImageEncoder | ExportedEncoder":
        if isinstance(checkpoint, Exported):
            return ExportedEncoder(checkpoint)
        from cogsent_models.encoders.image import ImageEncoder

        settings = self.config.settings
        return ImageEncoder(checkpoint, *(settings[n] for n in ("size", "mean", "std", "grid")))

    def identify(self, cells: Sequence[Any]) -> list[tuple[str, Any]]:
        return list(in_threads(_with_key, cells))

    def read(self, cells: Sequence[Any]) -> list[Reading]:
        readings = self.prepared(cells)
        if not (encoder := self.encoders.get("image")):
            return [Reading(own.cues, key=own.key) if own.present else own for own in readings]
        parts = chunks(readings, ENCODED_AT_ONCE)
        return [own for part in parts for own in through(encoder, part)]

    def resize(self, pixels: np.ndarray) -> np.ndarray:
        """RGB (H, W, 3) -> (1, size, size, 3), a sequence of one. Nothing is cropped."""
        size = self.config.settings.get("size", 224)
        resample = self.config.settings.get("resample", Image.Resampling.BICUBIC)
        resized = Image.fromarray(pixels).resize((size, size), resample)
        return np.array(resized)[None]

    def prepare(self, cells: list[Any]) -> list[Reading]:
        """Decode each picture once, for its cues and for the encoder's input."""

        def decode(cell: Any) -> tuple[Picture, np.ndarray | None]:
            picture = read_picture(cell)
            return picture, None if picture.pixels is None else self.resize(picture.pixels)

        pictures, resized = zip(*in_threads(decode, cells), strict=True)
        table = image_cues(pictures, sources=self.sources)[self.cue_names()]
        cues = table.fillna(0).to_numpy(np.float32)  # to a network, no face shows no emotion
        return [
            self.missing(None if picture.status == "no picture" else picture.status)
            if pixels is None
            else Reading(row, pixels, key=digest(pixels))
            for picture, row, pixels in zip(pictures, cues, resized, strict=True)
        ]


def _with_key(source: Any) -> tuple[str, Any]:
    """A key for a picture's content, and the picture. A file's key needs no decoding."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest(), source
    if isinstance(source, str | os.PathLike):
        with suppress(OSError, ValueError):  # read_picture names the fault
            if (path := Path(source)).is_file() and path.stat().st_size <= LARGEST_HASHED:
                return sha256_of(path), source
    picture = read_picture(source)
    return digest(picture.pixels, picture.status), picture
