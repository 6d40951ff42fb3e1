"""The cues of whole posts: a text, a picture or both."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from .errors import InputError
from .image.cues import IMAGE_GROUPS, image_cues
from .sources import Sources
from .text.cues import TEXT_GROUPS, text_cues

GROUPS = TEXT_GROUPS | IMAGE_GROUPS


def post_cues(
    texts: Iterable[Any] | None = None,
    images: Iterable[Any] | None = None,
    *,
    groups: Iterable[str] | None = None,
    sources: Sources = Sources(),
) -> pd.DataFrame:
    """The columns of `text_cues` and `image_cues` side by side, with one `status` for both.

    Args:
        texts: What `text_cues` takes, or None for posts that are only pictures.
        images: What `image_cues` takes, in the same order, or None for posts that are only texts.
        groups: The groups to compute. The default is all that the given inputs have.
        sources: The models and lexicons to use.
    """
    chosen = choose_groups(groups, has_text=texts is not None, has_image=images is not None)
    tables = []
    if texts is not None and (own := [group for group in chosen if group in TEXT_GROUPS]):
        tables.append(text_cues(texts, groups=own, sources=sources))
    if images is not None and (own := [group for group in chosen if group in IMAGE_GROUPS]):
        tables.append(image_cues(images, groups=own, sources=sources))
    if len(tables[0]) != len(tables[-1]):
        raise InputError(
            f"There are {len(tables[0])} texts and {len(tables[-1])} pictures. Give one of each "
            "per post, with None where a post has none."
        )
    statuses = zip(*(table.pop("status") for table in tables), strict=True)
    cues = pd.concat([table.set_axis(tables[0].index) for table in tables], axis="columns")
    return cues.assign(status=["; ".join(s for s in row if s != "ok") or "ok" for row in statuses])


def choose_groups(groups: Iterable[str] | None, *, has_text: bool, has_image: bool) -> list[str]:
    """The groups to compute, in column order. Raises if one is unknown or lacks its input."""
    possible = [group for group in GROUPS if (has_text if group in TEXT_GROUPS else has_image)]
    asked = possible if groups is None else [groups] if isinstance(groups, str) else list(groups)
    for group in asked:
        if group not in GROUPS:
            raise InputError(f"Unknown cue group {group!r}. Choose from {', '.join(GROUPS)}.")
        if group not in possible:
            needed = "texts" if group in TEXT_GROUPS else "pictures"
            raise InputError(f"The group {group!r} needs {needed}, and these posts have none.")
    if not asked:
        raise InputError("There is nothing to compute. Give texts or pictures, and a cue group.")
    return [group for group in possible if group in asked]
