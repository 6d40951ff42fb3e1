"""The job of `affect-cues extract`."""

from collections.abc import Sequence
from importlib.metadata import version

from .posts import post_cues
from .runs.job import Job
from .sources import Sources
from .versioning import cue_set


def cue_job(groups: Sequence[str] | None, sources: Sources) -> Job:
    return Job(
        compute=lambda posts, bar: post_cues(*posts.sides, groups=groups, sources=sources),
        fingerprint=f"{version('affect-cues')} {cue_set(sources)} {groups}",
    )
