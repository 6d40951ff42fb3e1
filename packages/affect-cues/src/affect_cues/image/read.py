"""The one picture reader: any source in, upright sRGB pixels or a status out."""

import io
import os
import re
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import IO

import numpy as np
import pandas as pd
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from ..errors import InputError
from ..tables.picture_cells import Unread
from ..tables.picture_paths import WEB_ADDRESS, is_file
from .pixels import Pixels, as_image, eight_bit, to_srgb

register_heif_opener()
# The C library would keep freed blocks of Pillow's usual 16 MB: a gigabyte after two huge pictures.
Image.core.set_block_size(2**26)

WORKING_SIDE = 480  # a face a tenth as wide still fills the 48 pixels of the expression model
DECODED_MARGIN = 1.5  # a JPEG is decoded at 1/2, 1/4 or 1/8 size if this times `side` is left
MAX_MEGAPIXELS = 120
LARGE, ONE_AT_A_TIME = 25 * 10**6, Lock()  # pixels; so that memory does not grow with the cores
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "PPM", "JPEG2000")
TOO_LARGE = f"picture over the limit of {MAX_MEGAPIXELS} megapixels"
TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, eq=False)
class Picture:
    """A decoded picture, or the reason why there is none.

    Attributes:
        pixels: Upright RGB uint8 (H, W, 3) whose shorter side is at most 480 by default, or None.
        status: ``"ok"``, or what was wrong.
    """

    pixels: Pixels | None
    status: str = "ok"


PictureSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray | Picture | Unread | None


def read_picture(source: PictureSource, *, side: int = WORKING_SIDE) -> Picture:
    """Read a path, a file's bytes, a Pillow image or an RGB array. Never raises for a bad picture.

    Files are read by content, whatever their name. An animation gives its first frame, and
    transparent parts lie on white. A shorter side over `side` pixels is reduced to that, but a
    `Picture` is returned as it is.

    An array is RGB, RGBA or grey with channels last, of integers from 0 to 255, `uint16`, or
    floats from 0 to 1. A Pillow image gives its current frame. 16-bit values are scaled to 8, and
    pixels without a usable ICC profile count as sRGB.

    A JPEG file with 1,440 pixels or more on its shorter side is decoded at a reduced size, so its
    cues differ slightly from those of the same picture as an array. Pictures of over 25 megapixels
    are decoded one at a time. A truncated file goes unnoticed if your program sets Pillow's
    `LOAD_TRUNCATED_IMAGES`. AVIF files whose transparency breaks the standard are refused.

    >>> read_picture("gone.jpg").status
    'picture not found'
    """
    if isinstance(source, Picture):
        return source
    if isinstance(source, Unread):
        return Picture(None, source.status)
    try:
        return _read(source, side)
    except UnidentifiedImageError:
        return Picture(None, "picture format not recognised")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        return Picture(None, TOO_LARGE)
    except PermissionError:
        return Picture(None, "no permission to read the picture")
    except MemoryError:
        return Picture(None, "not enough memory for the picture")
    except Exception as error:  # decoders raise many kinds, and share no class for a short file
        short = re.search("truncated|end of file", str(error), re.IGNORECASE)
        return Picture(None, "picture truncated" if short else "picture damaged")


def require_pixels(source: PictureSource) -> Pixels:
    """The pixels, for a function of one picture, which has no status to report a fault in."""
    picture = read_picture(source)
    if picture.pixels is None:
        raise InputError(f"Cannot read the picture: {picture.status}.")
    return picture.pixels


def _read(source: object, side: int) -> Picture:
    if isinstance(source, Image.Image):
        return _prepare(source, side)
    if isinstance(source, np.ndarray):
        image = as_image(source)
        if image is None:
            return Picture(None, "array is not (H, W, 3) with integers 0 to 255 or floats 0 to 1")
        return _prepare(image, side)
    if isinstance(source, bytes | bytearray | memoryview):
        return _decode(io.BytesIO(source), side)
    if pd.isna(source) is True or (isinstance(source, str) and not source.strip()):
        return Picture(None, "no picture")
    if not isinstance(source, str | os.PathLike):
        return Picture(None, f"{type(source).__name__} is not a path, bytes, image or array")
    if WEB_ADDRESS.match(str(source)):
        return Picture(None, "web address not fetched: use --download")
    if not is_file(source):
        return Picture(None, "picture not found")
    with Path(source).open("rb") as file:
        return _decode(file, side)


def _decode(file: IO[bytes], side: int) -> Picture:
    if not file.read(1):
        return Picture(None, "picture file empty")
    with Image.open(file, formats=FORMATS) as image:
        return _prepare(image, side, may_draft=True)


def _prepare(image: Image.Image, side: int, may_draft: bool = False) -> Picture:
    if image.width * image.height > MAX_MEGAPIXELS * 10**6:
        return Picture(None, TOO_LARGE)
    if 0 in image.size:
        return Picture(None, "picture has no pixels")
    if may_draft:
        image.draft(None, (round(side * DECODED_MARGIN),) * 2)
    with ONE_AT_A_TIME if image.width * image.height > LARGE else nullcontext():
        image.load()
        small = _shrink(eight_bit(image), side)
        orientation, profile = _orientation(image), image.info.get("icc_profile")
        if may_draft and small is not image:
            image.close()  # frees its pixels before the next large one is decoded
    small = small if orientation is None else small.transpose(orientation)
    return Picture(np.array(to_srgb(small, profile)))


def _orientation(image: Image.Image) -> Image.Transpose | None:
    # ImageOps.exif_transpose also rewrites the metadata, which fails for some sound pictures.
    with suppress(KeyError, SyntaxError, ValueError):
        return TO_UPRIGHT[image.getexif()[ExifTags.Base.Orientation]]
    return None


def _shrink(image: Image.Image, side: int) -> Image.Image:
    scale = side / min(image.size)
    if scale >= 1:
        return image
    size = round(image.width * scale), round(image.height * scale)
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
