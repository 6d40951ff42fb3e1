"""`cogsent train`."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import click
from affect_cues import Sources, source_options, table_options

import cogsent_models
from cogsent_models.app.commands.options import (
    FILE,
    device_option,
    label_map_option,
    label_option,
    quiet_option,
)

CHOICES = (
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
@click.argument("posts", type=FILE)
@click.option("-o", "--output", metavar="DIR", required=True, help="A new folder for the model.")
@click.option("--valid", type=FILE, help="Validation posts.  [default: a part of POSTS]")
@click.option(
    "--model", metavar="NAME", help="A baseline, such as clmlf or bert.  [default: cogsent]"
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
@click.option("--start", metavar="DIR", help="A saved model to start from, or 'shipped'.")
@click.option("--text-encoder", metavar="NAME", help="A transformers model's hub id or folder.")
@click.option("--image-encoder", metavar="NAME", help="A transformers or timm one's.")
@click.option("--face-encoder", metavar="NAME", help="The same, for a speaker's face in clips.")
@device_option
@source_options
@label_option
@label_map_option
@click.option("--text-label-column", metavar="NAME", help="A column with the text's own label.")
@click.option("--image-label-column", metavar="NAME", help="A column with the picture's own label.")
@table_options
@quiet_option
def train(posts: Path, output: str, valid: Path | None, quiet: bool, **options: Any) -> None:
    """Train a model on labelled posts. After an interruption, the same command goes on."""
    from cogsent_models.model.folder import check_free
    from cogsent_models.training.accelerator import is_main_process

    check_free(output)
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
    trained = cogsent_models.train(
        cogsent_models.LabelledPosts.read(posts, progress=not quiet, **options),
        cogsent_models.LabelledPosts.read(valid, progress=not quiet, **options) if valid else None,
        **choices,
        sources=None if chosen == Sources() else chosen,
        progress=not quiet,
    )
    if is_main_process():
        trained.save(output)
        cogsent_models.print_metrics(trained.config.training.validation, "Validation")
        click.echo(f"Saved the model in {output}.", err=True)
