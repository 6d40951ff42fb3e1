"""TumEmo (Yang, Feng, Wang and Zhang, 2021): Tumblr posts with seven emotions."""

from os import PathLike

from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset
from cogsent_bench.datasets.files import find, label_lines, text_in

PUBLISHED = {
    "angry": 14553,
    "bored": 32283,
    "calm": 18109,
    "fear": 20264,
    "happy": 50267,
    "love": 34511,
    "sad": 25277,
}
WHERE_TO_GET = (
    "Its authors link to it from https://github.com/YangXiaocui1215/MVAN. Unpack all_data.zip "
    "beside that file, and name their folder with --data."
)


def read_tumemo(path: str | PathLike[str]) -> Dataset:
    """Read `all_data_id_and_label.txt`, and `all_data/<id>.txt` and `.jpg` beside it."""
    file = find(path, "all_data_id_and_label.txt", "TumEmo", WHERE_TO_GET)
    lines = list(label_lines(file, rf"(?i)(\d+)\s+({'|'.join(PUBLISHED)})", "1 Calm", "TumEmo"))
    posts = LabelledPosts(
        [text_in(file.parent / f"all_data/{line[1]}.txt", "utf-8-sig") for line in lines],
        [str(file.parent / f"all_data/{line[1]}.jpg") for line in lines],
        labels=[line[2] for line in lines],
        rows=[int(line[1]) for line in lines],
    )
    return Dataset(posts, published=PUBLISHED)
