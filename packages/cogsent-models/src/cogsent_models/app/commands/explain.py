"""`cogsent explain`."""

import json
from contextlib import ExitStack
from pathlib import Path

import click

from cogsent_models.app.commands.options import FILE, Load, model_options


@click.command()
@click.option("--text", help="The text of the post.")
@click.option("--image", type=FILE, help="The picture of the post.")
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
def explain(
    text: str | None, image: Path | None, outputs: tuple[Path, ...], as_json: bool, load: Load
) -> None:
    """Show why one post gets its sentiment."""
    if text is None and image is None:
        raise click.UsageError("Give the post with --text, --image or both.")
    from affect_cues import atomic_path
    from rich.console import Console

    from cogsent_models.app.views.explanation import checked_suffix

    with ExitStack() as stack:
        for output in outputs:
            checked_suffix(output)
        drafts = [stack.enter_context(atomic_path(output, source=image)) for output in outputs]
        explanation = load().explain(text, image)
        for draft in drafts:
            explanation.save(draft)
    if as_json:
        click.echo(json.dumps(explanation.to_dict(), indent=2))
    else:
        Console().print(explanation)
