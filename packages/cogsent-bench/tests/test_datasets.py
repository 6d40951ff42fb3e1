import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from affect_cues import InputError
from cogsent_bench import Dataset, dataset_names, post_label, read_dataset, read_mvsa_single
from cogsent_bench.datasets import files
from cogsent_models import LabelledPosts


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


def test_the_official_layout(mvsa_folder):
    dataset = read_mvsa_single(mvsa_folder)
    assert dataset.posts.rows == list(range(1, 91))
    assert dataset.conflicts.rows == [91, 92, 93]
    assert dataset.posts.texts[0].endswith(" …")
    assert "Kept 90 posts (30 negative, 30 neutral, 30 positive). Dropped 3" in dataset.summary()
    assert "differs from the published counts" in dataset.summary()


def test_an_archive_gives_the_same(mvsa_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "user_cache_path", lambda *_, **__: tmp_path)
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


def test_three_annotators(tmp_path):
    votes = {
        1: "positive,neutral positive,neutral negative,positive",
        2: "positive,neutral neutral,neutral negative,neutral",
        3: "positive,negative positive,negative neutral,neutral",
        4: "neutral,negative neutral,neutral neutral,negative",
        5995: "neutral,neutral neutral,neutral neutral,neutral",
    }
    lines = ["ID", *(f"{n}\t" + own.replace(" ", "\t") for n, own in votes.items())]
    (tmp_path / "labelResultAll.txt").write_text("\n".join(lines))
    dataset = read_dataset("mvsa-multiple", tmp_path)
    assert (dataset.posts.rows, dataset.posts.labels) == ([1, 4], ["positive", "negative"])
    assert dataset.posts.image_labels == ["neutral", "negative"]
    assert [posts.rows for posts in dataset.dropped.values()] == [[2], [3], [5995]]
    assert dataset.conflicts.rows == [3]
    with pytest.raises(InputError, match="2 of 2 picture files are not there"):
        dataset.check()


def test_tumemo(tmp_path):
    (tmp_path / "all_data").mkdir()
    (tmp_path / "all_data_id_and_label.txt").write_bytes(b"ID\tLabel\r\n0\tCalm\r\n7\tFear\r\n")
    (tmp_path / "all_data/7.txt").write_text("déjà vu\n", encoding="utf-8")
    (tmp_path / "all_data/7.jpg").touch()
    dataset = read_dataset("tumemo", tmp_path)
    assert (dataset.posts.rows, dataset.posts.labels) == ([0, 7], ["calm", "fear"])
    assert dataset.posts.texts == ["", "déjà vu"]
    assert "no text: 1. Kept posts whose picture file is not there: 1." in dataset.summary()


def test_hfm(tmp_path):
    big = 910308516510011393  # more digits than a float holds
    lines = {
        "train": [[str(big), "oh good", 1], ["2", "pure # sarcasm", 1], ["3", "no picture", 0]],
        "valid2": [["4", 'it \'s "fine"', 1, 0]],
        "test2": [["5", "jokers", 0, 1]],
    }
    for folder in ("text", "dataset_image"):
        (tmp_path / folder).mkdir()
    for name, own in lines.items():
        (tmp_path / f"text/{name}.txt").write_text("\n".join(map(repr, own)))
    for number in (big, 2, 4, 5):
        (tmp_path / f"dataset_image/{number}.jpg").touch()
    dataset = read_dataset("hfm", tmp_path)
    assert [part.rows for part in dataset.split] == [[big], [4], [5]]
    assert dataset.posts.labels == ["sarcastic", "not sarcastic", "sarcastic"]
    assert [posts.rows for posts in dataset.dropped.values()] == [[2], [3]]
    (tmp_path / "text/test2.txt").write_text("['5', 'cut")
    with pytest.raises(InputError, match=r"test2\.txt, line 1"):
        read_dataset("hfm", tmp_path)


def test_a_table(tmp_path):
    (tmp_path / "posts.csv").write_text("text,mood\nfine,good\nhmm,\n,bad\nno,bad\n")
    dataset = read_dataset("table", tmp_path / "posts.csv", label_column="mood", image_column="")
    assert dataset.summary() == (
        "Kept 2 posts (1 bad, 1 good). Dropped 1: there is no label. "
        "Dropped 1: there is no text, picture or clip."
    )


def test_a_tables_conversations_are_read(tmp_path):
    (tmp_path / "posts.csv").write_text("text,label,conversation\nhi,a,1\nyo,b,2\nbye,b,1\n")
    turns = read_dataset("table", tmp_path / "posts.csv").posts.cells["conversation"]
    assert [[post["text"] for post in own.earlier] for own in turns] == [[], [], ["hi"]]


def test_published_counts_are_confirmed_and_ids_checked():
    posts = LabelledPosts(["a", "b"], labels=["x", "y"], rows=[1, 1])
    assert "These are the published counts" in Dataset(posts, published={"x": 1, "y": 1}).summary()
    with pytest.raises(InputError, match="1 stands twice"):
        Dataset(posts).check()


def test_the_manuals_own_data_set(install, tmp_path):
    manual = (Path(__file__).parents[3] / "docs/benchmarking.md").read_text("utf-8")
    (code,) = re.findall(r"```python\n(# my_data\.py.*?)```", manual, re.DOTALL)
    install("my_data", code, "[cogsent_bench.datasets]\nreviews = my_data:read_reviews\n")
    reviews = {"id": [4, 5, 6], "review": ["bad", "so so", "good"], "stars": [1, 3, 5]}
    pd.DataFrame(reviews).to_csv(tmp_path / "reviews.csv")
    assert "reviews" in dataset_names()
    dataset = read_dataset("reviews", tmp_path)
    assert (dataset.posts.rows, dataset.posts.labels) == ([4, 6], ["negative", "positive"])
    assert "Dropped 1: three stars" in dataset.summary()
    with pytest.raises(
        InputError, match=r"Unknown data set 'review'.*hfm, ch-sims, .*, table, reviews"
    ):
        read_dataset("review", tmp_path)


def test_ch_sims_has_its_own_split_and_no_neutral_clips(tmp_path):
    (folder := tmp_path / "ch-simsv2s").mkdir()
    (folder / "meta.csv").write_text(
        "video_id,clip_id,text,label,label_T,label_A,label_V,annotation,mode\n"
        "video_0001,0001,不好,-1.0,-1,-1,-1,Negative,train\nvideo_0001,2,好,0.2,0,0,1,Positive,train\n"
        "a,0003,嗯,0.0,0,0,0,Neutral,test\na,0004,好,0.8,1,1,1,Positive,valid\n"
        "b,00005,差,-0.4,0,0,0,Negative,test\n",
        "utf-8",
    )
    assert "video" not in read_dataset("ch-sims", tmp_path).posts.cells
    (folder / "Raw").mkdir()
    dataset = read_dataset("ch-sims", tmp_path)
    assert [own.labels for own in dataset.split] == [
        ["negative", "positive"],
        ["positive"],
        ["negative"],
    ]
    names = [Path(own).relative_to(folder / "Raw").as_posix() for own in dataset.posts.videos]
    assert names == ["video_0001/0001.mp4", "video_0001/0002.mp4", "a/0004.mp4", "b/00005.mp4"]
    with pytest.raises(InputError, match="4 of 4"):
        dataset.check()
