"""The job of `affect-cues extract`."""

from collections.abc import Sequence
from importlib.metadata import version

import pandas as pd

from .posts import post_cues
from .runs.job import Job
from .sources import Sources
from .tables.posts import Posts
from .versioning import cue_set


def cues_of(posts: Posts, groups: Sequence[str] | None, sources: Sources) -> pd.DataFrame:
    return post_cues(*posts.sides, posts.inputs.get("video"), groups=groups, sources=sources)


def cue_job(groups: Sequence[str] | None, sources: Sources) -> Job:
    return Job(
        compute=lambda posts, bar: cues_of(posts, groups, sources),
        fingerprint=f"{version('affect-cues')} {cue_set(sources)} {groups}",
    )
