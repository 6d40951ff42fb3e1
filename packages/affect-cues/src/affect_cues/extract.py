"""Stream posts through the cues and into a table."""

from collections import Counter
from collections.abc import Sequence

from tqdm import tqdm

from .posts import post_cues
from .runtime import thread_count
from .sources import Sources
from .tables.inputs import Input
from .tables.writer import TableWriter

POSTS_PER_THREAD = 128  # in a chunk: enough to keep each core busy, few enough to show progress


def write_cues(
    given: Input, writer: TableWriter, groups: Sequence[str] | None, sources: Sources
) -> Counter[str]:
    """Write each post with its cues, and count the statuses."""
    statuses: Counter[str] = Counter()
    with writer, tqdm(total=given.total, unit="post", delay=1) as progress:
        for posts in given.read(POSTS_PER_THREAD * thread_count()):
            texts = posts.texts if posts.has_text else None
            images = posts.images if posts.has_image else None
            cues = post_cues(texts, images, groups=groups, sources=sources)
            writer.write(posts.table, cues)
            statuses.update(cues["status"])
            progress.update(len(posts))
    return statuses
