"""The `cogsent` command."""

import gc
import logging

import click
from affect_cues import PlainErrorGroup

from cogsent_models.app.commands.cache import cache
from cogsent_models.app.commands.download import download
from cogsent_models.app.commands.evaluate import evaluate
from cogsent_models.app.commands.explain import explain
from cogsent_models.app.commands.export import export
from cogsent_models.app.commands.predict import predict
from cogsent_models.app.commands.report import report
from cogsent_models.app.commands.serve import serve
from cogsent_models.app.commands.train import train


@click.group(
    cls=PlainErrorGroup,
    commands=[predict, explain, report, serve, train, evaluate, export, download, cache],
)
@click.version_option(package_name="cogsent-models")
def main() -> None:
    """The sentiment and emotion of posts with texts, pictures and clips.

    POSTS is a CSV, TSV, JSON, Parquet or Excel file with any of the columns text, image and
    video. The last two hold paths. To train or evaluate, it also needs the column label.
    """
    logging.basicConfig(format="%(message)s")
    # torch and transformers make a million objects that live to the end. Searching them for
    # garbage while they are imported only takes time.
    gc.set_threshold(50_000)
