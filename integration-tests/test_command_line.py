"""Train, predict and evaluate through the `cogsent` command, on tiny encoders."""

import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from cogsent_models.app.cli import main


def cogsent(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def table(make_posts, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "posts.csv"
    posts = pd.DataFrame(make_posts(60))
    posts.insert(0, "id", [f"{number:03}" for number in range(60)])
    posts.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def model(table, encoders):
    options = [f"--{name.replace('_', '-')}={path}" for name, path in encoders.items()]
    result = cogsent("train", table, "-o", table.parent / "model", "--epochs", 2, *options)
    assert result.exit_code == 0, result.output
    assert "majority baseline" in result.stdout
    assert "Training" in result.stderr
    return table.parent / "model"


def test_every_row_comes_out_in_order(table, model, tmp_path):
    posts = pd.read_csv(table, dtype=str)
    posts.loc[0, "image"], posts.loc[1, "text"] = "gone.jpg", ""
    posts.loc[2, ["text", "image"]] = ""
    posts.to_csv(tmp_path / "posts.csv", index=False)
    result = cogsent("predict", tmp_path / "posts.csv", "--model", model)
    out = pd.read_csv(io.StringIO(result.stdout), dtype=str, keep_default_na=False)
    pd.testing.assert_frame_equal(out.iloc[:, :4], posts)
    assert out["status"][:4].tolist() == [
        "picture not found",
        "no text",
        "no text; no picture",
        "ok",
    ]
    assert out["prediction"][:4].tolist() == ["negative", "neutral", "", "negative"]
    assert "3 of 60 posts have a note" in result.stderr


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_results_read_back_as_posts(table, model, tmp_path, extension):
    out = tmp_path / f"out.{extension}"
    assert cogsent("predict", table, "-o", out, "--model", model).exit_code == 0
    result = cogsent("evaluate", out, "--label-column", "prediction", "--model", model, "--json")
    metrics = json.loads(result.stdout)
    assert [metrics[key] for key in ("posts", "accuracy", "weighted_f1", "macro_f1")] == [
        60,
        1,
        1,
        1,
    ]


def test_one_post_stays_text_in_the_terminal(model):
    result = cogsent("predict", "--text", "[/x] \x1b[2J awful", "--model", model)
    assert "[/x]" in result.stdout
    assert "\x1b" not in result.stdout
    assert "negative" in result.stdout


def test_mistakes_get_one_clear_line(table, model):
    for arguments, message in [
        (["predict"], "either a table"),
        (["predict", table, "-o", table], "is the input"),
        (["predict", table, "--text-column", "tweet"], "'id', 'text', 'image', 'label'"),
        (["predict", table, "--model", table.parent], "not a CogSent model"),
        (["evaluate", table, "--label-column", "id", "--model", model], "Row 2 has the label"),
        (["train", table, "-o", model], "exists"),
        (["train", table, "-o", table.parent / "new", "--start", model, "--recipe=paper"], "Keep"),
    ]:
        result = cogsent(*arguments)
        assert result.exit_code != 0
        assert message in result.stderr


@pytest.mark.parametrize("package", ["cogsent_models.app", "cogsent_bench"])
def test_help_imports_nothing_heavy(package):
    code = f"import sys, {package}.cli; print({{'torch', 'pandas'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
