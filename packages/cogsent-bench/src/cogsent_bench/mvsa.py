"""MVSA-Single (Niu, Zhu, Pang and El Saddik, MMM 2016), from its official folder or archive."""

import logging
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

from affect_cues import InputError
from cogsent_models import LabelledPosts
from platformdirs import user_cache_path

LABEL_FILE = "labelResultAll.txt"
PUBLISHED_COUNTS = {"positive": 2683, "neutral": 470, "negative": 1358}
LABEL_LINE = re.compile(r"(\d+)\s+(positive|neutral|negative),(positive|neutral|negative)")
WHERE_TO_GET = (
    "Download MVSA-Single from its authors, at "
    "https://mcrlab.net/research/mvsa-sentiment-analysis-on-multi-view-social-data/, and put it "
    f"in data/MVSA_Single, or name the folder or zip archive with --data. It holds {LABEL_FILE} "
    "and a folder named data."
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mvsa:
    """The posts, whose `rows` are their ids in the data set."""

    posts: LabelledPosts
    conflicts: LabelledPosts
    """Those that the label rule drops, because text and picture have opposite labels."""

    def summary(self) -> str:
        counts = Counter(self.posts.labels)
        classes = ", ".join(f"{counts[name]:,} {name}" for name in PUBLISHED_COUNTS)
        return (
            f"Kept {len(self.posts):,} posts ({classes}). Dropped {len(self.conflicts):,} whose "
            f"text and picture have opposite labels."
        )


def post_label(text: str, image: str) -> str | None:
    """Equal labels stand, a polar label beats neutral, and opposite labels give None."""
    polar = {text, image} - {"neutral"}
    return None if len(polar) == 2 else next(iter(polar), "neutral")


def read_mvsa_single(path: str | PathLike[str]) -> Mvsa:
    """Read the folder that holds the label file, a folder above it, or an archive of either."""
    root = _root(Path(path))
    lines = (root / LABEL_FILE).read_text("utf-8-sig", errors="replace").splitlines()
    labels = {}
    for number, line in enumerate(lines[1:], start=2):
        if found := LABEL_LINE.fullmatch(line.strip()):
            labels[int(found[1])] = found[2], found[3]
        elif line.strip():
            raise InputError(
                f"{root / LABEL_FILE}, line {number}: expected an id and two labels, such as "
                f"'1 neutral,positive', but found {line[:60]!r}. Is this MVSA-Single?"
            )
    everything = LabelledPosts(
        [(root / f"data/{n}.txt").read_text("gb18030", errors="replace").strip() for n in labels],
        [str(root / f"data/{n}.jpg") for n in labels],
        labels=[post_label(*pair) for pair in labels.values()],
        text_labels=[text for text, _ in labels.values()],
        image_labels=[image for _, image in labels.values()],
        rows=list(labels),
    )
    kept = everything.take([n for n, label in enumerate(everything.labels) if label])
    dropped = everything.take([n for n, label in enumerate(everything.labels) if not label])
    if Counter(kept.labels) != PUBLISHED_COUNTS:
        log.warning(f"This copy differs from the published counts, {PUBLISHED_COUNTS}.")
    return Mvsa(kept, dropped)


def _root(path: Path) -> Path:
    folder = _unpacked(path) if path.is_file() else path
    for depth in ("", "*/", "*/*/"):
        for found in sorted(folder.glob(depth + LABEL_FILE)):
            if (found.parent / "data").is_dir():
                return found.parent.resolve()
    raise InputError(f"There is no MVSA-Single in {path}. {WHERE_TO_GET}")


def _unpacked(archive: Path) -> Path:
    """Unpack into the user's cache folder, once."""
    stat = archive.stat()
    home = user_cache_path("cogsent-bench", ensure_exists=True)
    folder = home / f"{archive.stem}-{stat.st_size}-{stat.st_mtime_ns}"
    if not folder.exists():
        with TemporaryDirectory(dir=home) as temporary:
            try:
                shutil.unpack_archive(archive, Path(temporary, "files"), "zip")
            except (shutil.ReadError, BadZipFile) as error:
                raise InputError(
                    f"{archive} is not a whole zip archive. Unpack it, and name the folder."
                ) from error
            Path(temporary, "files").rename(folder)
    return folder
