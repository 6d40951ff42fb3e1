"""The `affect-cues` command, and the parts that other commands share with it.

Heavy libraries are imported inside the commands, so that `--help` answers at once.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from .errors import InputError
from .tables.options import ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])


class PlainErrorGroup(click.Group):
    """A group of commands that prints an `InputError` or `OSError` as one line."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # as in `| head`, which click ends quietly
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


def table_options(command: Command) -> Command:
    """Add the options that say how to read a table. Pass them on to `read_posts` by name."""
    options = [
        click.option(
            "--text-column",
            default=ReadOptions.text_column,
            metavar="NAME",
            help='The column of texts, or "" for none.  [default: text]',
        ),
        click.option(
            "--image-column",
            default=ReadOptions.image_column,
            metavar="NAME",
            help='The column of picture paths, or "" for none.  [default: image]',
        ),
        click.option(
            "--picture-folder",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            help="Where picture paths start.  [default: the table's folder]",
        ),
        click.option(
            "--encoding",
            default=ReadOptions.encoding,
            metavar="NAME",
            help="The table's encoding, such as cp1252 or utf-16.  [default: UTF-8]",
        ),
        click.option(
            "--separator",
            metavar="CHAR",
            help="The character between cells, or 'tab'.  [default: the header's]",
        ),
        click.option(
            "--quotes/--no-quotes",
            default=ReadOptions.quotes,
            help="Whether double quotes enclose cells.  [default: they do]",
        ),
        click.option("--sheet", metavar="NAME", help="The worksheet of an Excel file."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group(cls=PlainErrorGroup)
@click.version_option(package_name="affect-cues")
def main() -> None:
    """Affect cues from texts and pictures."""
