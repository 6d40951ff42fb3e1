"""`cogsent train`."""

import json
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import click
from affect_cues import Sources, source_options, table_options

import cogsent_models
from cogsent_models.app.commands.options import (
    FILE,
    conversation_option,
    device_option,
    label_map_option,
    label_option,
    quiet_option,
    rules_option,
)

CHOICES = (
    "task",
    "model",
    "settings",
    "recipe",
    "seed",
    "epochs",
    "start",
    "text_encoder",
    "image_encoder",
    "face_encoder",
)


def _settings(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE.")
        try:
            settings[key] = json.loads(value)
        except ValueError:
            settings[key] = value
    return settings


@click.command()
@click.argument("posts", type=FILE, nargs=-1, required=True)
@click.option("-o", "--output", metavar="DIR", required=True, help="A new folder for the model.")
@click.option(
    "--valid",
    type=FILE,
    multiple=True,
    help="Validation posts, once for each of POSTS.  [default: a part of POSTS]",
)
@click.option(
    "--task",
    type=click.Choice(["classes", "tags", "score"]),
    help="One class a post, several tags as in a;b, or a number.  [default: classes]",
)
@click.option(
    "--model",
    metavar="NAME",
    help="cerebral, or a baseline such as clmlf or bert.  [default: cogsent]",
)
@click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_settings,
    help="A setting of the model, as a word or as JSON. Repeat it for more.",
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=42, show_default=True)
@click.option(
    "--recipe",
    type=click.Choice(["default", "paper"]),
    help="The default suits a CPU. The paper's tunes the encoders, and needs a GPU. It does not "
    "choose the paper's cue sources: --aff, --face and --intensities do.",
)
@click.option(
    "--epochs", type=click.IntRange(1), help="At most this many.  [default: the recipe's]"
)
@click.option(
    "--start",
    metavar="DIR",
    help="A saved model to start from, or 'shipped'.  [default: shipped, for sentiments]",
)
@click.option("--text-encoder", metavar="NAME", help="A transformers model's hub id or folder.")
@click.option("--image-encoder", metavar="NAME", help="The picture encoder's hub id or folder.")
@click.option("--face-encoder", metavar="NAME", help="The same, for a speaker's face in clips.")
@rules_option
@device_option
@source_options
@label_option
@label_map_option
@click.option("--text-label-column", metavar="NAME", help="A column with the text's own label.")
@click.option("--image-label-column", metavar="NAME", help="A column with the picture's own label.")
@table_options
@conversation_option
@quiet_option
def train(
    posts: tuple[Path, ...],
    output: str,
    valid: tuple[Path, ...],
    rules: Path | None,
    quiet: bool,
    **options: Any,
) -> None:
    """Train a model on labelled posts. After an interruption, the same command goes on.

    With --model cerebral you may give several tables. Each gets a head, named after its file.
    """
    from cogsent_models.app.installed import check_torch

    check_torch()
    from cogsent_models.model.choices import rules_in
    from cogsent_models.model.places import check_free
    from cogsent_models.training.accelerator import is_main_process

    check_free(output)
    names = [path.name.lstrip(".").partition(".")[0] for path in posts]
    if len({*names}) < len(names):
        raise click.UsageError("Each table names a head, so give the files different names.")
    if valid and len(valid) != len(posts):
        raise click.UsageError(
            "Give --valid once for each table, in the same order, or not at all."
        )
    options["settings"] |= {"rules": rules_in(rules)} if rules else {}
    chosen = Sources(**{field.name: options.pop(field.name) for field in fields(Sources)})
    choices = {name: options.pop(name) for name in CHOICES}
    if (
        choices["recipe"] == "paper"
        and "builtin" in (chosen.aff, chosen.face)
        and is_main_process()
    ):
        click.echo(
            "The recipe is the paper's, but not all cue sources are. To change those, see --aff, "
            "--face and --intensities. The model's config.json records them.",
            err=True,
        )
    read = partial(cogsent_models.LabelledPosts.read, progress=not quiet, **options)
    trained = cogsent_models.train(
        dict(zip(names, map(read, posts), strict=True)),
        dict(zip(names, map(read, valid), strict=True)) if valid else None,
        **choices,
        sources=None if chosen == Sources() else chosen,
        progress=not quiet,
    )
    if is_main_process():
        trained.save(output)
        record = trained.config.training
        for name, metrics in record.tables.items() or [("", record.validation)]:
            cogsent_models.print_metrics(metrics, "Validation" + f" of {name}" * bool(name))
        if record.before and isinstance(after := record.validation, cogsent_models.Metrics):
            click.echo(
                f"On these posts, the model that it started from has an accuracy of "
                f"{record.before.accuracy:.1%}, and yours has {after.accuracy:.1%}."
            )
        click.echo(f"Saved the model in {output}.", err=True)
