import io
import struct
import zlib

import cv2
import numpy as np
import pandas as pd
import pytest
from affect_cues import read_picture
from affect_cues.image import read
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms

RED, BLUE, WHITE = [255, 0, 0], [0, 0, 255], [255, 255, 255]


def corner(source):
    return read_picture(source).pixels[0, 0].tolist()


def distance(a, b):
    return np.abs(a.astype(int) - b).mean()


def test_every_form_of_one_picture_gives_the_same_pixels(tmp_path, astronaut, encode):
    jpeg = encode(cv2.resize(astronaut, (1600, 1200)), "JPEG")
    path = tmp_path / "piñata 日落.jpg"
    path.write_bytes(jpeg)
    expected = read_picture(path)
    assert expected.pixels.shape == (480, 640, 3)
    for source in (str(path), jpeg, Image.open(path), np.array(Image.open(path)), expected):
        np.testing.assert_array_equal(read_picture(source).pixels, expected.pixels)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF"])
def test_files_are_read_by_content_as_opencv_reads_them(tmp_path, astronaut, encode, format):
    data = encode(astronaut, format)
    (tmp_path / "a.jpg").write_bytes(data)
    expected = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    if expected is None:
        pytest.skip("this OpenCV has no decoder for the format")
    assert distance(read_picture(tmp_path / "a.jpg").pixels, expected[..., ::-1]) < 0.5


@pytest.mark.parametrize("format", ["AVIF", "HEIF"])
def test_phone_formats(astronaut, encode, format):
    face = astronaut[40:104, 100:164]
    assert distance(read_picture(encode(face, format, quality=95)).pixels, face) < 4


@pytest.mark.parametrize("format", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(astronaut, encode, orientation, format):
    upright = astronaut[:20, :30]
    turned = upright.transpose(1, 0, 2)
    stored = [
        *(upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1]),
        *(turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1]),
    ][orientation - 1]
    exif = Image.Exif()
    exif[274] = orientation
    data = encode(stored, format, exif=exif, lossless=True)
    for source in (data, Image.open(io.BytesIO(data))):
        np.testing.assert_array_equal(read_picture(source).pixels, upright)


def test_broken_metadata_does_not_lose_the_picture(encode):
    image = Image.new("RGB", (4, 4), "red")
    assert corner(encode(image, exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")) == RED


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_16_bit_grey_is_scaled_not_clipped(encode, format):
    assert corner(encode(np.full((4, 4), 16384, np.uint16), format)) == [64] * 3


@pytest.mark.parametrize("hidden", [(0, 255, 0, 0), (0, 0, 0, 0)])
def test_transparent_parts_lie_on_white(encode, hidden):
    assert corner(encode(Image.new("RGBA", (600, 600), hidden))) == WHITE


def test_partial_and_keyed_transparency(encode):
    assert corner(encode(Image.new("LA", (4, 4), (0, 51)))) == [204] * 3
    assert corner(encode(Image.new("P", (4, 4), 0), "GIF", transparency=0)) == WHITE
    assert corner(encode(np.full((4, 4), 700, np.uint16), transparency=700)) == WHITE


def test_cmyk_jpeg(encode):
    assert corner(encode(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG", quality=100)) == RED


def test_the_colour_profile_is_applied(encode):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "swap".encode("utf-16-be"))
    assert corner(encode(Image.new("RGB", (4, 4), "red"), icc_profile=swapped)) == BLUE


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_gives_its_first_frame(encode, format):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))
    data = encode(first, format, save_all=True, append_images=[second], lossless=True)
    assert corner(data) == RED


@pytest.mark.parametrize(
    "array",
    [
        np.full((2, 3), 51, np.uint8),
        np.full((2, 3, 1), 51, np.uint8),
        np.full((2, 3, 3), 51),
        np.full((2, 3, 3), 0.2),
        np.full((2, 3, 3), 51 * 257, np.uint16),
        np.full((2, 3, 4), (0, 0, 0, 204), np.uint8),
    ],
)
def test_kinds_of_array(array):
    np.testing.assert_array_equal(read_picture(array).pixels, np.full((2, 3, 3), 51))


@pytest.mark.parametrize(
    "array", [np.zeros((3, 9, 9)), np.full((2, 2, 3), 7.5), np.full((2, 2), np.nan), np.zeros(5)]
)
def test_arrays_that_are_no_pictures(array):
    assert read_picture(array).status.startswith("array is not (H, W, 3)")


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, "", "  "])
def test_a_missing_picture(missing):
    assert read_picture(missing).status == "no picture"


def test_each_fault_has_its_status(tmp_path, astronaut, encode):
    (tmp_path / "empty.jpg").touch()
    jpeg, png = encode(astronaut, "JPEG"), encode(astronaut)
    for source, status in [
        (tmp_path / "empty.jpg", "picture file empty"),
        (jpeg[: len(jpeg) // 2], "picture truncated"),
        (png[: len(png) // 2], "picture truncated"),
        (png[:50] + bytes(99) + png[149:], "picture damaged"),
        (b"<html>404</html>", "picture format not recognised"),
        (tmp_path / "gone.jpg", "picture not found"),
        (tmp_path, "picture not found"),
        ("x" * 5000, "picture not found"),
        ("https://example.invalid/a.jpg", "web address not fetched: use --download"),
        (7, "int is not a path"),
    ]:
        picture = read_picture(source)
        assert picture.pixels is None
        assert picture.status.startswith(status)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_000, 14_000])
def test_a_huge_picture_is_refused_from_its_header(encode, side):
    png = encode(Image.new("1", (1, 1)))
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    png = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    assert read_picture(png).status == "picture over the limit of 120 megapixels"


def test_a_50_megapixel_photo(encode):
    picture = read_picture(encode(Image.new("L", (8160, 6120), 90), "JPEG"))
    np.testing.assert_array_equal(picture.pixels, np.full((480, 640, 3), 90))


def test_a_reduced_decode_is_close_to_a_whole_one(astronaut, encode):
    jpeg = encode(np.tile(astronaut, (5, 6, 1)), "JPEG")
    whole = Image.open(io.BytesIO(jpeg))
    assert distance(read_picture(jpeg).pixels, read_picture(whole).pixels) < 1.5
    assert whole.size == (1920, 1600)


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["JPEG", "PNG", "GIF", "WEBP", "AVIF"]), st.floats(0, 1), st.binary())
def test_a_cut_file_gives_pixels_or_a_status(encode, format, kept, tail):
    data = encode(Image.new("RGB", (16, 16), "red"), format)
    picture = read_picture(data[: int(kept * len(data))] + tail)
    assert (picture.status == "ok") == (picture.pixels is not None)


def test_large_pictures_are_decoded_one_at_a_time(tmp_path, monkeypatch):
    held = []
    monkeypatch.setattr(read, "LARGE", 100)
    monkeypatch.setattr(
        read, "eight_bit", lambda im: held.append(read.ONE_AT_A_TIME.locked()) or im
    )
    for side in (10, 11):
        Image.new("RGB", (side, side)).save(tmp_path / "a.png")
        assert read_picture(tmp_path / "a.png").status == "ok"
    assert held == [False, True]
