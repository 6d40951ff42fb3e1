"""The `affect-cues` command, and the parts that other commands share with it.

Heavy libraries are imported inside the commands, so that `--help` answers at once.
"""

import warnings
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click

from .cli_options import image_option, run_options, source_options, table_options, video_option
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
    """Affect cues from texts, pictures and clips."""


@main.command()
@click.argument("posts", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--text", help="The text of a single post.")
@image_option
@video_option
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
    help="Only some of aff,lex,sty (text), face,chr,str (picture) and speaker,voice (clip).",
)
@table_options
@source_options
@run_options
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
def extract(
    posts: Path | None,
    text: str | None,
    images: list[str],
    video: str | None,
    out: str | None,
    groups: tuple[str, ...],
    aff: str,
    emolex: str | None,
    intensities: str | None,
    face: str,
    detector: str,
    **options: Any,
) -> None:
    """Write the cues of POSTS, a row for each post.

    POSTS is a folder of pictures or clips, or a CSV, TSV, JSON, Parquet or Excel table with any
    of the columns text, image and video. A folder of Parquet files is one table. If a run with -o
    is stopped, the same command goes on from there.

    \b
    affect-cues extract posts.csv -o cues.csv
    affect-cues extract photos/ --groups chr,str -o cues.parquet
    affect-cues extract --text "so good" --image cake.jpg
    """
    if (posts is None) == (text is None and not images and not video):
        raise click.UsageError("Give either POSTS, or one post with --text, --image or --video.")

    from .extract import cue_job, cues_of
    from .runs.run import run_job
    from .tables.inputs import single_post
    from .tables.writer import TableWriter
    from .versioning import cue_set

    sources = Sources(aff, emolex, intensities, face, detector)
    name = cue_set(sources)
    chosen = " ".join(groups).replace(",", " ").lower().split() if groups else None
    if posts is not None:
        statuses = run_job(partial(cue_job, chosen, sources), posts, out, **options)
    else:
        post = single_post(text, images, video, **options)
        with TableWriter(out) as writer:
            cues = cues_of(post, chosen, sources)
            writer.write(post.table, cues)
        statuses = Counter(cues["status"])
    counts = ", ".join(f"{status} ({count:,})" for status, count in statuses.most_common())
    click.echo(f"Cue set {name}. Posts: {counts}.", err=True)


@main.command()
@click.argument("video", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--out", type=Path, help="Write the speaker's steadied face to this .mp4 file.")
@click.option("--preview", type=Path, help="Write the clip, with boxes, to this .mp4 file.")
@click.option("--sound/--no-sound", default=True, help="Whether the voice helps.  [default: sound]")
@click.option("--detector", default=Sources.detector, help="YuNet's .onnx file or hub id.")
def speaker(
    video: Path, out: Path | None, preview: Path | None, sound: bool, detector: str
) -> None:
    """Say who speaks in VIDEO, and why."""
    from .targets import atomic_path
    from .video.read import read_clip
    from .video.speaker import find_speaker
    from .video.write import face_frames, preview_frames, write_mp4

    wanted = {path: make for path, make in ((out, face_frames), (preview, preview_frames)) if path}
    if any(path.suffix.lower() != ".mp4" for path in wanted) or (out and out == preview):
        raise click.UsageError("Give -o and --preview each a file of its own that ends in .mp4.")
    with ExitStack() as stack:
        drafts = [stack.enter_context(atomic_path(path, source=video)) for path in wanted]
        clip = read_clip(video)
        found = find_speaker(clip, sound=sound, sources=Sources(detector=detector))
        if found.pick is None:
            raise InputError(f"No face was found in {video}, so it has no speaker to show.")
        for draft, make in zip(drafts, wanted.values(), strict=True):
            write_mp4(draft, make(clip, found), clip)
    for number, track in enumerate(found.tracks, 1):
        seen, first, last = len(track) / found.frames, track.times[0], track.times[-1]
        click.echo(f"Person {number} is in {seen:.0%} of the frames, {first:.1f} to {last:.1f} s.")
    verb = "speaks" if found.sure else "may be the speaker"
    click.echo(f"Person {found.pick + 1} {verb}: {found.reason}.")
    if clip.faults:
        click.echo(f"Note: {clip.status}.", err=True)


@main.command()
def reference() -> None:
    """Print the meaning, range and source of every cue, in Markdown."""
    from .reference import reference_page

    click.echo(reference_page().encode(), nl=False)
