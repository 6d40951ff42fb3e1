import json

import pandas as pd
from click.testing import CliRunner
from cogsent_bench.cli import main


def test_a_run_prints_its_figures_beside_the_papers(mvsa_folder, encoders, tmp_path):
    options = [f"--{name.replace('_', '-')}={path}" for name, path in encoders.items()]
    arguments = ["mvsa", f"--data={mvsa_folder}", f"--out={tmp_path}", *options]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    (folder,) = tmp_path.glob("*/seed-42")
    predictions = pd.read_csv(folder / "predictions.csv")
    accuracy = (predictions["label"] == predictions["prediction"]).mean()
    assert accuracy > 0.8
    assert (
        json.loads((folder / "record.json").read_text())["test"]["CogSent"]["accuracy"] == accuracy
    )
    assert "Split 72 / 9 / 9" in result.stdout
    assert f"| {100 * accuracy:.2f} " in result.stdout
    assert "77.95" in result.stdout
