import re
from copy import copy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from affect_cues import InputError, TableWriter
from click.testing import CliRunner
from cogsent_models import write_report
from cogsent_models.app.cli import main
from cogsent_models.app.report.quality import quality
from cogsent_models.results.tasks import Classes
from sklearn.calibration import calibration_curve

CLASSES = ["negative", "positive"]


@pytest.fixture(scope="module")
def table(unseen):
    return pd.DataFrame({"text": unseen.texts, "image": unseen.images, "label": unseen.labels})


@pytest.fixture(scope="module")
def results(model, table):
    return model.predict(table["text"], table["image"])


@pytest.fixture
def report(model, tmp_path):
    """Gives the page for a table, and for results beside it."""

    def make(table, results=None, extension="csv", **options):
        posts, page = tmp_path / f"posts.{extension}", tmp_path / "report.html"
        with TableWriter(posts) as writer:
            writer.write(table, table[[]] if results is None else results)
        write_report(posts, page, **{"model": model, "examples": 1} | options)
        return page.read_text("utf-8")

    return make


def without_footer(page):
    return re.sub("<footer.*</footer>", "", page, flags=re.S)


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "xlsx"])
def test_saved_results_give_the_same_page_and_only_the_shown_posts_are_scored(
    report, model, table, extension
):
    table = pd.concat([table, pd.DataFrame({"text": [""], "image": ["gone.png"]})])
    table = table.reset_index(drop=True)
    results, counting, scored = model.predict(table["text"], table["image"]), copy(model), set()
    counting.score = lambda cells, progress: (
        scored.update(cells["text"]) or model.score(cells, progress)
    )
    reused = report(table, results, extension, model=counting)
    assert 3 <= len(scored) <= 4
    assert without_footer(reused) == without_footer(report(table, None, extension))
    assert "leave out 1 post with nothing to read" in reused and "gone.png" in reused


def test_another_models_results_are_refused(report, with_classes, table, results, tmp_path):
    (tmp_path / "report.html").write_text("the old report")
    other = with_classes("positive", "neutral", "negative").predict(table["text"], table["image"])
    with pytest.raises(InputError, match=r"not this model's.*--model.*--rescore"):
        report(table, other)
    with pytest.raises(InputError, match="not for this model's classes"):
        report(table, results, model=with_classes("a", "b", "c"), label_column="")
    with pytest.raises(InputError, match="row 4 were changed"):
        report(table, results.assign(prediction=results["prediction"].mask(table.index == 2, "x")))
    assert (tmp_path / "report.html").read_text() == "the old report"
    assert {path.name for path in tmp_path.iterdir()} == {"posts.csv", "report.html"}
    assert report(table, other, rescore=True) == report(table)


def test_a_post_that_changed_since_is_shown_without_an_explanation(report, table, results, caplog):
    surest, least = results["p_positive"].idxmax(), results["p_positive"].idxmin()
    gone = table.assign(image=table["image"].mask(table.index == surest, "gone.png"))
    assert "not there as it was" in report(gone, results)
    assert "not explained" in caplog.text
    changed = table.copy()
    changed.loc[surest, ["text", "image"]] = ["awful", table["image"][least]]
    assert "now scores this post differently" in report(changed, results, examples=2)


def test_the_command_names_the_cause_and_the_fix(saved, table, tmp_path):
    posts, page = tmp_path / "posts.csv", tmp_path / "report.html"
    table.assign(day="03/04/2024", topic="cats").to_csv(posts, index=False)

    def run(*options, output=page):
        arguments = ["report", posts, "-o", output, "--model", saved, "--examples", "0", *options]
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    for options, cause in [
        (["--time-column", "day"], "--date-order dmy"),
        (["--time-column", "topic"], "is a date, such as 'cats'"),
        (["--group-column", "author"], "Choose one with --group-column"),
        (["--label-column", "topic"], "Row 2 has the label 'cats'"),
        (["--examples", "21"], "0 to 20"),
    ]:
        assert cause in run(*options).output
    assert "must end in .html" in run(output=posts).output
    (tmp_path / "link.html").hardlink_to(posts)
    assert "is the input" in run(output=tmp_path / "link.html").output
    assert not page.exists()
    assert run("--time-column", "Day", "--date-order", "dmy", "--label-column", "").exit_code == 0
    text = Path(page).read_text("utf-8")
    assert "3 Apr 2024" in text and "Confusion" not in text


def test_dates_and_brands_are_used_unasked_and_a_plain_post_is_no_problem(report, table, caplog):
    table = table.assign(Date=["2024-03-15", "2024-03-16"] * 15, Brand="a")
    table.loc[0, "image"] = ""
    page = report(table, examples=0)
    assert all(own in page for own in ('id="time"', "By Brand", "No post had a problem"))
    page = report(table.assign(Date="03/04/2024"), examples=0, group_columns="")
    assert not any(own in page for own in ('id="time"', "By Brand"))
    assert "--date-order dmy" in caplog.text


def test_a_table_with_nothing_to_score_still_gets_a_report(report):
    table = pd.DataFrame({"text": [" ", ""], "label": "positive", "day": "2024-01-01", "by": "x"})
    assert "2 posts with nothing to read" in report(table, time_column="day", group_columns=["by"])


def test_calibration_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    share, truth = random.random(500), random.integers(-1, 2, 500)
    results = pd.DataFrame({"prediction": "any", "p_negative": 1 - share, "p_positive": share})
    model = SimpleNamespace(task=Classes(), classes=CLASSES)
    rows = np.array([[1, 0], [0, 1], [np.nan] * 2])[truth]
    bins = pd.DataFrame(quality(rows, results, model).calibration)
    share, truth = share[truth >= 0], truth[truth >= 0]
    right, said = calibration_curve((share > 0.5) == truth, np.maximum(share, 1 - share), n_bins=10)
    assert bins["accuracy"].tolist() == pytest.approx(right)
    assert bins["confidence"].tolist() == pytest.approx(said)
    assert bins["posts"].sum() == len(truth)


def test_results_saved_again_by_a_german_spreadsheet_give_the_same_page(report, model, table):
    table = table.assign(image=np.roll(table["image"], 1))
    results = model.predict(table["text"], table["image"])
    german = results.astype(str).replace({r"(\d)\.": r"\1,", "True": "WAHR"}, regex=True)
    assert results["conflict"].any()
    assert report(table, german) == report(table, results)


def test_the_users_own_status_column_is_grouped_by(report, table, results):
    table = table.assign(Status=["Caf\u00e9", "cafe\u0301"] * 15)
    pages = [report(table, own, group_columns="status") for own in (results, None)]
    assert without_footer(pages[0]) == without_footer(pages[1])
    assert '"values":["Caf\u00e9"]' in pages[0]
