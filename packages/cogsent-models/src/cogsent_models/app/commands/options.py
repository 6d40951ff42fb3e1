"""The options that several commands share."""

import os
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import cogsent_models

if TYPE_CHECKING:
    from cogsent_models.app.library import AnyModel

Command = Callable[..., None]
Load = Callable[[], "AnyModel"]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

label_option = click.option(
    "--label-column",
    default="label",
    metavar="NAME",
    help="The column of labels.  [default: label]",
)
label_map_option = click.option(
    "--label-map",
    multiple=True,
    callback=lambda context, option, pairs: ",".join(pairs),
    metavar="LABEL=CLASS,...",
    help="The classes that labels stand for, such as 0=negative,4=positive.",
)
conversation_option = click.option(
    "--conversation-column",
    default="conversation",
    metavar="NAME",
    help='The column that names each post\'s conversation, for the model cerebral, or "" for '
    "none.  [default: conversation, if there is one]",
)
rules_option = click.option(
    "--rules", type=FILE, help="A file with your own rules, for a model that gives proofs."
)
device_option = click.option(
    "--device",
    type=click.Choice(["cpu", "cuda", "mps"]),
    expose_value=False,
    callback=lambda context, option, name: name and os.environ.update(COGSENT_DEVICE=name),
    help="Where the model runs.  [default: a GPU if there is one]",
)
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")


def _load(source: str | None, **options: Any) -> "AnyModel":
    return cogsent_models.load(source, **options)


def model_options(command: Command) -> Command:
    """Add the options of `cogsent_models.load`. The command gets them bound, as `load`."""

    @wraps(command)
    def bound(model: str | None, **options: Any) -> None:
        own = {
            name: options.pop(name) for name in ("text_encoder", "image_encoder", "head", "rules")
        }
        command(load=partial(_load, model, **own), **options)

    for side, name in (("image", "picture"), ("text", "text")):
        about = f"A folder with the model's {name} encoder.  [default: the hub's copy]"
        click.option(f"--{side}-encoder", metavar="DIR", help=about)(bound)
    device_option(rules_option(bound))
    about = "Of a model that was trained on several tables, the one whose classes to give."
    click.option("--head", metavar="TABLE", help=about)(bound)
    about = "emotions, mvsa-single, or a model's folder or hub id.  [default: the sentiment model]"
    return click.option("--model", metavar="DIR", help=about)(bound)
