"""The command-line options that commands share, named like the fields that they set."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from .sources import FACE_SOURCES, Sources
from .tables.options import ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])


def table_options(command: Command) -> Command:
    """Add the options that say how to read a table. Pass them on to `read_posts` by name."""
    options = [
        click.option(
            "--text-column",
            default=[ReadOptions.text_column],
            multiple=True,
            metavar="NAME",
            help='The column of texts, a dotted path such as post.text, or "" for none. Repeat it '
            "to join several.  [default: text]",
        ),
        click.option(
            "--image-column",
            default=[ReadOptions.image_column],
            multiple=True,
            metavar="NAME",
            help='The column of pictures, a dotted path, or "" for none. It may be repeated.  '
            "[default: image]",
        ),
        click.option(
            "--video-column",
            default=ReadOptions.video_column,
            metavar="NAME",
            help='The column of video or sound files, a dotted path, or "" for none.  '
            "[default: video]",
        ),
        click.option(
            "--picture-folder",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            help="Where the paths of pictures and clips start.  [default: the table's folder]",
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
        click.option(
            "--header/--no-header",
            default=ReadOptions.header,
            help="Without a header, the columns are called 1, 2 and so on.  [default: header]",
        ),
        click.option(
            "--posts-key",
            metavar="PATH",
            help="Where a JSON file has its posts.  [default: the list that has the columns]",
        ),
    ]
    return _with_options(download_options(command), options)


def download_options(command: Command) -> Command:
    """Add the options of `ReadOptions` that fetch pictures."""
    options = [
        click.option("--download", is_flag=True, help="Fetch pictures that are web addresses."),
        click.option(
            "--allow-host",
            "allow_hosts",
            multiple=True,
            metavar="NAME",
            help="Fetch from this host even if its address is not public. It may be repeated.",
        ),
    ]
    return _with_options(command, options)


def image_option(command: Command) -> Command:
    """Add `--image`, which gives a list called `images`, for `single_post`."""

    def check(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> Any:
        file = click.Path(exists=True, dir_okay=False)
        return [name if "://" in name else file.convert(name, option, context) for name in names]

    about = "A picture of a single post: a file or a web address. It may be repeated."
    option = click.option("--image", "images", multiple=True, callback=check, help=about)
    return option(command)


def video_option(command: Command) -> Command:
    """Add `--video`, for `single_post`."""
    file, about = click.Path(exists=True, dir_okay=False), "The video or sound of a single post."
    return click.option("--video", type=file, help=about)(command)


def run_options(command: Command) -> Command:
    """Add the options that say where a job runs. Pass them on to `run_job` by name."""
    options = [
        click.option(
            "--ray",
            metavar="ADDRESS",
            help="Run on a Ray cluster: its HOST:PORT, 'auto' on one of its nodes, or 'local' to "
            "start one.",
        ),
        click.option(
            "--workers",
            type=click.IntRange(min=1),
            metavar="N",
            help="The number of Ray's workers.  [default: as many as fit]",
        ),
    ]
    return _with_options(command, options)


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
        click.option(
            "--detector",
            default=Sources.detector,
            metavar="MODEL",
            help="YuNet's .onnx file or hub id, to find faces with.",
        ),
    ]
    return _with_options(command, options)


def _with_options(command: Command, options: list[Any]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
