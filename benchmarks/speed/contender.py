"""Time one contender in a process of its own, and print the figures as JSON.

python -m benchmarks.speed.contender CONTENDER FOLDER CASE=POSTS...
"""

import time

BEGAN = time.perf_counter()

import csv  # noqa: E402
import json  # noqa: E402
import statistics  # noqa: E402
import sys  # noqa: E402
from pathlib import Path  # noqa: E402


def load(name, folder):
    if name in ("plain", "words", "texts"):
        from benchmarks.shared import plain

        return {"plain": plain.Plain, "words": plain.WithWords, "texts": plain.OnlyTexts}[name]()
    if name == "peer":
        from benchmarks.speed.peer import Peer

        return Peer(str(folder / "peer"))
    import cogsent_models

    return cogsent_models.load(folder / name if name == "exported" else None)


def main(name, folder, *cases):
    def seconds(case, start, stop):
        with Path(folder, f"{case}.csv").open(encoding="utf-8", newline="") as file:
            columns = list(map(list, zip(*list(csv.reader(file))[1:][start:stop], strict=True)))
        began = time.perf_counter()
        assert len(model.predict(*columns)) == stop - start
        return time.perf_counter() - began

    model = load(name, Path(folder))
    seconds("single", 0, 1)
    figures = {"start": time.perf_counter() - BEGAN}
    figures["single"] = statistics.median(seconds("single", n, n + 1) for n in range(1, 6))
    for case, count in (case.split("=") for case in cases):
        figures[case] = seconds(case, 0, int(count)) / int(count)
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
