"""Take the peak memory of `cogsent predict` on a table, and on one ten times as long."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.shared import made_up
from benchmarks.shared.processes import run
from benchmarks.shared.record import write_result


@click.command(help=__doc__)
@click.option("--data", help="MVSA-Single's folder.  [default: made-up posts]")
@click.option("--cache", help="Keep the longer run's features in this folder, which is empty.")
def main(data, cache):
    lines = ["| posts | peak memory, GB | minutes |", "| --- | --- | --- |"]
    with TemporaryDirectory() as folder:
        posts, table = made_up.posts(made_up.MVSA_POSTS, folder, data), Path(folder, "posts.csv")
        for count, variables in (
            (480, {}),
            (len(posts), {"COGSENT_CACHE": cache} if cache else {}),
        ):
            posts[:count].to_csv(table, index=False)
            arguments = ["predict", table, "-o", Path(folder, f"{count}.csv")]
            done = run(sys.executable, "-m", "cogsent_models", *arguments, **variables)
            lines.append(f"| {count:,} | {done.gigabytes:.2f} | {done.seconds / 60:.1f} |")
    command = "python -m benchmarks.speed.long_table" + " --data MVSA_Single" * bool(data)
    body = "\n".join(lines) + "\n\nThe cache is empty, and torch is the larger build, for CUDA."
    write_result("long_table", "Memory and the table's length", command, body, ["torch"])


if __name__ == "__main__":
    main()
