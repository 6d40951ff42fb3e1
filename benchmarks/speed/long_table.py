"""Take the peak memory of `cogsent predict` on a table, and on one ten times as long."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.shared import made_up
from benchmarks.shared.processes import run
from benchmarks.shared.record import write_result

COUNTS = (256, 2560)


@click.command(help=__doc__)
@click.option("--data", help="MVSA-Single's folder.  [default: made-up posts]")
def main(data):
    lines = ["| posts | peak memory, GB |", "| --- | --- |"]
    with TemporaryDirectory() as folder:
        posts, table = made_up.posts(max(COUNTS), folder, data), Path(folder, "posts.csv")
        for count in COUNTS:
            posts[:count].to_csv(table, index=False)
            arguments = ["predict", table, "-o", Path(folder, f"{count}.csv")]
            done = run(sys.executable, "-m", "cogsent_models", *arguments)
            lines.append(f"| {count:,} | {done.gigabytes:.2f} |")
    command = "python -m benchmarks.speed.long_table" + " --data MVSA_Single" * bool(data)
    body = "\n".join(lines) + "\n\nThe cache is empty, and torch is the larger build, for CUDA."
    write_result("long_table", "Memory and the table's length", command, body, ["torch"])


if __name__ == "__main__":
    main()
