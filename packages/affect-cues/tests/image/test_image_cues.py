import numpy as np
import pandas as pd
import pytest
from affect_cues import (
    IMAGE_GROUPS,
    InputError,
    chr_cues,
    face_cues,
    image_cues,
    read_picture,
    str_cues,
)
from pandas.testing import assert_frame_equal

CUES = [name for group in IMAGE_GROUPS.values() for name in group]


def test_columns_are_stable_even_with_no_rows():
    assert [len(group) for group in IMAGE_GROUPS.values()] == [7, 16, 10]
    assert list(image_cues([])) == list(image_cues([None])) == [*CUES, "n_faces", "status"]


def test_the_table_holds_what_the_functions_of_one_picture_give(astronaut, encode):
    table = image_cues([astronaut, encode(astronaut), read_picture(astronaut)])
    expected = face_cues(astronaut) | chr_cues(astronaut) | str_cues(astronaut)
    assert table.to_dict("records") == [expected | {"n_faces": 1, "status": "ok"}] * 3


def test_some_groups_only(astronaut):
    table = image_cues([astronaut], groups=["str", "chr"])
    assert_frame_equal(table, image_cues([astronaut])[[*CUES[7:], "status"]])
    with pytest.raises(InputError, match="Choose from face, chr, str"):
        image_cues([astronaut], groups="colour")


def test_a_bad_picture_keeps_its_row_and_index(astronaut):
    table = image_cues(pd.Series(["gone.jpg", astronaut, None], index=[7, 7, 3]))
    assert table.index.tolist() == [7, 7, 3]
    assert table["status"].tolist() == ["picture not found", "ok", "no picture"]
    assert table[CUES].any(axis=1).tolist() == [False, True, False]


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000), (5000, 3), (24, 24), (25, 900), (300, 300)])
@pytest.mark.parametrize("colour", [(0, 0, 0), (0, 0, 255)])
def test_plain_pictures_of_any_shape(shape, colour):
    (row,) = image_cues([np.full((*shape, 3), colour, np.uint8)]).to_dict("records")
    assert (row["status"], row["n_faces"]) == ("ok", 0)
    assert np.isfinite([row[name] for name in CUES]).tolist() == [False] * 7 + [True] * 26


def test_one_picture_is_one_row_and_a_stack_is_many(astronaut, encode):
    for one in (astronaut, encode(astronaut), "gone.jpg", read_picture(astronaut)):
        assert len(image_cues(one, groups="chr")) == 1
    assert len(image_cues(np.stack([astronaut] * 2), groups="chr")) == 2
    with pytest.raises(InputError, match="one column"):
        image_cues(pd.DataFrame({"image": ["a.jpg"]}))


def test_values_depend_on_neither_order_nor_threads(astronaut, monkeypatch):
    pictures = [astronaut[: 320 - 17 * k, 3 * k :] for k in range(10)]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    forwards = image_cues(pictures)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    backwards = image_cues(reversed(pictures))[::-1].reset_index(drop=True)
    assert_frame_equal(forwards, backwards, check_exact=True)


def test_a_generator_may_reuse_its_buffer():
    def frames():
        buffer = np.zeros((8, 8, 3), np.uint8)
        for level in range(30):
            buffer[:] = level
            yield buffer

    levels = 255 * image_cues(frames(), groups="chr")["chr_value_mean"]
    assert levels.tolist() == pytest.approx(range(30))


def test_a_generator_is_read_only_a_few_pictures_ahead(monkeypatch):
    started = []

    class Path:
        def __fspath__(self):
            started.append(self)
            return "gone.jpg"

    def paths():
        for number in range(300):
            assert number - len(started) < 10
            yield Path()

    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert len(image_cues(paths(), groups="chr")) == 300
