"""The cues of whole posts: a text, a picture, a clip or any mix."""

from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

from .errors import InputError
from .image.cues import IMAGE_GROUPS, image_cues
from .sources import Sources
from .text.cues import TEXT_GROUPS, text_cues
from .video.cues import VIDEO_GROUPS, video_cues

KINDS: dict[str, Any] = {
    "texts": (TEXT_GROUPS, text_cues),
    "pictures": (IMAGE_GROUPS, image_cues),
    "clips": (VIDEO_GROUPS, video_cues),
}
KIND_OF_GROUP = {group: kind for kind, (groups, _) in KINDS.items() for group in groups}


def post_cues(
    texts: Iterable[Any] | None = None,
    images: Iterable[Any] | None = None,
    videos: Iterable[Any] | None = None,
    *,
    groups: Iterable[str] | None = None,
    sources: Sources = Sources(),
) -> pd.DataFrame:
    """The columns of `text_cues`, `image_cues` and `video_cues` side by side, with one `status`.

    Args:
        texts: What `text_cues` takes, or None for posts that have no texts.
        images: What `image_cues` takes, in the same order, or None.
        videos: What `video_cues` takes, in the same order, or None.
        groups: The groups to compute. The default is all that the given inputs have.
        sources: The models and lexicons to use.
    """
    given = dict(zip(KINDS, (texts, images, videos), strict=True))
    chosen = choose_groups(groups, [kind for kind in KINDS if given[kind] is not None])
    tables = {
        kind: compute(given[kind], groups=own, sources=sources)
        for kind, (known, compute) in KINDS.items()
        if (own := [group for group in chosen if group in known])
    }
    if len(set(map(len, tables.values()))) > 1:
        counts = " and ".join(f"{len(table)} {kind}" for kind, table in tables.items())
        raise InputError(
            f"There are {counts}. Give one of each per post, with None where a post has none."
        )
    first, *_ = tables.values()
    statuses = zip(*(table.pop("status") for table in tables.values()), strict=True)
    cues = pd.concat([table.set_axis(first.index) for table in tables.values()], axis="columns")
    return cues.assign(status=[_joined(dict(zip(tables, row, strict=True))) for row in statuses])


def _joined(statuses: dict[str, str]) -> str:
    """Few posts have both a picture and a clip, so lacking one of the two is no fault."""
    media = [statuses.get("pictures", "no picture"), statuses.get("clips", "no video")]
    absent = {"no picture", "no video"} & {*media}
    harmless = {"ok", *(absent if len(absent) == 1 else ())}
    return "; ".join(own for own in statuses.values() if own not in harmless) or "ok"


def choose_groups(groups: Iterable[str] | None, kinds: Collection[str]) -> list[str]:
    """The groups to compute, in column order. Raises if one is unknown or lacks its input."""
    possible = [group for group, kind in KIND_OF_GROUP.items() if kind in kinds]
    asked = possible if groups is None else [groups] if isinstance(groups, str) else list(groups)
    for group in asked:
        if group not in KIND_OF_GROUP:
            raise InputError(
                f"Unknown cue group {group!r}. Choose from {', '.join(KIND_OF_GROUP)}."
            )
        if group not in possible:
            needed = KIND_OF_GROUP[group]
            raise InputError(f"The group {group!r} needs {needed}, and these posts have none.")
    if not asked:
        raise InputError("There is nothing to compute. Give texts or pictures, and a cue group.")
    return [group for group in possible if group in asked]
