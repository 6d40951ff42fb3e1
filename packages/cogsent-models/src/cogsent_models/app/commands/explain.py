"""`cogsent explain`."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from affect_cues import download_options, image_option, video_option

from cogsent_models.app.commands.options import Load, model_options


@click.command()
@click.option("--text", help="The text of the post.")
@image_option
@video_option
@click.option(
    "--earlier",
    metavar="TEXT",
    multiple=True,
    help="A turn before it in its conversation, oldest first. It may be repeated.",
)
@click.option("--tag", help="For a model of tags, the one to explain.  [default: the likeliest]")
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="OUT",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a .png, .html or .json file. May be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@model_options
@download_options
def explain(
    text: str | None,
    images: list[str],
    video: str | None,
    earlier: tuple[str, ...],
    tag: str | None,
    outputs: tuple[Path, ...],
    as_json: bool,
    load: Load,
    **options: Any,
) -> None:
    """Show why one post gets its sentiment or its emotion."""
    if text is None and not images and not video:
        raise click.UsageError("Give the post with --text, --image or --video.")
    from affect_cues import atomic_path, single_post
    from rich.console import Console

    from cogsent_models.app.views.explanation import checked_suffix

    with ExitStack() as stack:
        for output in outputs:
            checked_suffix(output)
        drafts = [stack.enter_context(atomic_path(output, source=images)) for output in outputs]
        image = single_post(None, images, **options).images[0]
        explanation = load().explain(text, image, video, earlier=earlier, tag=tag)
        for draft in drafts:
            explanation.save(draft)
    if as_json:
        click.echo(json.dumps(explanation.to_dict(), indent=2))
    else:
        Console().print(explanation)
