"""MVSA-Single and MVSA-Multiple (Niu, Zhu, Pang and El Saddik, MMM 2016)."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from os import PathLike

from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset
from cogsent_bench.datasets.files import find, label_lines, text_in

PAIR = r"\s+(positive|neutral|negative),(positive|neutral|negative)"
OPPOSITE = "text and picture have opposite labels"
NO_MAJORITY = "the three annotators all differ on the text or on the picture"
LEFT_OUT = "the published counts leave them out"


class Mvsa(Dataset):
    @property
    def conflicts(self) -> LabelledPosts:
        """The posts that the label rule drops."""
        return self.dropped.get(OPPOSITE, LabelledPosts(labels=[]))


def post_label(text: str, image: str) -> str | None:
    """Equal labels stand, a polar label beats neutral, and opposite labels give None."""
    polar = {text, image} - {"neutral"}
    return None if len(polar) == 2 else next(iter(polar), "neutral")


def read_mvsa_single(path: str | PathLike[str]) -> Mvsa:
    """Read the folder that holds the label file, a folder above it, or an archive of either."""
    counts = {"positive": 2683, "neutral": 470, "negative": 1358}
    return _read(path, "MVSA-Single", 1, counts, ())


def read_mvsa_multiple(path: str | PathLike[str]) -> Mvsa:
    """As `read_mvsa_single`. Each side takes the label of most of its three annotators."""
    counts = {"positive": 11318, "neutral": 4408, "negative": 1298}
    return _read(path, "MVSA-Multiple", 3, counts, {3910, 5995, 15324})


def _read(
    path: str | PathLike[str],
    title: str,
    annotators: int,
    published: Mapping[str, int],
    left_out: Collection[int],
) -> Mvsa:
    where_to_get = (
        "Download it from its authors, at "
        "https://mcrlab.net/research/mvsa-sentiment-analysis-on-multi-view-social-data/, and put "
        f"it in data/{title.replace('-', '_')}, or name the folder or zip archive with --data."
    )
    file = find(path, "labelResultAll.txt", title, where_to_get)
    example = "1" + " neutral,positive" * annotators
    lines = [
        line.groups() for line in label_lines(file, r"(\d+)" + PAIR * annotators, example, title)
    ]
    ids = [int(line[0]) for line in lines]
    sides = [(_majority(line[1::2]), _majority(line[2::2])) for line in lines]
    labels = [post_label(text, image) if text and image else None for text, image in sides]
    posts = LabelledPosts(
        [text_in(file.parent / f"data/{n}.txt", "gb18030") for n in ids],
        [str(file.parent / f"data/{n}.jpg") for n in ids],
        labels=labels,
        text_labels=[text for text, _ in sides],
        image_labels=[image for _, image in sides],
        rows=ids,
    )

    def reason(number: int) -> str | None:
        if not labels[number]:
            return OPPOSITE if all(sides[number]) else NO_MAJORITY
        return LEFT_OUT if ids[number] in left_out else None

    return Mvsa.dropping(posts, [reason(n) for n in range(len(ids))], published=published)


def _majority(votes: Sequence[str]) -> str | None:
    label, count = Counter(votes).most_common(1)[0]
    return label if count > len(votes) / 2 else None
