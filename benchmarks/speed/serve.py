"""The server on loopback with 16 clients, against `model.predict` on the same posts.

python -m benchmarks.speed.serve MVSA_Single
"""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx2
import numpy as np
import pandas as pd
import psutil
from cogsent_bench import read_mvsa_single
from cogsent_models import load
from tabulate import tabulate

from benchmarks.shared.processes import timed
from benchmarks.shared.record import write_result

CLIENTS, POSTS, ROUNDS = 16, 96, 6


def served(client, texts, images):
    def ask(text, image):
        response = client.post("/api/predict", data={"text": text}, files={"image": image})
        return response.raise_for_status().json()

    with ThreadPoolExecutor(CLIENTS) as pool:
        answers, waits = zip(*pool.map(timed, [ask] * len(texts), texts, images), strict=True)
    return pd.DataFrame(answers), median(waits)


def rounds(model, client, server, posts):
    """Each round has new posts, which both ways score in turn. The first only warms them up."""
    columns = [f"p_{name}" for name in model.classes]
    for number in range(ROUNDS + 1):
        part = slice(number * POSTS, (number + 1) * POSTS if number else CLIENTS)
        texts, images = posts.texts[part], [Path(path).read_bytes() for path in posts.images[part]]
        expected, batch_seconds = timed(model.predict, texts, images)
        (answers, wait), seconds = timed(served, client, texts, images)
        gaps = np.abs(answers[columns].to_numpy()[:, None] - expected[columns].to_numpy()).max(2)
        if number:
            yield {
                "round": number,
                "batch, posts/s": POSTS / batch_seconds,
                "server, posts/s": POSTS / seconds,
                "median wait, s": wait,
                "server memory, MB": server.memory_info().rss / 1e6,
                "own answers": (gaps.diagonal() == gaps.min(1)).sum(),
                "largest gap": gaps.diagonal().max(),
            }


def main(data):
    command = [sys.executable, "-m", "cogsent_models", "serve", "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            posts, model = read_mvsa_single(data).posts, load()
            model.featurizer = model.featurizer.without_cache()
            url = next(found[0] for line in server.stderr if (found := re.search(r"http\S+", line)))
            with httpx2.Client(base_url=url, timeout=600, trust_env=False) as client:
                table = pd.DataFrame(rounds(model, client, server, posts))
        finally:
            server.terminate()
    share = (1 / table["batch, posts/s"]).sum() / (1 / table["server, posts/s"]).sum()
    formats = [".0f", ".1f", ".1f", ".2f", ".0f", ".0f", ".6f"]
    body = f"""Each round has {POSTS} new MVSA-Single posts, with pictures reduced to 448 pixels.
The shipped model scores them in one `model.predict` call, and then `cogsent serve` gets them from
{CLIENTS} clients on loopback, one post a request. Neither uses the cache, and the clients share the
cores with the server.

{tabulate(table, "keys", "github", floatfmt=formats, showindex=False)}

The server reaches **{share:.0%}** of the batch throughput. An answer is a request's own if no other
post's batch result lies closer to it. The gap is that between the two ways' probabilities."""
    libraries = ["torch", "fastapi", "uvicorn"]
    write_result(
        "serve", "The server", "python -m benchmarks.speed.serve MVSA_Single", body, libraries
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
