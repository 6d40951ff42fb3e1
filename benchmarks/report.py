"""The time and size of a report on a made-up results table.

python benchmarks/report.py MVSA_Single
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from affect_cues import TableWriter
from cogsent_bench import read_mvsa_single
from cogsent_models import load, write_report
from record import write_result
from tabulate import tabulate

DISTINCT = 64
SPELLINGS = ["%Y-%m-%dT%H:%M:%SZ", "%a %b %d %H:%M:%S +0000 %Y", "%d/%m/%Y %H:%M"]


def write_table(path, posts, results, size):
    random = np.random.default_rng(0)
    rows = random.integers(DISTINCT, size=size)
    times = pd.to_datetime(1_700_000_000 + random.integers(90 * 86_400, size=size), unit="s")
    columns = {"text": posts.texts, "image": posts.images, "label": posts.labels}
    table = pd.DataFrame(columns).iloc[rows]
    table["time"] = [moment.strftime(SPELLINGS[n % 3]) for n, moment in enumerate(times)]
    table["author"] = [f"author {number}" for number in random.zipf(1.3, size)]
    with TableWriter(path) as writer:
        writer.write(table, results.iloc[rows])


def main(data):
    with TemporaryDirectory() as folder:
        os.environ["COGSENT_CACHE"] = folder
        model = load()
        posts = read_mvsa_single(Path(data).absolute()).posts.take(range(DISTINCT))
        results = model.predict(posts.texts, posts.images)
        table, page, rows = Path(folder, "results.csv"), Path(folder, "report.html"), []
        for size, examples in [(10_000, 0), (100_000, 0), (100_000, 6)]:
            write_table(table, posts, results, size)
            start = time.perf_counter()
            options = {"time_column": "time", "group_columns": "author", "examples": examples}
            write_report(table, page, model=model, **options)
            seconds, shown = time.perf_counter() - start, page.read_bytes().count(b"<article")
            rows.append([f"{size:,}", shown, seconds, page.stat().st_size / 1e6])
    headers = ["posts", "posts shown and explained", "seconds", "MB"]
    body = f"""The table is made up: {DISTINCT} MVSA-Single posts with their labels and the shipped
model's results, repeated with random authors and with random times in three spellings. The seconds
leave out loading the model. The last row has the default `--examples`.

{tabulate(rows, headers, "github", floatfmt=".2f")}"""
    command = "python benchmarks/report.py MVSA_Single"
    write_result("report", "The report", command, body, ["pandas", "torch"])


if __name__ == "__main__":
    main(*sys.argv[1:])
