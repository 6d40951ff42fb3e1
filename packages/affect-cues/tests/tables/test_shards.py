import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from affect_cues import InputError, Posts, TableWriter, count_posts, read_posts


def shard(path, **columns):
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.table(columns), path)


def test_shards_are_one_table_in_the_order_of_their_numbers(tmp_path):
    folder = tmp_path / "posts"
    shard(folder / "part-2.parquet", text=["a", "b"], id=[None, None], image=[None, None])
    shard(folder / "part-3.parquet", text=[], id=[], image=[])
    shard(folder / "part-10.parquet", id=[1700000000000000123], image=["a.png"], text=["c"])
    for name in ("_SUCCESS", "._part-2.parquet", "a.png"):
        (folder / name).touch()
    chunks = list(read_posts(folder))
    assert [(posts.texts, posts.rows) for posts in chunks] == [(["a", "b"], [1, 2]), (["c"], [3])]
    assert chunks[1].images == [str(folder / "a.png")]
    assert count_posts(folder) == 3
    with TableWriter(tmp_path / "out.parquet") as writer:
        for posts in chunks:
            writer.write(posts.table, posts.table[[]])
    assert pq.read_table(tmp_path / "out.parquet")["id"].to_pylist()[1:] == [
        None,
        1700000000000000123,
    ]
    assert pq.read_metadata(tmp_path / "out.parquet").num_row_groups == 1


def test_the_names_of_partitions_are_columns(tmp_path):
    shard(tmp_path / "town=007" / "0.parquet", text=["a"])
    shard(tmp_path / "town=San%20Jos%C3%A9" / "0.parquet", text=["b"])
    assert [posts.column("Town", "--by") for posts in read_posts(tmp_path)] == [
        ["007"],
        ["San José"],
    ]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"text": ["b"], "status": ["ok"]}, r"1.parquet differs .* \['status'\]"),
        ({"text": [1]}, "1.parquet has other column types"),
        (None, "1.parquet is damaged"),
    ],
)
def test_a_file_that_does_not_belong_is_named(tmp_path, columns, message):
    shard(tmp_path / "0.parquet", text=["a"])
    (tmp_path / "1.parquet").write_text("half")
    if columns:
        shard(tmp_path / "1.parquet", **columns)
    with pytest.raises(InputError, match=message):
        read_posts(tmp_path)


def test_all_that_arrow_reads_is_read(tmp_path):
    shard(tmp_path / "label=__HIVE_DEFAULT_PARTITION__" / "000000_0", text=["a"])
    shard(tmp_path / "label=yes" / "0.parq", text=["b"])
    shard(tmp_path / "label=yes" / "more" / "0.parquet", text=["c"])
    (tmp_path / "README.md").write_text("no shard")
    posts = Posts.join(read_posts(tmp_path, label_column="label"))
    assert (posts.texts, posts.labels) == (["a", "b", "c"], ["", "yes", "yes"])


def test_a_delta_table_is_refused(tmp_path):
    shard(tmp_path / "0.parquet", text=["deleted"])
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta table"):
        read_posts(tmp_path)
