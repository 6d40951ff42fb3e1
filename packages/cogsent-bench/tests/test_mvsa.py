import shutil

import pytest
from affect_cues import InputError
from cogsent_bench import mvsa, post_label, read_mvsa_single


@pytest.mark.parametrize(
    ("one", "other", "label"),
    [
        ("positive", "positive", "positive"),
        ("neutral", "neutral", "neutral"),
        ("negative", "negative", "negative"),
        ("positive", "neutral", "positive"),
        ("negative", "neutral", "negative"),
        ("positive", "negative", None),
    ],
)
def test_the_label_rule(one, other, label):
    assert post_label(one, other) == post_label(other, one) == label


def test_the_official_layout(mvsa_folder, caplog):
    dataset = read_mvsa_single(mvsa_folder)
    assert dataset.posts.rows == list(range(1, 91))
    assert dataset.conflicts.rows == [91, 92, 93]
    assert dataset.posts.texts[0].endswith(" …")
    assert "Kept 90 posts (30 positive, 30 neutral, 30 negative). Dropped 3" in dataset.summary()
    assert "differs from the published counts" in caplog.text


def test_an_archive_gives_the_same(mvsa_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(mvsa, "user_cache_path", lambda *_, **__: tmp_path)
    archive = shutil.make_archive(tmp_path / "MVSA-Single", "zip", mvsa_folder.parent)
    assert read_mvsa_single(archive).posts.texts == read_mvsa_single(mvsa_folder).posts.texts
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="not a whole zip"):
        read_mvsa_single(tmp_path / "cut.zip")


def test_without_data_it_says_where_to_get_it(tmp_path):
    with pytest.raises(InputError, match=r"mcrlab\.net.*data/MVSA_Single"):
        read_mvsa_single(tmp_path / "nothing")


def test_a_wrong_line_is_named(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "labelResultAll.txt").write_text("ID\n7\tneutral,neutral\tneutral,positive\n")
    with pytest.raises(InputError, match="line 2"):
        read_mvsa_single(tmp_path)
