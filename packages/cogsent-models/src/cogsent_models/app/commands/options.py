"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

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
