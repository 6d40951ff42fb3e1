"""`cogsent report`."""

from pathlib import Path
from typing import Any

import click
from affect_cues import table_options

import cogsent_models
from cogsent_models.app.commands.options import (
    Load,
    conversation_option,
    label_map_option,
    model_options,
    quiet_option,
)
from cogsent_models.app.installed import check_report


@click.command()
@click.argument("posts", type=click.Path(exists=True, path_type=Path))
@click.option("-o", "--output", metavar="OUT.html", required=True, help="The page to write.")
@click.option("--title", help="The page's heading.  [default: the name of POSTS]")
@click.option(
    "--time-column",
    metavar="NAME",
    help='Dates or times to show the course over, or "" for none.  [default: date, or the like]',
)
@click.option("--date-order", metavar="dmy|mdy|ymd", help="How to read a date like 03/04/2024.")
@click.option(
    "--time-zone",
    default="UTC",
    metavar="NAME",
    help="Of the chart, and of times that state none, such as Europe/Paris.  [default: UTC]",
)
@click.option(
    "--group-column",
    "group_columns",
    multiple=True,
    metavar="NAME",
    help="Compare this column's values. It may be repeated.  [default: brand or company]",
)
@click.option(
    "--label-column",
    metavar="NAME",
    help='The true classes, or "" for none.  [default: label, if there is one]',
)
@label_map_option
@click.option("--examples", default=6, show_default=True, help="Posts shown under each heading.")
@click.option("--rescore", is_flag=True, help="Score the posts even if POSTS has results.")
@model_options
@table_options
@conversation_option
@quiet_option
def report(posts: Path, output: str, load: Load, quiet: bool, **options: Any) -> None:
    """Write one page about the posts, which works offline.

    POSTS may be a results file of `cogsent predict`, which is then not scored again.
    """
    check_report()
    cogsent_models.write_report(posts, output, model=load(), progress=not quiet, **options)
    if not quiet:
        click.echo(f"Wrote {output}.", err=True)
