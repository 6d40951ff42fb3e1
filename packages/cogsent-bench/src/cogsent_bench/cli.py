"""The `cogsent-bench` command. Heavy libraries are imported late, so that `--help` is quick."""

import logging
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from affect_cues import PlainErrorGroup


@click.group(cls=PlainErrorGroup)
@click.version_option(package_name="cogsent-bench")
def main() -> None:
    """Train and score image-text sentiment models on public data sets."""
    logging.basicConfig(format="%(message)s")


@main.command()
@click.option(
    "--data",
    type=Path,
    default="data/MVSA_Single",
    show_default=True,
    help="The official folder or its zip archive.",
)
@click.option(
    "--split",
    "split_file",
    type=click.Path(exists=True),
    help="A CSV file of id and split, or a folder of CLMLF's train, dev and test.json.  "
    "[default: 8:1:1, drawn with the first seed]",
)
@click.option(
    "--seed",
    "seeds",
    type=click.IntRange(0, 2**32 - 1),
    multiple=True,
    default=[42],
    help="Repeat it for several runs. The paper's are 42, 123, 3407, 766 and 2026.  [default: 42]",
)
@click.option(
    "--folds",
    "n_folds",
    type=click.IntRange(2, 20),
    help="Cross-validate within the training and validation posts, and leave the test posts alone.",
)
@click.option("--recipe", type=click.Choice(["default", "paper"]), default="default")
@click.option("--text-encoder", metavar="NAME", help="A transformers model's hub id or folder.")
@click.option("--image-encoder", metavar="NAME", help="A transformers or timm one's.")
@click.option(
    "--out", type=Path, default="runs", show_default=True, help="Where models and records go."
)
def mvsa(
    data: Path,
    split_file: str | None,
    seeds: tuple[int, ...],
    n_folds: int | None,
    out: Path,
    **settings: Any,
) -> None:
    """Train CogSent on MVSA-Single, and print its figures beside the paper's."""
    from cogsent_bench.mvsa import read_mvsa_single

    dataset = read_mvsa_single(data)
    click.echo(dataset.summary())

    from cogsent_bench.report import report
    from cogsent_bench.runs import run
    from cogsent_bench.splits import folds, random_split, read_split

    posts = dataset.posts
    split = read_split(posts, split_file) if split_file else random_split(posts, seeds[0])
    plan = {f"seed-{seed}": (split, seed) for seed in seeds}
    if n_folds:
        parts = list(folds(split.train + split.valid, n_folds, seeds[0]))
        plan = {f"seed-{s}-fold-{n}": (part, s) for s in seeds for n, part in enumerate(parts, 1)}
    folder = out / f"mvsa-single-{datetime.now():%Y%m%d-%H%M%S}"
    folder.mkdir(parents=True)
    sizes = " / ".join(f"{len(part):,}" for part in split)
    click.echo(f"Split {sizes} ({split_file or 'drawn here'}). Runs: {', '.join(plan)}.\n")

    records = [run(own, folder / name, seed=seed, **settings) for name, (own, seed) in plan.items()]
    click.echo(report(records))
    click.echo(f"Models, predictions and records are in {folder}.", err=True)
