import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from affect_cues import IMAGE_GROUPS, TEXT_GROUPS, post_cues
from affect_cues.cli import main
from click.testing import CliRunner
from PIL import Image

CUES = [name for names in (TEXT_GROUPS | IMAGE_GROUPS).values() for name in names]


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data/img/more").mkdir(parents=True)
    Image.new("RGB", (64, 64), "red").save("data/img/red.png")
    Image.new("RGB", (64, 64), "blue").save("data/img/more/blue.JPG")
    Path("data/img/._red.png").touch()
    Path("data/img/notes.txt").touch()
    Path("data/posts.csv").write_text(
        "id,text,image,status\n007,so good!!,img/red.png,new\n8,,gone.png,old\n9,why?,,new\n"
    )


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def table(result):
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout))


def test_a_table_gives_its_columns_and_then_the_65_cues():
    result = run("extract", "data/posts.csv", "-o", "cues.parquet")
    cues = pd.read_parquet("cues.parquet")
    assert len(CUES) == len(set(CUES)) == 65
    assert list(cues) == [
        *("id", "text", "image", "input_status"),
        *(*CUES[:32], "n_words", "known_share", *CUES[32:], "n_faces", "status"),
    ]
    assert cues["id"].tolist() == ["007", "8", "9"]
    assert cues["sty_exclamations"].fillna(-1).tolist() == [2, -1, 0]
    assert cues["chr_red_share"].fillna(-1).tolist() == [1, -1, -1]
    assert cues["status"].tolist() == ["ok", "no text; picture not found", "no picture"]
    assert result.stdout == ""
    assert "no text; picture not found (1)" in result.stderr


def test_a_folder_gives_the_picture_cues():
    cues = table(run("extract", "data/img"))
    assert list(cues) == ["image", *CUES[32:], "n_faces", "status"]
    assert cues["image"].tolist() == ["more/blue.JPG", "red.png"]
    assert cues["chr_blue_share"].tolist() == [1, 0]


def test_a_single_post_with_some_groups():
    cues = table(
        run("extract", "--text", "oh!", "--image", "data/img/red.png", "--groups", "chr, sty")
    )
    names = [*TEXT_GROUPS["sty"], "n_words", "known_share", *IMAGE_GROUPS["chr"]]
    assert list(cues) == ["text", "image", *names, "status"]
    assert cues.loc[0, ["sty_exclamations", "chr_red_share"]].tolist() == [1, 1]


def test_a_source_reaches_the_values_and_the_name():
    Path("mine.txt").write_text("table\tjoy\t1\n")
    result = run("extract", "--text", "a table", "--groups", "lex", "--emolex", "mine.txt")
    assert table(result)["lex_joy"].tolist() == [1]
    assert "+emolex." in result.stderr


def test_chunks_and_threads_keep_the_order_and_the_values(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    texts = ["good" + "!" * n for n in range(140)]
    Path("many.csv").write_text("\n".join(["text", *texts]))
    run("extract", "many.csv", "-o", "cues.parquet")
    cues = pd.read_parquet("cues.parquet").drop(columns="text")
    pd.testing.assert_frame_equal(cues, post_cues(texts), check_exact=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give either POSTS"),
        (["data/posts.csv", "--text", "a"], "Give either POSTS"),
        (["data/posts.csv", "-o", "data/../data/posts.csv"], "is the input"),
        (["data/posts.csv", "--text-column", "body"], "Its columns are 'id', 'text'"),
        (["data/posts.csv", "--picture-folder", "."], "None of the pictures"),
        (["data/posts.csv", "--groups", "colour"], "Choose from aff, lex, sty, face, chr, str"),
        (["data/posts.csv", "--emolex", "gone.txt"], "Cannot read gone.txt"),
        (["data/img", "--groups", "lex", "-o", "a.xlsx"], "'lex' needs texts"),
        (["data/img/red.png"], "--image"),
    ],
)
def test_bad_input_gets_a_message_and_no_output(arguments, message):
    result = run("extract", *arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert result.stdout == ""
    assert list(Path().iterdir()) == [Path("data")]


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from affect_cues.cli import main;"
        "main(['extract', '--help'], standalone_mode=False);"
        "print({'numpy', 'pandas', 'sklearn', 'cv2', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


def test_the_reference_page_is_current():
    """If this fails, run: affect-cues reference > docs/cue-reference.md"""
    page = (Path(__file__).parents[3] / "docs" / "cue-reference.md").read_text("utf-8")
    assert run("reference").stdout == page
    assert [line.split("`")[1] for line in page.splitlines() if line.startswith("| `")][:65] == CUES
