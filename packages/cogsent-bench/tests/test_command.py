import json
import re
import shutil
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from affect_cues import InputError
from click.testing import CliRunner
from cogsent_bench.cli import main
from cogsent_bench.experiments import VARIANTS, variant_named
from cogsent_bench.own_models import registered
from cogsent_bench.study import _home
from cogsent_models import RECIPES, load, model_settings
from cogsent_models.networks.registry import MODELS
from sklearn.metrics import f1_score

SEEDS = ["--seed=1", "--seed=2"]
OWN_MODELS = """
from cogsent_models import Head, register_model

@register_model("raises")
class Raises(Head):
    def __init__(self, settings, shapes):
        raise RuntimeError("no such encoder")
"""


def bench(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def cells(page, start):
    """The cells of the first row that starts so."""
    line = next(line for line in page.splitlines() if line.startswith(f"| {start}"))
    return [cell.strip() for cell in line.split("|")[1:-1]]


@pytest.fixture(scope="module")
def quick(encoders):
    options = [f"--{name.replace('_', '-')}={path}" for name, path in encoders.items()]
    return [*options, "--epochs=1", "--jobs=1"]


@pytest.fixture(scope="module")
def mvsa(mvsa_folder, quick):
    return lambda out, *more: bench("mvsa", f"--data={mvsa_folder}", f"--out={out}", *quick, *more)


@pytest.fixture(scope="module")
def finished(mvsa, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs")
    wanted = ["--experiment=table8", "--experiment=figure4", "--model=majority", *SEEDS]
    result = mvsa(out, *wanted, "--save=cogsent-network")
    assert result.exit_code == 0, result.output
    return next(out.iterdir()), wanted, result


@pytest.fixture
def study(finished, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(finished[0], tmp_path / "runs" / finished[0].name)


def chosen_runs(study, name):
    variants = json.loads((study / "study.json").read_text("utf-8"))["variants"]
    trials = (study / "runs" / variants["cogsent-network"]["folder"]).glob("seed-1-*/record.json")
    records = [json.loads(file.read_text("utf-8"))["config"]["training"] for file in trials]
    rates = {
        r["recipe"]["schedule"]["learning_rate"]: r["validation"]["weighted_f1"] for r in records
    }
    assert len(rates) == 2
    rate = max(sorted(rates, reverse=True), key=rates.get)
    return sorted((study / "runs" / variants[name]["folder"]).glob(f"seed-*-rate-{rate:g}"))


def test_it_says_what_it_will_run_and_runs_that(finished):
    study, _, result = finished
    assert "The split is 72 / 9 / 9" in result.stderr
    assert "Runs: 9, with 0 finished" in result.stderr  # 4 × 2 and one more rate
    assert len(list(study.glob("runs/*/*/record.json"))) == 9
    seeds = re.findall(r"\[\d/9\] .*seed-(\d)", result.stderr)
    assert seeds == ["1"] * 5 + ["2"] * 4
    assert cells(result.stdout, "The majority class")[1:3] == ["2", "33.33 ± 0.00"]


def test_the_page_has_the_records_figures_beside_the_papers(finished, tmp_path):
    study, summary = finished[0], tmp_path / "summary.json"
    bench("page", study, "-o", tmp_path / "results.md", "--summary", summary)
    page = (tmp_path / "results.md").read_text("utf-8")
    tables = [pd.read_csv(run / "predictions.csv") for run in chosen_runs(study, "no-dc2f")]
    f1 = [100 * f1_score(t["label"], t["prediction"], average="weighted") for t in tables]
    assert cells(page, "No DC²F")[4:6] == [f"{np.mean(f1):.2f} ± {np.std(f1, ddof=1):.2f}", "76.32"]
    assert cells(page, "No DC²F")[7] == "+1.06"
    assert cells(page, "VGG")[1:4] == ["0", "not run", "65.12"]
    assert cells(page, "Both sides help")[1] == "not run"
    differ = tables[0][tables[0]["text_label"] != tables[0]["image_label"]]
    assert cells(page, "inconsistent")[0] == f"inconsistent ({len(differ)})"
    plots = re.findall(r"\(<(results/\w+\.png)>\)", page)
    assert len(plots) == 7
    assert all((tmp_path / plot).is_file() for plot in plots)
    assert str(tmp_path.parent) not in page + summary.read_text("utf-8")
    bench("page", summary, "-o", tmp_path / "again" / "results.md")
    assert (tmp_path / "again" / "results.md").read_text("utf-8") == page


def test_a_saved_model_gives_the_recorded_predictions(finished, mvsa_folder):
    run = chosen_runs(finished[0], "cogsent-network")[0]
    assert f"Saved {run / 'model'}" in finished[2].stderr
    post = pd.read_csv(run / "predictions.csv").iloc[0]
    text = (mvsa_folder / f"data/{post['id']}.txt").read_text("gb18030").strip()
    found = load(run / "model").predict([text], [mvsa_folder / f"data/{post['id']}.jpg"])
    assert found["p_positive"][0] == pytest.approx(post["p_positive"], abs=1e-3)


def test_only_what_is_missing_runs_again(finished, study, mvsa):
    run = chosen_runs(study, "no-dc2f")[1]
    before = (run / "predictions.csv").read_text()
    (run / "record.json").unlink()
    result = mvsa(study.parent, *finished[1])
    assert re.findall(r"\[(.*)\] (\S+),", result.stderr) == [("1/1", "no-dc2f")]
    assert (run / "predictions.csv").read_text() == before


def test_a_change_reuses_no_record(finished, study, mvsa, monkeypatch):
    def done(*more):
        plan = mvsa(study.parent, *finished[1], "--dry-run", *more).stderr
        return int(re.search(r"with (\d+) finished", plan)[1])

    assert done() == 9
    assert done("--epochs=2") == done("--folds=2") == 0
    variant = VARIANTS["no-dc2f"]
    changed = replace(variant, settings=variant.settings | {"dropout": 0.3})
    monkeypatch.setitem(VARIANTS, "no-dc2f", changed)
    assert done() == 7
    monkeypatch.setitem(RECIPES, "default", replace(RECIPES["default"], choose_by="other"))
    assert done() == 0


def test_a_failure_ends_no_other_run(study, mvsa, install):
    install("own_models", OWN_MODELS, "[cogsent.models]\nraises = own_models\n")
    result = mvsa(study.parent, "--model=raises", "--model=vader", "--seed=1")
    assert result.exit_code == 1
    page = (study / "results.md").read_text("utf-8")
    assert "raises was not run. RuntimeError: no such encoder" in page
    assert cells(page, "VADER")[1] == "1"
    assert cells(page, "No DC²F")[1] == "2"


def test_folds_of_a_table_leave_its_test_posts_alone(make_posts, quick, tmp_path):
    posts = pd.DataFrame(make_posts(60))
    posts.assign(stars=posts["label"].factorize()[0]).to_csv(tmp_path / "posts.csv")
    options = ["--label-column=stars", "--model=cue-regression", "--folds=2", f"--out={tmp_path}"]
    result = bench("table", tmp_path / "posts.csv", *options, *quick)
    scored = pd.concat(map(pd.read_csv, tmp_path.glob("*/runs/*/*/predictions.csv")))
    assert len(scored) == scored["id"].nunique() == 54
    accuracy = (scored["label"] == scored["prediction"]).mean()
    assert cells(result.stdout, "Logistic")[2] == f"{100 * accuracy:.2f}"


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_variant_is_a_model_of_its_own(recipe):
    settings = [
        (v.model, repr(model_settings(v.model, recipe, v.settings))) for v in VARIANTS.values()
    ]
    # The paper's recipe has neither probes nor side losses, so some rows share their runs.
    assert len(settings) - len(set(settings)) == (3 if recipe == "paper" else 0)


@pytest.mark.parametrize(
    ("option", "message"),
    [("--model=berta", "Unknown model 'berta'"), ("--experiment=table9", "Unknown experiment")],
)
def test_unknown_names_are_refused(mvsa, tmp_path, option, message):
    result = mvsa(tmp_path, option)
    assert result.exit_code == 1
    assert message in result.stderr


OWN_FILE = """
import torch
from cogsent_models import Head

class MyHead(Head):
    def __init__(self, settings, shapes):
        super().__init__(settings, shapes)
        self.linear = torch.nn.Linear(shapes.image_width, len(shapes.classes))

    def forward(self, batch):
        return self.linear(batch.image.tokens[:, 0])
"""


def test_a_class_in_a_file_is_a_row_and_its_saved_model_imports_nothing(
    mvsa, tmp_path, monkeypatch
):
    (tmp_path / "my_file.py").write_text(OWN_FILE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    result = mvsa("runs", "--model=my_file:MyHead", "--save=my_file.py:MyHead", "--jobs=2")
    assert result.exit_code == 0, result.output
    assert float(cells(result.stdout, "my_file:MyHead")[1].split()[0]) > 0

    del sys.modules["my_file"], MODELS.classes["my_file:MyHead"]
    with pytest.raises(InputError, match="No model is registered as 'my_file:MyHead'"):
        load(next(tmp_path.glob("runs/*/runs/*/*/model")))
    assert "my_file" not in sys.modules
    assert mvsa("runs", "--model=majority").exit_code == 0
    page = next(tmp_path.glob("runs/*/results.md")).read_text("utf-8")
    assert "(" in cells(page.partition("\nmy_file:MyHead:")[2], "The majority class")[1]


def test_a_change_to_a_file_that_a_class_imports_reuses_no_record(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(MODELS, "classes", dict(MODELS.classes))
    (tmp_path / "with_parts.py").write_text(f"from own_parts import WIDTH{OWN_FILE}")
    homes = set()
    for width in (32, 64, 32):
        (tmp_path / "own_parts.py").write_text(f"WIDTH = {width}")
        name = registered(f"{tmp_path}/with_parts.py:MyHead")
        homes.add(_home(variant_named(name), RECIPES["default"]))
    assert len(homes) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [("no_such_file:Head", "Cannot import no_such_file:Head"), ("json:loads", "not a subclass")],
)
def test_a_wrong_class_is_named(mvsa, tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(sys, "path", [*sys.path])
    assert message in mvsa(tmp_path, f"--model={name}").stderr
