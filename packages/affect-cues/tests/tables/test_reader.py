import datetime
import json
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from affect_cues import InputError, count_posts, label_key, read_posts

CLEAN = 'id,text,image\n007,"café, très bon",img/a.png\n8,"two\nlines",\n'


@pytest.fixture
def save(tmp_path):
    (tmp_path / "img").mkdir()
    (tmp_path / "img" / "a.png").touch()

    def save(content, name="posts.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return save


def read(path, **options):
    (posts,) = read_posts(path, **options)
    return posts


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.rstrip(),
        'id,text,image\r\n007,"café, très bon",img/a.png\r\n8,"two\nlines",\r\n',
        'id;text;image\n007;café, très bon;img/a.png\n8;"two\nlines";\n',
        'id\ttext\timage\n007\tcafé, très bon\timg/a.png\n8\t"two\nlines"\n',
        'sep=;\nid;text;image\n007;café, très bon;img/a.png\n8;"two\nlines";\n',
        'id, text, image\n007, "café, très bon", img/a.png\n8, "two\nlines",\n',
        CLEAN.replace("text,image", "Text ,IMAGE"),
        "Posts, by text,,\nExported,2024,\n\n" + CLEAN,
        "Text\n" + CLEAN,
        CLEAN.replace("png\n", "png\n\n,,\n  \n") + ",,\n",
        CLEAN.replace("png\n", "png\nid,text,image\n"),
        CLEAN.replace("png\n", "png,,\n"),
    ],
)
def test_files_as_people_save_them(save, tmp_path, content):
    path = save(content)
    posts = read(path)
    assert posts.texts == ["café, très bon", "two\nlines"]
    assert posts.images == [str(tmp_path / "img" / "a.png"), None]
    assert posts.table.iloc[:, 0].tolist() == ["007", "8"]
    assert count_posts(path) == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_by_the_user(save, encoding):
    path = save(CLEAN, encoding=encoding)
    with pytest.raises(InputError, match=f"--encoding {encoding}"):
        read_posts(path)
    assert read(path, encoding=encoding).texts[0] == "café, très bon"


def test_words_that_look_missing_or_numeric_are_texts(save):
    posts = read(save("id,text\n1,\n2,   \n3,NA\n4,null\n5,404\n"))
    assert posts.texts == ["", "   ", "NA", "null", "404"]


def test_one_column_keeps_commas_and_empty_posts(save):
    assert read(save('text\nwell, yes; no\n""\n\nimage\n')).texts == ["well, yes; no", "", "image"]


def test_a_workbook_with_one_huge_cell_is_refused_unread(tmp_path):
    path = workbook(tmp_path / "a.xlsx", posts=[["text"], ["a"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", "a" * 30_000_000)
    with pytest.raises(InputError, match="unpacks to 30 MB"):
        read_posts(path)


def test_a_very_long_post(save):
    assert read(save(f"id,text\n1,{'a' * 300_000}\n")).texts == ["a" * 300_000]


def test_rows_are_numbered_as_in_a_spreadsheet_across_chunks(save):
    path = save('Title\ntext,n\n"a\nb",1\n\nc,2\nd,3\n')
    assert [posts.rows for posts in read_posts(path, chunk_size=2)] == [[3, 5], [6]]


def test_one_modality_is_enough(save, caplog):
    texts = read(save("text\nhi\n"))
    assert (texts.images, texts.has_text, texts.has_image) == ([None], True, False)
    pictures = read(save("id,image\n1,img/a.png\n"))
    assert (pictures.texts, pictures.has_text, pictures.has_image) == ([""], False, True)
    assert not caplog.text


def test_a_side_under_another_name_is_not_passed_over(save, caplog):
    path = save("Tweet,image\nhi,img/a.png\n")
    with pytest.raises(InputError, match="Try --text-column Tweet"):
        read(path)
    assert not read(path, text_column="").has_text
    read(save("text,file name\nhi,img/a.png\n"))
    assert '--image-column "file name"' in caplog.text


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN, {"text_column": "body"}, "no column 'body'. Its columns are 'id', 'text', 'image'"),
        (CLEAN, {"label_column": "label"}, "no column 'label'"),
        ("id;body\n1;a, b, c\n", {}, "Its columns are 'id', 'body'"),
        ("id,body,kind\n1,hi,text\n2,ho,image\n", {}, "Its columns are 'id', 'body', 'kind'"),
        (",body,kind\n1,hi,text\n2,ho,image\n", {}, "Its columns are '', 'body', 'kind'"),
        ("id,body,a,b\n1,hi,text,image\n2,ho,text,\n", {}, "Its columns are 'id', 'body'"),
        ("id,text,n\n1,I love\nnothing,4\n2,a,5\n", {}, "row 3 has 2 of .* line break"),
        ("id,text\n1,I love\n\nnothing\n", {}, "row 4 has 1 of .* line break"),
        ("text,text\na,b\n", {}, "2 columns named 'text'"),
        ("", {}, "no posts"),
        ("text,image\n", {}, "no posts"),
        ("id,text\n1,a\n2,b, c\n", {}, "row 3 has 3 cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', {}, "line 3 .*--no-quotes"),
        ("text,image\na,\nb,gone.png\n", {}, "row 3 leads to .*gone.png.*--picture-folder"),
        (CLEAN, {"encoding": "klingon"}, "--encoding klingon is unknown"),
        (CLEAN, {"separator": ";;"}, "one character"),
    ],
)
def test_refusals_name_the_cause(save, content, options, message):
    with pytest.raises(InputError, match=message):
        list(read_posts(save(content), **options))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xlsx", "no workbook"),
        ("a.parquet", "not Parquet"),
        ("a.jsonl", "line 1 is not JSON"),
        ("a.xls", r"must end in one of \.csv"),
    ],
)
def test_a_file_that_is_not_what_its_name_says(save, name, message):
    with pytest.raises(InputError, match=message):
        read_posts(save(CLEAN, name))


