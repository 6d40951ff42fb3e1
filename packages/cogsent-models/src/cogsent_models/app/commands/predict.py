"""`cogsent predict`."""

import os
from collections import Counter
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from affect_cues import image_option, run_options, table_options, video_option

import cogsent_models
from cogsent_models.app.commands.options import (
    Load,
    conversation_option,
    model_options,
    quiet_option,
)

if TYPE_CHECKING:
    from affect_cues import Job

PRECISION, DEVICE = "COGSENT_PRECISION", "COGSENT_DEVICE"

MOST_NOTES = 6


@click.command()
@click.argument("posts", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("-o", "--output", metavar="OUT", help="The results file.  [default: standard output]")
@click.option("--text", help="The text of one post, in place of POSTS.")
@image_option
@video_option
@model_options
@table_options
@conversation_option
@run_options
@quiet_option
def predict(
    posts: Path | None,
    output: str | None,
    text: str | None,
    images: list[str],
    video: str | None,
    load: Load,
    **options: Any,
) -> None:
    """Give each post a sentiment, or an emotion with --model emotions.

    OUT's extension picks its format. POSTS may also be a folder of Parquet files, or of pictures
    and clips. If a run with -o is stopped, the same command goes on from there.
    """
    if (posts is None) == (text is None and not images and not video):
        raise click.UsageError(
            "Give either a table of posts, or one post with --text, --image or --video."
        )
    from affect_cues import TableWriter, run_job, single_post

    if posts is not None:
        from cogsent_models.streams.stream import other_columns

        start = partial(
            _job, load, {name: os.environ.get(name, "") for name in (PRECISION, DEVICE)}
        )
        options |= {"other_columns": other_columns(), "keep_blank": False}
        statuses = run_job(start, posts, output, **options)
        _tell_notes(statuses)
        return

    writer, post = TableWriter(output), single_post(text, images, video, **options)
    results = load().score(post.inputs)
    if output is None:
        cogsent_models.print_predictions(
            [text or ", ".join([*images, video] if video else images)], results
        )
        return
    with writer:
        writer.write(post.table, results)


def _tell_notes(statuses: Counter[str]) -> None:
    if noted := [(own, count) for own, count in statuses.most_common() if own != "ok"]:
        flagged = f"{statuses.total() - statuses['ok']:,} of {statuses.total():,} posts"
        listed = ", ".join(f"{own} ({count:,})" for own, count in noted[:MOST_NOTES])
        more = " and others" * (len(noted) > MOST_NOTES)
        click.echo(f"{flagged} have a note in the status column: {listed}{more}.", err=True)


def _job(load: Load, settings: dict[str, str]) -> "Job":
    from affect_cues import Job, cue_set

    from cogsent_models.arrays import digest

    os.environ.update(settings)  # a worker on a cluster follows the command's settings
    model = load()
    return Job(
        compute=lambda posts, bar: model.score(posts.inputs, bar),
        fingerprint=digest(
            version("cogsent-models"),
            settings[PRECISION],
            cue_set(model.config.sources),
            model.config,
            model.weights_digest,
        ),
        cpus=2,  # a worker for each core would hold twice as many copies of the encoders
        memory=3 * 2**30,
        gpu=settings[DEVICE] != "cpu" and not isinstance(model, cogsent_models.ExportedModel),
    )
