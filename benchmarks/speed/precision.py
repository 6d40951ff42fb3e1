"""Compare the shipped model's answers along each path that can run it, on MVSA-Single."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pandas as pd
import torch
from cogsent_models.hardware import precisions
from tabulate import tabulate

from benchmarks.shared import made_up
from benchmarks.shared.processes import run
from benchmarks.shared.record import write_result

COGSENT = [sys.executable, "-m", "cogsent_models"]


@click.command(help=__doc__)
@click.argument("data")
@click.option("--posts", "count", default=500, show_default=True)
def main(data, count):
    with TemporaryDirectory() as folder:
        table, output = Path(folder, "posts.csv"), Path(folder, "results.parquet")
        made_up.posts(count, folder, data).to_csv(table, index=False)
        run(*COGSENT, "export", "-o", exported := Path(folder, "exported"))
        results, paths = {}, dict.fromkeys(precisions(torch.device("cpu"))[::-1], "shipped")
        for name, model in (paths | {"exported": exported}).items():
            settings = {"COGSENT_DEVICE": "cpu", "COGSENT_PRECISION": name * (name in paths)}
            run(*COGSENT, "predict", table, "-o", output, "--model", model, **settings)
            results[name] = pd.read_parquet(output)
    exact, rows = results["float32"].filter(like="p_"), []
    for name, own in results.items():
        same = ((own["prediction"] == other["prediction"]).mean() for other in results.values())
        gap = (own.filter(like="p_") - exact).abs().max(axis="columns").mean()
        rows.append([name, *(f"{share:.1%}" for share in same), f"{gap:.4f}"])
    headers = ["same answer as", *results, "mean gap to float32's probabilities"]
    body = f"{tabulate(rows, headers, 'github', disable_numparse=True)}\n\nOn {count} posts."
    command = f"python -m benchmarks.speed.precision MVSA_Single --posts {count}"
    write_result("precision", "The same answer on every path", command, body, ["torch"])


if __name__ == "__main__":
    main()
