"""`cogsent cache`."""

import click


@click.command()
@click.option("--clear", is_flag=True, help="Empty it. Unfinished trainings then start anew.")
def cache(clear: bool) -> None:
    """Show where features, downloaded pictures and converted encoders are kept, and their size."""
    from affect_cues import cache_folder, downloads_folder

    from cogsent_models.encoders.conversions import conversions
    from cogsent_models.streams.cache import FeatureCache, checkpoints, empty, size_limit

    if clear:
        empty()
    features, unfinished = [path.stat().st_size for path in FeatureCache().entries()], checkpoints()
    size = sum(path.stat().st_size for path in unfinished)
    downloads = [path.stat().st_size for path in downloads_folder().glob("??/" + "?" * 30)]
    graphs = [sum(path.stat().st_size for path in own.iterdir()) for own in conversions()]
    click.echo(
        f"Folder: {cache_folder()}\n"
        f"Texts and pictures: {len(features):,}, in {sum(features) / 1e9:.2f} GB "
        f"of at most {size_limit() / 1e9:g} GB\n"
        f"Downloaded pictures: {len(downloads):,}, in {sum(downloads) / 1e9:.2f} GB\n"
        f"Converted encoders: {len(graphs)}, in {sum(graphs) / 1e9:.2f} GB\n"
        f"Unfinished trainings: {len(unfinished)}, in {size / 1e9:.2f} GB"
    )
