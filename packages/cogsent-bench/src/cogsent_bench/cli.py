"""The `cogsent-bench` command. Heavy libraries are imported late, so that `--help` is quick."""

import logging
import shlex
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from affect_cues import PlainErrorGroup, Sources, source_options, table_options
from click.core import ParameterSource

if TYPE_CHECKING:
    from cogsent_bench import Dataset, Split

Command = Callable[..., None]
PAPER_SEEDS = (42, 123, 3407, 766, 2026)
say = partial(click.echo, err=True)

data_option = partial(
    click.option, "--data", type=Path, help="The official folder, or a zip archive."
)
split_option = click.option(
    "--split",
    "split_file",
    type=click.Path(exists=True, path_type=Path),
    help="A table of id and split, or a folder of CLMLF's train, dev and test.json.  "
    "[default: the data set's own, or else 8:1:1 drawn with the first seed]",
)


def study_options(command: Command) -> Command:
    options = [
        split_option,
        click.option(
            "--experiment",
            "experiments",
            metavar="NAME",
            multiple=True,
            help="headline, all, clips, emotions, table4 to table8, tableA1, figure3 to figure5, "
            "figureA1 or figureA2. Repeat it for several.  [default: headline, unless --model is "
            "given]",
        ),
        click.option(
            "--model",
            "models",
            metavar="NAME",
            multiple=True,
            help="Run this model or variant, or your own class as my_file:MyHead.",
        ),
        click.option(
            "--seed",
            "seeds",
            type=click.IntRange(0, 2**32 - 1),
            multiple=True,
            help="Repeat it for several runs.  [default: 42, and for the paper's experiments its "
            "five: 42, 123, 3407, 766 and 2026]",
        ),
        click.option(
            "--folds",
            "n_folds",
            type=click.IntRange(2, 20),
            help="Cross-validate within the training and validation posts, and leave the test "
            "posts alone.",
        ),
        click.option("--recipe", type=click.Choice(["default", "paper"]), default="default"),
        click.option("--epochs", type=click.IntRange(1), help="In place of the recipe's number."),
        click.option(
            "--text-encoder", metavar="NAME", help="A transformers model's hub id or folder."
        ),
        click.option("--image-encoder", metavar="NAME", help="A transformers or timm one's."),
        source_options,
        click.option(
            "--save",
            "saved",
            metavar="NAME",
            multiple=True,
            help="Keep this model's or variant's trained models, such as those of cogsent.",
        ),
        click.option(
            "--jobs",
            type=click.IntRange(1, 256),
            help="Runs at a time.  [default: one per GPU, or one per core up to 4]",
        ),
        click.option("--dry-run", is_flag=True, help="Say what would run, and stop."),
        click.option(
            "--out", type=Path, default="runs", show_default=True, help="Where records go."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group(cls=PlainErrorGroup)
@click.version_option(package_name="cogsent-bench")
def main() -> None:
    """Compare models of sentiment and emotion on public data sets, or on your own."""
    logging.basicConfig(format="%(message)s")


@main.command()
@data_option(default="data/MVSA_Single", show_default=True)
@study_options
def mvsa(data: Path, **options: Any) -> None:
    """Compare models on MVSA-Single, and print their figures beside the paper's."""
    from cogsent_bench import read_mvsa_single

    _study("mvsa-single", read_mvsa_single(data), **options)


@main.command()
@click.argument("dataset")
@data_option(required=True)
@study_options
def run(dataset: str, data: Path, **options: Any) -> None:
    """The same on DATASET, such as hfm, tumemo, meld, ravdess or one that you added."""
    from cogsent_bench import read_dataset

    _study(dataset, read_dataset(dataset, data), **options)


@main.command()
@click.argument("posts", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@table_options
@click.option("--label-column", default="label", metavar="NAME", show_default=True)
@click.option("--text-label-column", metavar="NAME", help="The labels of the texts alone.")
@click.option("--image-label-column", metavar="NAME", help="The labels of the pictures alone.")
@study_options
def table(posts: Path, **options: Any) -> None:
    """The same on a table of labelled posts."""
    from cogsent_bench import read_table

    shared = {option.name for option in mvsa.params}
    reading = {name: options.pop(name) for name in options.keys() - shared}
    _study("table", read_table(posts, **reading), **options)


@main.command("data")
@click.argument("dataset")
@data_option(required=True)
@split_option
def describe(dataset: str, data: Path, split_file: Path | None) -> None:
    """Say what DATASET keeps and drops, and what repeats across its split."""
    from cogsent_bench import read_dataset

    found = read_dataset(dataset, data)
    click.echo(found.summary())
    if len(found.posts):
        click.echo(_split(found, split_file, PAPER_SEEDS[0]).summary())


@main.command()
@click.argument("study", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--out", type=Path, required=True, help="The Markdown file to write.")
@click.option(
    "--summary", "summary_file", type=Path, help="Also write all figures to this JSON file."
)
@click.option("--note", default="", help="A remark on the data or the machine, for the page's top.")
def page(study: Path, out: Path, summary_file: Path | None, note: str) -> None:
    """Write the tables and plots of STUDY, a folder of records or its summary file."""
    from cogsent_bench.page import write_page
    from cogsent_bench.records import read_json, write_json
    from cogsent_bench.summary import summarise

    if out.suffix != ".md":
        raise click.BadParameter("Name a file that ends in .md.", param_hint="--out")
    summary = summarise(study) if study.is_dir() else read_json(study)
    if "gains" not in summary:
        raise click.BadParameter(
            "It is neither a study's folder nor a summary.", param_hint="STUDY"
        )
    summary["study"]["notes"] += f" {note}".rstrip()
    write_page(summary, out)
    if summary_file:
        write_json(summary_file, summary)


def _study(
    name: str,
    dataset: "Dataset",
    *,
    split_file: Path | None,
    experiments: tuple[str, ...],
    models: tuple[str, ...],
    seeds: tuple[int, ...],
    n_folds: int | None,
    recipe: str,
    epochs: int | None,
    jobs: int | None,
    dry_run: bool,
    **options: Any,
) -> None:
    from cogsent_models import RECIPES

    from cogsent_bench.experiments import variants_of
    from cogsent_bench.own_models import registered
    from cogsent_bench.page import write_page
    from cogsent_bench.splits import folds, speaker_folds
    from cogsent_bench.study import Study
    from cogsent_bench.summary import summarise
    from cogsent_bench.tables import Tables
    from cogsent_bench.workers import Workers

    names = variants_of(experiments or ([] if models else ["headline"]))
    names = [*map(registered, models), *names]
    options["saved"] = [*map(registered, options["saved"])]
    seeds = seeds or PAPER_SEEDS[: 5 if set(experiments) - {"headline"} else 1]
    dataset.check()
    split = _split(dataset, split_file, seeds[0])
    splits, known = [split], split.train + split.valid
    if n_folds and dataset.speakers:
        splits = list(speaker_folds(known, dataset.speakers, n_folds))
    elif n_folds:
        splits = list(folds(known, n_folds, seeds[0]))
    notes = f"{dataset.summary()} {split.summary()}"
    say(notes)

    chosen = RECIPES[recipe]
    if epochs:
        chosen = replace(chosen, schedule=replace(chosen.schedule, epochs=epochs, min_steps=0))
    sources = Sources(**{field.name: options.pop(field.name) for field in fields(Sources)})
    study = Study(name, splits, chosen, names, seeds, sources=sources, **options)
    with Workers(jobs, large=chosen.tune_encoders) as workers:
        say(f"{study.plan()} They run {workers}.")
        if dry_run:
            return
        study.enter(notes, _command())
        failed = study.carry_out(workers, say)

    summary = summarise(study.folder)
    write_page(summary, study.folder / "results.md")
    tables = Tables(summary)
    click.echo(tables.models(study.variants))
    click.echo(f"\nPrecision / recall / F1 of each class:\n\n{tables.classes(study.variants)}")
    say(f"\nAll tables, tests and plots are in {study.folder / 'results.md'}.")
    for model in study.saved_models():
        say(f"Saved {model}")
    if failed:
        raise click.ClickException(
            f"Runs that failed: {failed}. The same command tries them again."
        )


def _split(dataset: "Dataset", file: Path | None, seed: int) -> "Split":
    from cogsent_bench.splits import random_split, read_split

    if file:
        dropped = [row for posts in dataset.dropped.values() for row in posts.rows]
        return read_split(dataset.posts, file, dropped)
    return dataset.split or random_split(dataset.posts, seed)


def _command() -> str:
    """This command, with only the last part of each path, as a page may be published."""
    context = click.get_current_context()
    words = ["cogsent-bench", str(context.info_name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        if context.get_parameter_source(name) is ParameterSource.DEFAULT or name == "out":
            continue
        value = context.params[name]
        if isinstance(value, bool):
            words.append((parameter.opts if value else parameter.secondary_opts)[0])
            continue
        for one in value if isinstance(value, tuple) else [value]:
            words += parameter.opts if isinstance(parameter, click.Option) else []
            words.append(Path(one).name if Path(str(one)).is_absolute() else str(one))
    return shlex.join(words)
