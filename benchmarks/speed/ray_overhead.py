"""What Ray and the keeping of results cost, on one machine.

python -m benchmarks.speed.ray_overhead MVSA_Single
"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from affect_cues import Job, post_cues, run_job

from benchmarks.shared import made_up
from benchmarks.shared.record import write_result

REAL, MANY = 1_024, 25_600


def cues(posts, bar):
    return post_cues(*posts.sides)


def nothing(posts, bar):
    """As many numbers as there are cues, at no cost."""
    values = np.random.default_rng(0).random((len(posts), 65))
    return pd.DataFrame(values).add_prefix("cue_").assign(status="ok")


def main(data):
    posts = made_up.posts(made_up.MVSA_POSTS, None, data)
    lines = ["| job | posts | one process, s | `--ray local`, s |", "| --- | ---: | ---: | ---: |"]
    jobs = [("no work", nothing, 256), ("no work", nothing, MANY), ("the 65 cues", cues, REAL)]
    with TemporaryDirectory() as folder:
        table, out = Path(folder, "posts.parquet"), Path(folder, "out.parquet")
        for name, compute, count in jobs:
            posts.sample(count, replace=True, random_state=0).to_parquet(table, index=False)
            seconds = []
            for ray in (None, "local"):
                start = time.perf_counter()
                run_job(partial(Job, compute, name), table, out, ray=ray, quiet=True)
                seconds.append(f"{time.perf_counter() - start:.1f}")
            lines.append(f"| {name} | {count:,} | {' | '.join(seconds)} |")
    note = (
        "From Parquet to Parquet, on posts drawn from MVSA-Single. The job with no work gives 65 "
        "random numbers for each post. On few posts it shows what starting and stopping Ray takes. "
        "On many it shows the most that the command's own process can pass, however many workers "
        "there are, with pictures on a local disk."
    )
    write_result(
        "ray_overhead",
        "The cost of Ray",
        "python -m benchmarks.speed.ray_overhead MVSA_Single",
        "\n".join([note, "", *lines]),
        ["affect-cues", "ray", "pandas", "pyarrow"],
    )


if __name__ == "__main__":
    main(sys.argv[1])
