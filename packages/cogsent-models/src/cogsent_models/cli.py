"""The `cogsent` command. Heavy libraries are imported late, so that `--help` answers at once."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import click
from affect_cues import PlainErrorGroup, Sources, source_options, table_options

import cogsent_models

Command = Callable[..., None]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

label_option = click.option(
    "--label-column",
    default="label",
    metavar="NAME",
    help="The column of labels.  [default: label]",
)
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")


def model_options(command: Command) -> Command:
    """Add the options of `cogsent_models.load`."""
    for side, name in (("image", "picture"), ("text", "text")):
        about = f"A folder with the model's {name} encoder.  [default: the hub's copy]"
        command = click.option(f"--{side}-encoder", metavar="DIR", help=about)(command)
    about = "A model's folder or hub id.  [default: the shipped model]"
    return click.option("--model", metavar="DIR", help=about)(command)


@click.group(cls=PlainErrorGroup)
@click.version_option(package_name="cogsent-models")
def main() -> None:
    """The sentiment of posts that have a text and a picture.

    POSTS is a CSV, TSV, JSON Lines, Parquet or Excel file with the columns text, image (a path)
    and, to train or evaluate, label.
    """
    logging.basicConfig(format="%(message)s")


@main.command()
@click.argument("posts", type=FILE, required=False)
@click.option("-o", "--output", metavar="OUT", help="The results file.  [default: standard output]")
@click.option("--text", help="The text of one post, in place of POSTS.")
@click.option("--image", type=FILE, help="The picture of one post, in place of POSTS.")
@model_options
@table_options
@quiet_option
def predict(
    posts: Path | None,
    output: str | None,
    text: str | None,
    image: Path | None,
    model: str | None,
    text_encoder: str | None,
    image_encoder: str | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Give each post a sentiment. OUT's extension picks its format."""
    if (posts is None) == (text is None and image is None):
        raise click.UsageError("Give either a table of posts, or one post with --text and --image.")
    import pandas as pd
    from affect_cues import TableWriter, count_posts, read_posts
    from tqdm import tqdm

    writer = TableWriter(output, source=posts)
    if posts is None:
        loaded = cogsent_models.load(model, text_encoder=text_encoder, image_encoder=image_encoder)
        results = loaded.predict(None if text is None else [text], [image] if image else None)
        if output is None:
            cogsent_models.print_predictions([text or str(image or "")], results)
            return
        with writer:
            writer.write(pd.DataFrame({"text": [text], "image": [str(image or "")]}), results)
        return

    chunks, total = read_posts(posts, **options), count_posts(posts, **options)
    loaded = cogsent_models.load(model, text_encoder=text_encoder, image_encoder=image_encoder)
    flagged = 0
    with writer, tqdm(desc="Predicting", total=total, unit="post", disable=quiet) as bar:
        for chunk in chunks:
            texts = chunk.texts if chunk.has_text else None
            results = loaded.predict(texts, chunk.images if chunk.has_image else None, progress=bar)
            writer.write(chunk.table, results)
            flagged += (results["status"] != "ok").sum()
    if flagged:
        click.echo(f"{flagged:,} of {total:,} posts have a note in the status column.", err=True)


@main.command()
@click.argument("posts", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with figures from 0 to 1.")
@model_options
@label_option
@table_options
@quiet_option
def evaluate(
    posts: Path,
    as_json: bool,
    model: str | None,
    text_encoder: str | None,
    image_encoder: str | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Score a model on labelled posts."""
    labelled = cogsent_models.LabelledPosts.read(posts, **options)
    loaded = cogsent_models.load(model, text_encoder=text_encoder, image_encoder=image_encoder)
    metrics = loaded.evaluate(labelled, progress=not quiet)
    if as_json:
        click.echo(json.dumps(asdict(metrics), indent=2))
    else:
        cogsent_models.print_metrics(metrics, posts.name)


@main.command()
@click.argument("posts", type=FILE)
@click.option("-o", "--output", metavar="DIR", required=True, help="A new folder for the model.")
@click.option("--valid", type=FILE, help="Validation posts.  [default: a part of POSTS]")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=42, show_default=True)
@click.option(
    "--recipe",
    type=click.Choice(["default", "paper"]),
    help="The default suits a CPU. The paper's tunes both encoders fully, and needs a GPU.",
)
@click.option(
    "--epochs", type=click.IntRange(1), help="At most this many.  [default: the recipe's]"
)
@click.option("--start", metavar="DIR", help="A saved model to start from, or 'shipped'.")
@click.option("--text-encoder", metavar="NAME", help="A transformers model's hub id or folder.")
@click.option("--image-encoder", metavar="NAME", help="A transformers or timm one's.")
@source_options
@label_option
@click.option("--text-label-column", metavar="NAME", help="A column with the text's own label.")
@click.option("--image-label-column", metavar="NAME", help="A column with the picture's own label.")
@table_options
@quiet_option
def train(
    posts: Path,
    output: str,
    valid: Path | None,
    seed: int,
    recipe: str | None,
    epochs: int | None,
    start: str | None,
    text_encoder: str | None,
    image_encoder: str | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Train a model on labelled posts. After an interruption, the same command goes on."""
    from cogsent_models.folder import check_free
    from cogsent_models.hardware import is_main_process

    check_free(output)
    chosen = Sources(**{field.name: options.pop(field.name) for field in fields(Sources)})
    model = cogsent_models.train(
        cogsent_models.LabelledPosts.read(posts, **options),
        cogsent_models.LabelledPosts.read(valid, **options) if valid else None,
        recipe=recipe,
        seed=seed,
        epochs=epochs,
        start=start,
        text_encoder=text_encoder,
        image_encoder=image_encoder,
        sources=None if chosen == Sources() else chosen,
        progress=not quiet,
    )
    if is_main_process():
        model.save(output)
        cogsent_models.print_metrics(model.config.training.validation, "Validation")
        click.echo(f"Saved the model in {output}.", err=True)
