"""Sets of acted emotions whose files' names hold the actor and the label. They split by actor."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from affect_cues import InputError
from cogsent_models import LabelledPosts

from cogsent_bench.datasets.dataset import Dataset
from cogsent_bench.datasets.files import folder_of

RAVDESS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised")
CREMA_D = {
    "ANG": "anger",
    "DIS": "disgust",
    "FEA": "fear",
    "HAP": "happy",
    "NEU": "neutral",
    "SAD": "sad",
}
SAVEE = {"a": "anger", "d": "disgust", "f": "fear", "h": "happiness", "n": "neutral"}
SAVEE |= {"sa": "sadness", "su": "surprise"}
FORMATS = (".mp4", ".flv", ".avi", ".wav", ".flac", ".opus", ".mp3")
"""Of a recording that is there in several, the first is read."""


def read_ravdess(path: str | PathLike[str]) -> Dataset:
    """RAVDESS's speech (Livingstone and Russo, 2018), without its songs and its silent videos."""
    pattern = r"(?:^|/)0[13]-01-(?P<label>0[1-8])-(?P<take>\d\d-\d\d-\d\d)-(?P<actor>\d\d)$"
    labels = {f"{number:02}": name for number, name in enumerate(RAVDESS, 1)}
    return _acted(path, pattern, labels, "RAVDESS", "Actor_01/03-01-01-01-01-01-01.wav")


def read_crema_d(path: str | PathLike[str]) -> Dataset:
    """CREMA-D (Cao et al., 2014), with the emotions that the actors were asked for."""
    pattern = r"(?:^|/)(?P<actor>\d{4})_(?P<take>[A-Z]{3}_(?P<label>[A-Z]{3})_[A-Z]+)$"
    return _acted(path, pattern, CREMA_D, "CREMA-D", "VideoFlash/1001_DFA_ANG_XX.flv")


def read_savee(path: str | PathLike[str]) -> Dataset:
    """SAVEE (Haq and Jackson, 2010)."""
    pattern = r"(?:^|/)(?P<actor>DC|JE|JK|KL)[/_](?P<label>[a-z]+)0*(?P<take>\d+)$"
    return _acted(path, pattern, SAVEE, "SAVEE", "AudioData/DC/a01.wav")


def _acted(
    path: str | PathLike[str], pattern: str, labels: Mapping[str, str], title: str, example: str
) -> Dataset:
    files = (own for own in folder_of(path).resolve().rglob("*") if own.suffix.lower() in FORMATS)
    takes: dict[tuple[str, str, str], Path] = {}
    for file in sorted(files, key=lambda own: (FORMATS.index(own.suffix.lower()), own)):
        found = re.search(pattern, file.with_suffix("").as_posix())
        if found and found["label"] in labels:
            takes.setdefault((found["actor"], labels[found["label"]], found["take"]), file)
    if not takes:
        raise InputError(f"There is no {title} in {path}: it has no file such as {example}.")
    keys = sorted(takes)
    posts = LabelledPosts(videos=[str(takes[own]) for own in keys], labels=[own[1] for own in keys])
    return Dataset(posts).by_speaker([own[0] for own in keys])
