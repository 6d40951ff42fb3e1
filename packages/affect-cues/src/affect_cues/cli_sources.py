"""The command-line options that choose the `Sources`, under the names of its fields."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from .sources import FACE_SOURCES, Sources

Command = TypeVar("Command", bound=Callable[..., Any])


def source_options(command: Command) -> Command:
    """Add the options that choose the cues' sources. Pass them on to `Sources` by name."""
    options = [
        click.option(
            "--aff",
            default=Sources.aff,
            metavar="MODEL",
            help="A GoEmotions model's hub id or folder.",
        ),
        click.option("--emolex", metavar="FILE", help="Your own NRC EmoLex file."),
        click.option(
            "--intensities", metavar="FILE", help="Your own NRC Emotion Intensity Lexicon file."
        ),
        click.option(
            "--face",
            type=click.Choice(FACE_SOURCES),
            default=Sources.face,
            help="The expression model.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
