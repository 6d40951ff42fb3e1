"""Stream posts through the cues and into a table, on all cores."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from .posts import post_cues
from .runtime import thread_count
from .sources import Sources
from .tables.inputs import Input
from .tables.reader import Posts
from .tables.writer import TableWriter

POSTS_PER_TASK = 128
POSTS_PER_WORKER = 2000  # with fewer, starting a process costs more than it saves


def write_cues(
    given: Input, writer: TableWriter, groups: Sequence[str] | None, sources: Sources
) -> Counter[str]:
    """Write each post with its cues, and count the statuses."""
    workers = _workers(given.total, sources)
    progress = tqdm(total=given.total, unit="post", delay=1)
    statuses: Counter[str] = Counter()
    with writer, Parallel(workers) as parallel, progress:
        for posts in given.read(POSTS_PER_TASK * (1 if workers == 1 else 4 * workers)):
            starts = range(0, len(posts), POSTS_PER_TASK)
            tasks = (_part(posts, slice(start, start + POSTS_PER_TASK)) for start in starts)
            cues = pd.concat(
                parallel(
                    delayed(post_cues)(*task, groups=groups, sources=sources) for task in tasks
                )
            )
            writer.write(posts.table, cues)
            statuses.update(cues["status"])
            progress.update(len(posts))
    return statuses


def _workers(total: int, sources: Sources) -> int:
    """How many processes to use. The cues use threads too, but those share one interpreter."""
    if (sources.aff, sources.face) != (Sources.aff, Sources.face):
        return 1  # a large model is loaded once, and spreads over the cores by itself
    return max(1, min(thread_count(), total // POSTS_PER_WORKER))


def _part(posts: Posts, part: slice) -> tuple[list[str] | None, list[str | None] | None]:
    texts = posts.texts[part] if posts.has_text else None
    return texts, posts.images[part] if posts.has_image else None
