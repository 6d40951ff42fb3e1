import csv
import datetime
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from affect_cues import InputError, TableWriter, read_posts
from hypothesis import example, given, settings
from hypothesis import strategies as st

EXTENSIONS = ["csv", "tsv", "jsonl", "parquet", "xlsx"]


def write(path, **columns):
    table = pd.DataFrame(columns, dtype=object)
    with TableWriter(path) as writer:
        writer.write(table, pd.DataFrame({"status": ["ok"] * len(table)}))
    return path


def convert(source, target):
    with TableWriter(target, source=source) as writer:
        for posts in read_posts(source, chunk_size=1):
            writer.write(posts.table, pd.DataFrame({"score": np.float32([-0.1])}))
    return target


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("extension", EXTENSIONS)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(texts=st.lists(st.text("'=+-@\t\r\n\",; 1a_") | st.text(), min_size=1, max_size=8))
@example(texts=["=1+1", "'=1+1", "''@a", "-5", "'-5", "_x000D_", "a\r\nb\x00", "#N/A", "  ", ""])
def test_any_text_reads_back_unchanged(tmp_path_factory, extension, texts):
    path = write(tmp_path_factory.mktemp("out") / f"out.{extension}", text=texts)
    assert [text for posts in read_posts(path) for text in posts.texts] == texts


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_ids_come_out_character_for_character(tmp_path, extension):
    ids = [None, 1700000000000000123, "007", "-12", "1e5"]
    middle = convert(write(tmp_path / "a.jsonl", id=ids, text="a"), tmp_path / f"b.{extension}")
    rows = csv_rows(convert(middle, tmp_path / "c.csv"))
    assert [row[0] for row in rows] == ["id", "", "1700000000000000123", "007", "-12", "1e5"]


def test_csv_is_safe_and_legible_in_a_spreadsheet(tmp_path):
    source = write(tmp_path / "a.jsonl", text=["=1+1", "@jo café", "-5"])
    path = convert(source, tmp_path / "b.csv")
    assert path.read_bytes().decode() == (
        "\ufefftext,status,score\r\n'=1+1,ok,-0.1\r\n'@jo café,ok,-0.1\r\n-5,ok,-0.1\r\n"
    )


def test_excel_gets_text_and_never_a_formula_or_a_rounded_id(tmp_path):
    path = write(tmp_path / "a.xlsx", text=["=1+1"], id=[1700000000000000123], likes=[3])
    cells = openpyxl.load_workbook(path).active[2][:3]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        ("1700000000000000123", "s"),
        (3, "n"),
    ]


def test_excel_keeps_a_text_that_no_cell_can_hold(tmp_path):
    pointer = "b [goes on as entry 1 of the sheet 'long cells']"
    texts = ["a" * 39_999 + "z", "short", "😭" * 20_000, "=\x00" * 9_000, pointer, "c" * 32_767]
    path = write(tmp_path / "a.xlsx", text=texts)
    assert [text for posts in read_posts(path) for text in posts.texts] == texts
    cells = [str(c) for sheet in openpyxl.load_workbook(path) for row in sheet.values for c in row]
    assert max(len(cell.encode("utf-16-le")) for cell in cells) == 2 * 32_767


def test_typed_columns_survive(tmp_path):
    when = datetime.datetime(2024, 2, 1, tzinfo=datetime.UTC)
    kinds = pa.array(["x", "y"]).dictionary_encode()
    table = pa.table({"text": ["a", "b"], "when": [None, when], "tags": [None, ["é"]], "k": kinds})
    source = tmp_path / "a.parquet"
    pq.write_table(table, source)
    copy = pq.read_table(convert(source, tmp_path / "b.parquet"))
    assert copy.drop_columns("score").to_pylist() == table.to_pylist()
    last = convert(source, tmp_path / "b.jsonl").read_text("utf-8").splitlines()[1]
    stamp = "2024-02-01T00:00:00+00:00"
    assert json.loads(last) == {"text": "b", "when": stamp, "tags": ["é"], "k": "y", "score": -0.1}
    sheet = openpyxl.load_workbook(convert(source, tmp_path / "b.xlsx")).active
    assert [cell.value for cell in sheet[3]] == ["b", stamp, '["é"]', "y", -0.1]


def test_an_input_column_named_like_a_result_is_kept(tmp_path):
    path = write(tmp_path / "a.csv", status=["draft"], input_status=["older"])
    assert csv_rows(path) == [
        ["input_input_status", "input_status", "status"],
        ["draft", "older", "ok"],
    ]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_failed_run_leaves_the_older_file_and_nothing_else(tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    path.write_text("older")
    with pytest.raises(KeyboardInterrupt), TableWriter(path) as writer:
        writer.write(pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [2]}))
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "older"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.doc", "must end in"),
        ("gone/out.csv", "does not exist"),
        (".", "is a folder"),
        ("in.csv", "is the input"),
    ],
)
def test_a_bad_target_is_refused_before_any_work(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        TableWriter(name, source=write(tmp_path / "in.csv", text=["a"]))


def test_standard_output(capsys):
    write(None, text=["é"])
    assert capsys.readouterr().out == "text,status\r\né,ok\r\n"
