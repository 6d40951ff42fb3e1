"""Bring any bit depth, transparency and colour space to opaque 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

Pixels = NDArray[np.uint8]


def as_image(array: np.ndarray) -> Image.Image | None:
    """A grey, RGB or RGBA array as an image, or None if its shape or values are no picture's."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim < 2 or array.shape[2:] not in {(), (3,), (4,)} or array.size == 0:
        return None
    if array.dtype == np.uint8:
        return Image.fromarray(array)
    if array.dtype.kind not in "buif":
        return None
    white = 1 if array.dtype.kind in "bf" else 65535 if array.dtype == np.uint16 else 255
    if not 0 <= array.min() <= array.max() <= white:
        return None
    return Image.fromarray(np.rint(array * np.float32(255 / white)).astype(np.uint8))


def eight_bit(image: Image.Image) -> Image.Image:
    """The image in the mode L, RGB or CMYK, with its transparent parts on white."""
    if image.mode.startswith("I") or image.mode == "F":  # Pillow's convert() clips these at 255
        values = np.asarray(image)
        white = 65535 if image.mode != "F" else 1 if values.max() <= 1 else 255
        scaled = np.multiply(values.clip(0, white), 255 / white, dtype=np.float32)
        grey = np.rint(scaled, out=scaled).astype(np.uint8)
        grey[values == image.info.get("transparency", -1)] = 255
        return Image.fromarray(grey)
    if image.has_transparency_data:
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(layer, mask=layer)
    if image.mode in {"L", "RGB", "CMYK"}:
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the file's ICC profile. Pixels without a usable one are taken to be sRGB."""
    transform = _transform(profile, image.mode) if profile else None
    return transform.apply(image) if transform else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        if ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
