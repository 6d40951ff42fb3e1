"""`cogsent export`."""

import click

from cogsent_models.app.commands.options import Load, model_options


@click.command()
@click.option("-o", "--output", metavar="DIR", required=True, help="A new folder.")
@model_options
def export(output: str, load: Load) -> None:
    """Write a model as ONNX. It then starts sooner, and needs no torch and no network."""
    from cogsent_models.model.places import check_free

    check_free(output)
    load().export(output)
    click.echo(f"Exported. Use it with --model {output}", err=True)
