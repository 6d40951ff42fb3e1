"""What every reader gives: the posts that it kept, and those that it dropped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from affect_cues import InputError, pictures_in
from cogsent_models import LabelledPosts

from cogsent_bench.splits import Split, speaker_folds

MOST_ABSENT = 0.1


@dataclass(frozen=True)
class Dataset:
    """A data set, ready to split.

    Attributes:
        posts: Their `rows` are their ids, which are whole numbers.
        dropped: The posts that were left out, by the reason.
        published: The number of posts in each class, as published.
        split: The data set's own split, if it has one.
        speakers: Who speaks in each post, by its id. No speaker is in two parts of a split.
    """

    posts: LabelledPosts
    dropped: Mapping[str, LabelledPosts] = field(default_factory=dict)
    published: Mapping[str, int] | None = None
    split: Split | None = None
    speakers: Mapping[int, str] | None = None

    @classmethod
    def dropping(cls, posts: LabelledPosts, reasons: Sequence[str | None], **fields: Any) -> "Self":
        """Drop each post that has a reason, and keep those with None."""

        def having(reason: str | None) -> LabelledPosts:
            return posts.take([n for n, own in enumerate(reasons) if own == reason])

        return cls(having(None), {r: having(r) for r in dict.fromkeys(reasons) if r}, **fields)

    def by_speaker(self, speakers: Sequence[str]) -> "Self":
        """With these speakers, of whom its split tests the last fifth."""
        named = dict(zip(self.posts.rows, speakers, strict=True))
        *_, split = speaker_folds(self.posts, named, min(5, len({*speakers})))
        return replace(self, speakers=named, split=split)

    def summary(self) -> str:
        counts = Counter(self.posts.labels)
        lines = [f"Kept {len(self.posts):,} posts ({_listed(counts) or 'none'})."]
        lines += [f"Dropped {len(posts):,}: {reason}." for reason, posts in self.dropped.items()]
        if counts == self.published:
            lines.append("These are the published counts.")
        elif self.published:
            lines.append(
                f"This copy differs from the published counts ({_listed(self.published)})."
            )
        if any(self.posts.texts) and (textless := sum(not text for text in self.posts.texts)):
            lines.append(f"Kept posts with no text: {textless:,}.")
        if absent := self._absent_pictures():
            lines.append(f"Kept posts whose picture file is not there: {len(absent):,}.")
        return " ".join(lines)

    def check(self) -> None:
        """Raise unless the posts can be trained on and scored."""
        if len(set(self.posts.labels)) < 2 or not all(self.posts.labels):
            raise InputError(f"Each post needs a label, of two classes or more. {self.summary()}")
        if repeats := [row for row, count in Counter(self.posts.rows).items() if count > 1]:
            raise InputError(f"Each post needs an id of its own, and {repeats[0]} stands twice.")
        if len(absent := self._absent_pictures()) > MOST_ABSENT * len(self.posts):
            raise InputError(
                f"{len(absent):,} of {len(self.posts):,} picture files are not there, such as "
                f"{absent[0]}. Download or unpack the rest of the data set."
            )

    def _absent_pictures(self) -> list[str | PathLike[str]]:
        cells = [*self.posts.images, *self.posts.cells.get("video", [])]
        each = (picture for cell in cells for picture in pictures_in(cell))
        files = [own for own in each if isinstance(own, str | PathLike)]
        return [file for file in files if file and not Path(file).is_file()]


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts[name]:,} {name}" for name in sorted(counts))
