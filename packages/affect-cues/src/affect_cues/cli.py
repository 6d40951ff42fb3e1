"""The `affect-cues` command, and the parts that other commands share with it.

Heavy libraries are imported inside the commands, so that `--help` answers at once.
"""

import warnings
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import click

from .cli_options import image_option, run_options, source_options, table_options
from .errors import InputError
from .sources import Sources


class PlainErrorGroup(click.Group):
    """A group of commands that prints an `InputError` or `OSError` as one line."""

    def invoke(self, ctx: click.Context) -> Any:
        # Pillow warns of pictures that are within our own limit.
        warnings.filterwarnings("ignore", message="Image size .* decompression bomb")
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
@image_option
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    help="A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file.  [default: CSV on standard output]",
)
@click.option(
    "--groups",
    multiple=True,
    metavar="LIST",
    help="Only some of aff,lex,sty (text) and face,chr,str (picture).",
)
@table_options
@source_options
@run_options
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
def extract(
    posts: Path | None,
    text: str | None,
    images: list[str],
    out: str | None,
    groups: tuple[str, ...],
    aff: str,
    emolex: str | None,
    intensities: str | None,
    face: str,
    **options: Any,
) -> None:
    """Write the cues of POSTS, a row for each post.

    POSTS is a folder of pictures, or a CSV, TSV, JSON, Parquet or Excel table with a text
    column, an image column or both. A folder of Parquet files is one table. If a run with -o is
    stopped, the same command goes on from there.

    \b
    affect-cues extract posts.csv -o cues.csv
    affect-cues extract photos/ --groups chr,str -o cues.parquet
    affect-cues extract --text "so good" --image cake.jpg
    """
    if (posts is None) == (text is None and not images):
        raise click.UsageError("Give either POSTS, or one post with --text, --image or both.")

    from .extract import cue_job
    from .posts import post_cues
    from .runs.run import run_job
    from .tables.inputs import single_post
    from .tables.writer import TableWriter
    from .versioning import cue_set

    sources = Sources(aff, emolex, intensities, face)
    name = cue_set(sources)
    chosen = " ".join(groups).replace(",", " ").lower().split() if groups else None
    if posts is not None:
        statuses = run_job(partial(cue_job, chosen, sources), posts, out, **options)
    else:
        post = single_post(text, images, **options)
        with TableWriter(out) as writer:
            cues = post_cues(*post.sides, groups=chosen, sources=sources)
            writer.write(post.table, cues)
        statuses = Counter(cues["status"])
    counts = ", ".join(f"{status} ({count:,})" for status, count in statuses.most_common())
    click.echo(f"Cue set {name}. Posts: {counts}.", err=True)


@main.command()
def reference() -> None:
    """Print the meaning, range and source of every cue, in Markdown."""
    from .reference import reference_page

    click.echo(reference_page().encode(), nl=False)
