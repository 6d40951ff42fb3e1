"""Time ours beside the plain pipeline and AutoGluon. They take turns, each with an empty cache."""

import json
import runpy
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import torch
from tabulate import tabulate

from benchmarks.shared import made_up
from benchmarks.shared.processes import run
from benchmarks.shared.record import write_result

DRAWN = Path(__file__).parents[2] / "packages/cogsent-models/training/drawn.py"
COGSENT = [sys.executable, "-m", "cogsent_models"]
CASES = {
    "usual": "usual posts",
    "long": "long texts",
    "large": "12-megapixel pictures",
    "mixed": "screenshots and other languages",
    "texts": "texts alone",
    "single": "one post",
    "start": "start to first answer",
}
OURS = {"usual": 96, "long": 32, "large": 8, "mixed": 32, "texts": 384}
CONTENDERS = {
    "words": ("The plain pipeline", {"usual": 12, "long": 8, "large": 2, "mixed": 8}),
    "plain": ("The same, reading no words in pictures", {"usual": 16, "long": 8, "large": 2}),
    "texts": ("A transformers pipeline", {"texts": 96}),
    "peer": ("AutoGluon", {"usual": 32, "long": 16, "large": 8}),
    "ours": ("Ours", OURS),
    "exported": ("Ours, exported", OURS),
}
"""Each one's name, and how many posts of each kind it scores."""
FOREIGN = (
    "Llevo dos horas esperando el tren número {} y nadie nos dice nada",
    "Quel beau concert hier soir, déjà le {}e que je vois cette année",
    "Mein Paket ist seit {} Tagen unterwegs und niemand antwortet mir",
)


def write_posts(folder, data):
    def posts(count, start):
        return made_up.posts(count, folder, data, start=3000 + start)

    tables = {"single": posts(6, 0), "usual": posts(OURS["usual"], 8)}
    tables["long"] = made_up.with_long_texts(posts(OURS["long"], 200))
    tables["large"] = made_up.with_large_pictures(posts(OURS["large"], 300), folder)
    tables["texts"] = posts(OURS["texts"], 500)[["text"]]
    tables["mixed"] = mixed = posts(OURS["mixed"], 400)
    screenshot = runpy.run_path(str(DRAWN))["screenshot"]
    for n in range(0, len(mixed), 4):
        screenshot(mixed.loc[n, "text"], n).save(path := folder / f"screenshot-{n}.png")
        mixed.loc[n] = "Look at this", str(path)
        mixed.loc[n + 1, "text"] = FOREIGN[n % len(FOREIGN)].format(n + 2)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)


def one_round(pythons, folder):
    """Seconds a post, by contender and case."""
    figures = {}
    for name, (_, counts) in CONTENDERS.items():
        cases = (f"{case}={count}" for case, count in counts.items())
        python = pythons.get(name, [sys.executable])
        done = run(*python, "-m", "benchmarks.speed.contender", name, folder, *cases)
        figures[name] = json.loads(done.output.splitlines()[-1]) | {"memory": done.gigabytes}
    for case in ("single", "start"):
        del figures["texts"][case]  # it reads no picture
    done = run(*COGSENT, "predict", folder / "usual.csv", "-qo", folder / "results.csv")
    print(figures, flush=True)
    return figures | {"command": {"usual": done.seconds / OURS["usual"], "memory": done.gigabytes}}


def times(rounds):
    names = {name: own for name, (own, _) in CONTENDERS.items()}
    for name, title in (names | {"command": "Ours, the whole command"}).items():
        figures = {case: np.median([own[name][case] for own in rounds]) for case in rounds[0][name]}
        cells = [f"{1000 * figures[case]:,.0f}" if case in figures else "" for case in CASES]
        yield [title, *cells, f"{figures['memory']:.1f}"]


def ratios(rounds, ours):
    def cell(other, case):
        if case not in rounds[0][other]:
            return ""
        each = [own[other][case] / own[ours][case] for own in rounds]
        return f"**{np.median(each):.1f}×** ({min(each):.1f} to {max(each):.1f})"

    others = ("words", "plain", "texts", "peer")
    return [[CONTENDERS[name][0], *(cell(name, case) for case in CASES)] for name in others]


def table(rows, *more):
    return tabulate(rows, ["", *CASES.values(), *more], "github", disable_numparse=True)


@click.command(help=__doc__)
@click.option("--data", help="MVSA-Single's folder.  [default: made-up posts]")
@click.option("--peer", default="hatch run peer:python", help="A Python that has AutoGluon.")
@click.option("--rounds", "count", default=3, show_default=True)
def main(data, peer, count):
    with TemporaryDirectory() as temporary:
        write_posts(folder := Path(temporary), data)
        run(*peer.split(), "-m", "benchmarks.speed.peer", folder / "usual.csv", folder / "peer")
        run(*COGSENT, "export", "-o", folder / "exported")
        rounds = [one_round({"peer": peer.split()}, folder) for _ in range(count)]
    body = f"""
The processor's widest instruction set is {torch.backends.cpu.get_cpu_capability()}. Each figure is
the median of {count} rounds, in which the contenders take turns, and brackets give the range. Each
has a process of its own and no cached features, and its time includes decoding and cues.

## Milliseconds a post

{table(times(rounds), "peak memory, GB")}

## How many times faster ours is

{table(ratios(rounds, "ours"))}

## How many times faster the exported model is

{table(ratios(rounds, "exported"))}

The posts are {"MVSA-Single's, reduced to 448 pixels" if data else "made up"}. Long texts nearly
fill 128 tokens. In the mix, a quarter of the posts are drawn screenshots and a quarter are not
English. Ours scores {", ".join(map(str, OURS.values()))} posts of the five kinds, and the slower
contenders the first few of them. Ours has converted its encoders before, and the whole command's
time includes its start.
"""
    command = "hatch run bench:speed" + " --data MVSA_Single" * bool(data)
    write_result("speed", "Speed", command, body, ["torch", "transformers", "onnxruntime"])


if __name__ == "__main__":
    main()
