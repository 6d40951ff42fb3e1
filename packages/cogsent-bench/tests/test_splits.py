import json
from collections import Counter

import pytest
from affect_cues import InputError
from cogsent_bench import Split, folds, random_split, read_mvsa_single, read_split, read_table
from cogsent_bench.records import read_predictions
from cogsent_models import LabelledPosts


@pytest.fixture(scope="module")
def posts(mvsa_folder):
    return read_mvsa_single(mvsa_folder).posts


def test_a_seeded_split_is_8_1_1_in_each_class(posts):
    split = random_split(posts, 42)
    assert [set(Counter(part.labels).values()) for part in split] == [{24}, {3}, {3}]
    assert sorted(split.table()["id"]) == posts.rows
    assert split.table().equals(random_split(posts, 42).table())
    assert not split.table().equals(random_split(posts, 1).table())


def test_a_saved_split_reads_back(posts, tmp_path):
    table = random_split(posts, 42).table()
    table.to_csv(tmp_path / "split.csv", index=False)
    assert read_split(posts, tmp_path / "split.csv").table().equals(table)


def test_the_published_form(posts, tmp_path):
    for name, ids in {"train": ["3", "1"], "dev": ["2"], "test": ["90"]}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps([{"id": n, "text": ""} for n in ids]))
    assert [part.rows for part in read_split(posts, tmp_path)] == [[1, 3], [2], [90]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,split\n1,train\n91,test", "post 91 is not among"),
        ("id,split\n1,train\n1,test", "post 1 stands twice"),
        ("id,split\n1,train\n2,other", "post 2 is not marked"),
        ("id,split\n1,train\n2,test", "no valid posts"),
        ("post,part\n1,train", "columns id and split"),
    ],
)
def test_a_faulty_split_is_refused(posts, tmp_path, text, message):
    (tmp_path / "split.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_split(posts, tmp_path / "split.csv")


def test_folds_test_each_post_once_and_keep_repeats_together(posts):
    splits = list(folds(posts + posts, 3, seed=0))
    assert sorted(row for split in splits for row in split.test.rows) == sorted(posts.rows * 2)
    for train, valid, test in splits:
        assert len(set(train.rows)) + len(set(valid.rows)) + len(set(test.rows)) == 90


def test_repeats_of_training_posts_are_counted():
    def part(texts, images):
        return LabelledPosts(texts, images, labels=["x"] * len(texts))

    split = Split(
        part(["Hello", ""], [b"one", None]),
        part(["", "other"], [None, b"two"]),
        part(["hello", "HELLO", "new"], [b"two", b"three", b"one"]),
    )
    assert split.summary() == (
        "The split is 2 / 2 / 3. "
        "Of the validation posts, 0 repeat a training text and 0 a training picture. "
        "Of the test posts, 2 repeat a training text and 1 a training picture."
    )


def test_a_split_as_a_spreadsheet_saves_it(posts, tmp_path):
    text = "\ufeffID; Split\r\n3;Train\r\n1.0;val\r\n;\r\n91;test\r\n2;TEST \r\n"
    (tmp_path / "split.csv").write_text(text, "utf-8")
    split = read_split(posts, tmp_path / "split.csv", dropped=[91])
    assert [part.rows for part in split] == [[3], [1], [2]]


def test_a_tables_own_ids_name_its_posts(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("id,text,label,split\n4,a,x,train\n2,b,y,valid\n3,c,x,test\n")
    assert [part.texts for part in read_split(read_table(path).posts, path)] == [
        ["a"],
        ["b"],
        ["c"],
    ]


def test_a_class_named_like_a_missing_value_stays_a_name(tmp_path):
    (tmp_path / "predictions.csv").write_text("id,label,prediction,p_n/a\n7,n/a,null,0.5\n8,1,,\n")
    table = read_predictions([tmp_path]).fillna(-1)
    assert table.to_numpy().tolist() == [[7, "n/a", "null", 0.5], [8, "1", "", -1]]
