"""The `affect-cues` command, and the parts that other commands share with it.

Heavy libraries are imported inside the commands, so that `--help` answers at once.
"""

from pathlib import Path
from typing import Any

import click

from .cli_options import source_options, table_options
from .errors import InputError
from .sources import Sources


class PlainErrorGroup(click.Group):
    """A group of commands that prints an `InputError` or `OSError` as one line."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # as in `| head`, which click ends quietly
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=PlainErrorGroup)
@click.version_option(package_name="affect-cues")
def main() -> None:
    """Affect cues from texts and pictures."""


@main.command()
@click.argument("posts", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--text", help="The text of a single post.")
@click.option(
    "--image",
    type=click.Path(exists=True, dir_okay=False),
    help="The picture of a single post.",
)
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.  [default: CSV on standard output]",
)
@click.option(
    "--groups",
    multiple=True,
    metavar="LIST",
    help="Only some of aff,lex,sty (text) and face,chr,str (picture).",
)
@table_options
@source_options
def extract(
    posts: Path | None,
    text: str | None,
    image: str | None,
    out: str | None,
    groups: tuple[str, ...],
    aff: str,
    emolex: str | None,
    intensities: str | None,
    face: str,
    **options: Any,
) -> None:
    """Write the cues of POSTS, a row for each post.

    POSTS is a folder of pictures, or a CSV, TSV, JSON Lines, Parquet or Excel table with a text
    column, an image column or both.

    \b
    affect-cues extract posts.csv -o cues.csv
    affect-cues extract photos/ --groups chr,str -o cues.parquet
    affect-cues extract --text "so good" --image cake.jpg
    """
    if (posts is None) == (text is None and image is None):
        raise click.UsageError("Give either POSTS, or one post with --text, --image or both.")

    from .extract import write_cues
    from .tables.inputs import folder_input, single_input, table_input
    from .tables.writer import TableWriter
    from .versioning import cue_set

    writer = TableWriter(out, source=posts)
    sources = Sources(aff, emolex, intensities, face)
    name = cue_set(sources)
    if posts is None:
        given = single_input(text, image)
    else:
        given = folder_input(posts) if posts.is_dir() else table_input(posts, **options)
    chosen = " ".join(groups).replace(",", " ").lower().split() if groups else None
    statuses = write_cues(given, writer, chosen, sources)
    counts = ", ".join(f"{status} ({count:,})" for status, count in statuses.most_common())
    click.echo(f"Cue set {name}. Posts: {counts}.", err=True)


@main.command()
def reference() -> None:
    """Print the meaning, range and source of every cue, in Markdown."""
    from .reference import reference_page

    click.echo(reference_page().encode(), nl=False)
