"""Tags and scores: their labels, their figures, and models of them through every interface."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from affect_cues import InputError
from click.testing import CliRunner
from cogsent_models import LabelledPosts, load, train, write_report
from cogsent_models.app.cli import main
from cogsent_models.labels import mapped, tags_in
from cogsent_models.results.metrics import measure_scores, measure_tags
from cogsent_models.results.tasks import Score, Tags
from cogsent_models.training.choosing import task_of
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

quickly = settings(max_examples=30, deadline=None, derandomize=True, database=None)
TOPICS = {"bus": "travel", "town": "place", "awful": "complaint"}


def labelled(*labels):
    return LabelledPosts(["text"] * len(labels), labels=labels)


def cogsent(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def table_of(count, seed):
    """Each of three words gives its tag. The score rises with "great", and falls with "awful"."""
    random = np.random.default_rng(seed)
    has = pd.DataFrame(random.random((count, 4)) < 0.4, columns=[*TOPICS, "great"])
    fillers = random.choice(["the", "we", "saw", "this", "one", "here"], (count, 3))
    words = [has.columns[row].tolist() for row in has.to_numpy()]
    return pd.DataFrame(
        {
            "text": [" ".join([*a, *b]) for a, b in zip(fillers, words, strict=True)],
            "tags": [";".join(TOPICS[w] for w in own if w in TOPICS) or "none" for own in words],
            "score": 50 + 25.5 * (has["great"].astype(int) - has["awful"]),
            "brand": random.choice(["a", "b"], count),
            "day": [f"2024-05-{1 + n % 3:02}" for n in range(count)],
        }
    )


@pytest.fixture(scope="module")
def models(quick, encoders, tmp_path_factory):
    table, folder = table_of(300, 0), tmp_path_factory.mktemp("tasks")
    for task in ("tags", "score"):
        posts = LabelledPosts(table["text"], labels=table[task])
        train(posts, task=task, recipe=quick, progress=False, **encoders).save(folder / task)
    table_of(60, 1).to_csv(folder / "new.csv", index=False)
    return folder


@pytest.mark.parametrize(
    "label",
    ["a;b", "A | B;", "a, b, a", ["a", "b"], "['a', 'b']", np.array(["a", "b"]), {"a", "b"}],
)
def test_tags_are_read_however_they_are_written(label):
    assert sorted(tags_in(labelled(label).labels[0])) == ["a", "b"]


def test_order_does_not_count_and_blank_is_not_none():
    marks = labelled("a;b", "b;a", "None", [], "", "b").tag_marks(["a", "b"])
    np.testing.assert_array_equal(marks, [[1, 1], [1, 1], [0, 0], [0, 0], [np.nan] * 2, [0, 1]])
    assert mapped(["a;b", "b", "b;c"], "a=x,b=,c=") == ["x", "", "none"]


def test_scores_are_read_with_a_point_or_a_comma():
    scores = labelled("3,5", 4.25, " 2 ", "−1.5", "", "1e2").scores()
    np.testing.assert_array_equal(scores, [3.5, 4.25, 2, -1.5, np.nan, 100])


@pytest.mark.parametrize(
    ("labels", "task", "message"),
    [
        (["a;b", "b;a", "c"], None, "Add --task tags if labels such as 'a;b'"),
        ([3.5, 4, 1], None, "Add --task score if labels such as '3.5'"),
        ([*range(0, 100, 5)], None, "Add --task score"),
        (["3,5", "3,7", "4"], None, "numbers, or --task tags"),
        ([1, "five"], "score", "Row 2 has the label 'five', which is not a number"),
        ([1, "inf"], "score", "not a number"),
        (["1,200", "17"], "score", "may mark thousands or decimals"),
        ([2, 2.0, ""], "score", "different scores"),
        (["a", "a"], "tags", "2 to 100 tags"),
        (["a", "b"], "labels", "Choose classes, tags or score"),
    ],
)
def test_doubtful_labels_get_a_message_that_names_the_cause(labels, task, message):
    with pytest.raises(InputError, match=re.escape(message)):
        task_of(labelled(*labels), task)


def test_classes_that_only_resemble_tags_or_ratings_stay_classes(caplog):
    assert len(task_of(labelled("yes, really", "no"), None)[1]) == 2
    assert len(task_of(labelled("a;b", "b;a", 0.5), "classes")[1]) == 3
    assert not caplog.text
    assert len(task_of(labelled(*range(1, 6)), None)[1]) == 5
    assert "--task score" in caplog.text


@quickly
@given(st.integers(0, 999))
def test_the_figures_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    truth, said = (random.random((2, 12, 3)) < 0.4).astype(int)
    truth[0] = 1
    ours = measure_tags(truth, said, "abc")
    assert ours.macro_f1 == pytest.approx(metrics.f1_score(truth, said, average="macro"))
    assert ours.micro_f1 == pytest.approx(metrics.f1_score(truth, said, average="micro"))
    assert ours.exact_match == metrics.accuracy_score(truth, said)
    truth, said = random.normal(size=(2, 12))
    ours = measure_scores(truth, said, said - 1, said + 1)
    assert ours.mae == pytest.approx(metrics.mean_absolute_error(truth, said))
    assert ours.rmse == pytest.approx(metrics.root_mean_squared_error(truth, said))
    assert ours.pearson == pytest.approx(np.corrcoef(truth, said)[0, 1])
    assert ours.coverage == np.mean(abs(truth - said) <= 1)


def test_a_tags_threshold_is_half_its_best_f1():
    outputs = np.array([[0.9, 0.5], [0.6, 0.5], [0.3, 0.5], [0.1, 0.5]])
    truth = np.array([[1, 0], [0, 0], [1, 0], [0, 0]])
    # The first three posts give (2 * 2 + 5) / (2 + 3 + 20). With no post of its own, 5 / (1 + 20).
    assert Tags((0, 0), True).fitted(truth, outputs).thresholds == (0.18, 0.119)


@pytest.mark.parametrize(("may_have_none", "least"), [(True, "none"), (False, "b")])
def test_tags_come_likeliest_first(may_have_none, least):
    outputs = np.array([[0.5, 0.9], [0.1, 0.2], [np.nan] * 2])
    said = Tags((0.4, 0.4), may_have_none).columns(outputs, "ab")["prediction"]
    assert list(said.fillna("")) == ["b;a", least, ""]


def test_a_scores_interval_stays_on_the_scale():
    score = Score(1, 5).fitted(np.linspace(2, 4, 11)[:, None], np.full((11, 1), 3))
    assert [*np.ravel([*score.columns(np.array([[4.5]]), ["score"]).values()])] == [4.5, 3.7, 5]


@pytest.mark.parametrize(("task", "figure"), [("tags", "macro_f1"), ("score", "mae")])
def test_a_saved_model_has_learned_its_task(models, task, figure):
    options = "--model", models / task, "--label-column", task
    found = json.loads(cogsent("evaluate", models / "new.csv", "--json", "-q", *options).stdout)
    assert found[figure] > 0.9 if task == "tags" else found[figure] < found["median_mae"] / 2
    assert "60 posts" in cogsent("evaluate", models / "new.csv", *options).stdout


def test_results_have_the_columns_of_their_task(models):
    texts = ["we saw the awful bus", "we saw this great one", None]
    tags, score = (load(models / task).predict(texts) for task in ("tags", "score"))
    assert [*tags][:5] == ["prediction", "p_complaint", "p_place", "p_travel", "status"]
    assert sorted(tags["prediction"][0].split(";")) == ["complaint", "travel"]
    assert tags["prediction"][1] == "none"
    assert [*score][:4] == ["prediction", "prediction_low", "prediction_high", "status"]
    assert score["prediction"][0] < 40 < 60 < score["prediction"][1]
    assert pd.isna([tags["prediction"][2], score["prediction"][2]]).all()
    assert "travel" in cogsent("predict", "--text", texts[0], "--model", models / "tags").stdout
    assert "likely" in cogsent("predict", "--text", texts[0], "--model", models / "score").stdout


def test_each_tag_is_explained_by_its_own_word(models, tmp_path):
    model = load(models / "tags")
    for word in ("bus", "awful"):
        why = model.explain("we saw the awful bus", tag=TOPICS[word].upper())
        assert max(why.words, key=lambda own: own.weight).text == word
        assert f"tagged “{TOPICS[word]}” because of the words, above all “{word}”" in str(why)
    why.save(tmp_path / "why.png")
    with pytest.raises(InputError, match="no tag 'bus'"):
        model.explain("a bus", tag="bus")


def test_a_scores_explanation_adds_up_in_its_own_unit(models, tmp_path):
    why = load(models / "score").explain("we saw this great one")
    total = why.baseline["score"] + sum(part.effects["score"] for part in why.parts)
    assert total == pytest.approx(why.prediction, abs=0.01)
    best = max(why.words, key=lambda own: own.weight)
    assert best.text == "great"
    assert best.weight > 10
    assert "%" not in str(why)
    for suffix in ("png", "html", "json"):
        why.save(tmp_path / f"why.{suffix}")


@pytest.mark.parametrize("task", ["tags", "score"])
def test_a_report_of_saved_results_has_the_tables_figures(models, task, tmp_path):
    results, page, model = tmp_path / "results.csv", tmp_path / "page.html", load(models / task)
    cogsent("predict", models / "new.csv", "-o", results, "--model", models / task)
    options = {"group_columns": "brand", "time_column": "day", "label_column": task, "examples": 1}
    write_report(results, page, model=model, **options)
    text, said = page.read_text("utf-8"), pd.read_csv(results)["prediction"]
    if task == "tags":
        assert f"{said.str.contains('travel').mean():.0%} are tagged “travel”" in text
    else:
        assert f"{(said < 44.9).mean():.0%} are scored under 44.9" in text
    assert all(part in text for part in ("Against the labels", "See why", "read from the table"))
    with pytest.raises(InputError, match="not for this model"):
        write_report(results, page, model=load(models / ("score" if task == "tags" else "tags")))


def test_a_model_of_classes_alone_says_so():
    with pytest.raises(InputError, match="vader learns only classes"):
        train(labelled(1, 2.5), task="score", model="vader")


def test_a_row_of_totals_is_not_learned_as_a_rating():
    posts = LabelledPosts(["a", "b", "c", "Total"], labels=[1.5, 4, 3, 8.5])
    with pytest.raises(InputError, match="is the sum of all the others"):
        train(posts, task="score")
