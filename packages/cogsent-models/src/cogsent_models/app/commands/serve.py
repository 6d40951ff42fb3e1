"""`cogsent serve`."""

from contextlib import suppress
from importlib.util import find_spec

import click

from cogsent_models.app.commands.options import Load, model_options
from cogsent_models.app.server.limits import Limits

EXTRA = ("fastapi", "fastapi_offline", "python_multipart", "uvicorn")
COUNT = click.IntRange(1)


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="Any but a loopback address needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option(
    "--token",
    envvar="COGSENT_TOKEN",
    help="What clients must send. Prefer the variable COGSENT_TOKEN, which other users cannot see.",
)
@click.option("--cache", is_flag=True, help="Keep the posts' features in the cache on disk.")
@click.option(
    "--max-megabytes", "megabytes", type=COUNT, default=Limits.megabytes, help="Of a request."
)
@click.option(
    "--max-megapixels",
    "megapixels",
    type=click.IntRange(1, Limits.megapixels),
    default=Limits.megapixels,
    help="Of a picture.",
)
@click.option("--max-posts", "posts", type=COUNT, default=Limits.posts, help="In a request.")
@click.option("--max-queue", "queue", type=COUNT, default=Limits.queue, help="Open requests.")
@model_options
def serve(host: str, port: int, token: str | None, cache: bool, load: Load, **limits: int) -> None:
    """Start an HTTP API, and a page to try the model on."""
    if not all(map(find_spec, EXTRA)):
        raise click.ClickException('The server is an extra: pip install "cogsent-models[serve]"')
    from cogsent_models.app.server.access import Access
    from cogsent_models.app.server.listen import address, listen, server_of

    access = Access(host, token)
    with listen(access, port) as listener, suppress(KeyboardInterrupt):
        click.echo("Loading the model.", err=True)
        from cogsent_models.app.server.app import create_app

        loaded = load()
        if not cache:
            loaded.featurizer = loaded.featurizer.without_cache()
        server = server_of(create_app(loaded, access, Limits(**limits)))
        click.echo(f"Open {address(listener)} for the page, or /docs there for the API.", err=True)
        server.run([listener])
