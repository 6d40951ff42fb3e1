"""`cogsent download`."""

import click

from cogsent_models.app.commands.options import Load, model_options


@click.command()
@click.option("-o", "--output", metavar="DIR", required=True, help="A new folder.")
@click.option("--clips", is_flag=True, help="Also the model that hears the speech in clips.")
@model_options
def download(output: str, clips: bool, load: Load) -> None:
    """Put a model and its encoders into one folder, for a machine with no network."""
    from cogsent_models.model.places import check_free

    check_free(output)
    load().save(output, encoders=True, clips=clips)
    click.echo(f"Saved. Use it with --model {output}", err=True)
