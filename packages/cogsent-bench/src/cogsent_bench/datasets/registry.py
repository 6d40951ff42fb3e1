"""The data sets by name: ours, and those that other packages declare as entry points."""

from collections.abc import Callable
from importlib.metadata import entry_points
from os import PathLike
from pathlib import Path
from typing import Any

from affect_cues import InputError

from cogsent_bench.datasets.acted import read_crema_d, read_ravdess, read_savee
from cogsent_bench.datasets.dataset import Dataset
from cogsent_bench.datasets.dialogues import read_iemocap, read_meld
from cogsent_bench.datasets.hfm import read_hfm
from cogsent_bench.datasets.mvsa import read_mvsa_multiple, read_mvsa_single
from cogsent_bench.datasets.scored_clips import read_ch_sims, read_cmu
from cogsent_bench.datasets.table import read_table
from cogsent_bench.datasets.tumemo import read_tumemo

GROUP = "cogsent_bench.datasets"
READERS: dict[str, Callable[..., Dataset]] = {
    "mvsa-single": read_mvsa_single,
    "mvsa-multiple": read_mvsa_multiple,
    "tumemo": read_tumemo,
    "hfm": read_hfm,
    "ch-sims": read_ch_sims,
    "cmu-mosi": read_cmu,
    "cmu-mosei": read_cmu,
    "crema-d": read_crema_d,
    "iemocap": read_iemocap,
    "meld": read_meld,
    "ravdess": read_ravdess,
    "savee": read_savee,
    "table": read_table,
}


def dataset_names() -> list[str]:
    return [*READERS, *sorted(entry_points(group=GROUP).names - READERS.keys())]


def read_dataset(name: str, path: str | PathLike[str], **options: Any) -> Dataset:
    """Read the data set of this name. The options go to its reader."""
    if name not in dataset_names():
        raise InputError(f"Unknown data set {name!r}. Choose from {', '.join(dataset_names())}.")
    reader = READERS.get(name) or entry_points(group=GROUP)[name].load()
    dataset = reader(Path(path), **options)
    if not isinstance(dataset, Dataset):
        raise InputError(
            f"The reader of {name} gave a {type(dataset).__name__}. Return Dataset(posts) instead."
        )
    return dataset