def test_options_settle_ambiguous_files(save, tmp_path):
    raw = save('id\ttext\n1\t"Hi" she said\n2\t"open\n', "raw.tsv")
    assert read(raw, quotes=False).texts == ['"Hi" she said', '"open']
    assert read(save("id~text\n1~a\n"), separator="~").texts == ["a"]
    path = save("text,image\na,a.png\n")
    assert read(path, picture_folder=tmp_path / "img").images == [str(tmp_path / "img" / "a.png")]
    assert read(path, image_column="").images == [None]


@pytest.mark.parametrize(
    "cell",
    [r"img\a.png", r".\img\a.png", r"IMG\A.PNG", " img/a.png ", r'"C:\Users\jo\data\img\a.png"'],
)
def test_paths_from_windows(save, tmp_path, monkeypatch, cell):
    save(json.dumps({"image": cell}), "posts.jsonl")
    monkeypatch.chdir(tmp_path / "img")
    assert (tmp_path / "img" / "a.png").samefile(read("../posts.jsonl").images[0])


def test_a_file_name_in_the_other_unicode_form(save):
    picture = save("", unicodedata.normalize("NFD", "piñata 日落.jpg"))
    assert picture.samefile(read(save("image\npiñata 日落.jpg\n")).images[0])


def test_pictures_that_are_not_files_keep_their_rows(save, tmp_path):
    cells = ["https://example.org/a.png", "gone.png", "x" * 5000, "img/a.png/b", "img/a.png"]
    posts = read(save("image\n" + "\n".join(cells)))
    assert posts.images == [cells[0], *(str(tmp_path / cell) for cell in cells[1:])]


def test_json_lines_with_uneven_keys_and_half_an_emoji(save):
    path = save('{"text": 404}\n\n{"text": "cut \\ud83d", "id": 1700000000000000123}\n', "a.jsonl")
    posts = read(path)
    assert posts.texts == ["404", "cut \ufffd"]
    assert posts.table["id"].tolist() == [None, 1700000000000000123]
    assert posts.rows == [1, 3]


def test_parquet_keeps_large_ids_beside_a_gap(tmp_path):
    table = pa.table({"id": [1700000000000000123, None], "text": ["a", None], "y": [1.0, None]})
    pq.write_table(table, tmp_path / "a.parquet")
    posts = read(tmp_path / "a.parquet", label_column="y")
    assert posts.table["id"].tolist() == [1700000000000000123, pd.NA]
    assert (posts.texts, posts.labels, posts.rows) == (["a", ""], ["1", ""], [1, 2])


def test_excel_cells_are_read_as_shown(tmp_path):
    day = datetime.datetime(2024, 2, 1)
    rows = [["Title"], [], ["id", "Text", "day"], [7, 404, day], [], [8, "=) hi"]]
    path = workbook(tmp_path / "a.xlsx", posts=rows)
    book = openpyxl.load_workbook(path)
    book["posts"]["A4"].number_format = "000"
    book.save(path)
    posts = read(path)
    assert posts.table.to_numpy().tolist() == [["007", 404, day], [8, "=) hi", None]]
    assert (posts.texts, posts.rows) == (["404", "=) hi"], [4, 6])


def test_two_sheets_of_posts_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", may=[["text"], ["a"]], june=[["text"], ["b"]])
    with pytest.raises(InputError, match="--sheet"):
        read_posts(path)
    with pytest.raises(InputError, match=r"no sheet 'july'.*'june'"):
        read_posts(path, sheet="july")
    assert read(path, sheet="june").texts == ["b"]


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("positive", ["Positive", "positive ", "\u00a0POSITIVE", "positive."]),
        ("1", [1, 1.0, "1", "1.0", "1,0", "+1"]),
        ("-1", [-1.0, "−1"]),
        ("1.5", [1.5, "1.5"]),
        ("", [None, float("nan"), pd.NA, "  "]),
        ("none", ["None"]),
    ],
)
def test_spellings_of_one_label(key, spellings):
    assert {label_key(label) for label in spellings} == {key}


def test_labels_are_keyed_and_the_table_is_not(save):
    posts = read(save("text,label\na,Positive\nb,positive \nc,\n"), label_column="label")
    assert posts.labels == ["positive", "positive", ""]
    assert posts.table["label"].tolist() == ["Positive", "positive ", ""]


def test_naming_utf_8_still_drops_the_byte_order_mark(save):
    assert read(save('\ufeff"text","image"\nhi,img/a.png'), encoding="UTF8").texts == ["hi"]


def test_parquet_texts_stored_as_binary(tmp_path):
    pq.write_table(pa.table({"text": ["café".encode()]}), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet").texts == ["café"]


def test_pictures_can_be_left_as_written(save):
    posts = read(save("text,image\na,../gone.png\nb, "), find_pictures=False)
    assert posts.images == ["../gone.png", None]


def test_any_column_is_found_by_name(save):
    posts = read(save(CLEAN))
    assert posts.column("ID ", "--by") == ["007", "8"]
    with pytest.raises(InputError, match=r"no column 'day'.* Choose one with --by"):
        posts.column("day", "--by")
