"""`cogsent evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from affect_cues import table_options

import cogsent_models
from cogsent_models.app.commands.options import (
    FILE,
    Load,
    conversation_option,
    label_map_option,
    label_option,
    model_options,
    quiet_option,
)


@click.command()
@click.argument("posts", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with shares from 0 to 1.")
@model_options
@label_option
@label_map_option
@table_options
@conversation_option
@quiet_option
def evaluate(posts: Path, as_json: bool, load: Load, quiet: bool, **options: Any) -> None:
    """Score a model on labelled posts."""
    from cogsent_models.labels import check_map

    labelled = cogsent_models.LabelledPosts.read(posts, progress=not quiet, **options)
    if (model := load()).task.name != "score":
        check_map(options["label_map"], model.classes)
    metrics = model.evaluate(labelled, progress=not quiet)
    if as_json:
        click.echo(json.dumps(asdict(metrics), indent=2))
    else:
        cogsent_models.print_metrics(metrics, posts.name)
