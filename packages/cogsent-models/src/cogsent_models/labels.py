"""Labels that are spelled otherwise than a model's classes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from affect_cues import InputError, label_key

LabelMap = Mapping[Any, Any] | str | None
"""From labels to classes, also written as "0=negative,4=positive". "" leaves a label out."""

SENTIMENTS = ("negative", "neutral", "positive")
SHORT, SIGNS = ("neg", "neu", "pos"), ("-1", "0", "1")


def mapped(labels: Sequence[str], label_map: LabelMap) -> list[str]:
    """Labels that the map does not name stay as they are."""
    classes = _classes(label_map)
    return [classes.get(label, label) for label in labels]


def check_map(label_map: LabelMap, classes: Collection[str]) -> None:
    for name in _classes(label_map).values():
        if name and name not in classes and plain_spellings(()).get(name) not in classes:
            raise InputError(
                f"--label-map names {name!r}, but the classes are {', '.join(classes)}."
            )


def plain_spellings(labels: Collection[str]) -> dict[str, str]:
    """Those that leave no doubt. 0, 1 and 2 do, as data sets count them in both directions."""
    spellings = dict(zip(SHORT, SENTIMENTS, strict=True))
    if "-1" in labels and set(labels) <= {"", *SIGNS}:
        spellings |= zip(SIGNS, SENTIMENTS, strict=True)
    return spellings


def map_to_fill_in(labels: Collection[str]) -> str:
    return "--label-map " + ",".join(f"{label[:30]}=CLASS" for label in sorted(labels)[:6])


def _classes(label_map: LabelMap) -> dict[str, str]:
    pairs = _pairs(label_map) if isinstance(label_map, str) else (label_map or {}).items()
    classes: dict[str, str] = {}
    for label, name in pairs:
        if classes.setdefault(label_key(label), label_key(name)) != label_key(name):
            raise InputError(f"--label-map gives the label {label!r} two classes.")
    return classes


def _pairs(written: str) -> list[tuple[str, str]]:
    pairs = [pair.rpartition("=") for pair in written.split(",") if pair.strip()]
    if not all(label.strip() for label, _, _ in pairs):
        raise InputError(f"--label-map takes pairs such as 0=negative,4=positive, not {written!r}.")
    return [(label, name) for label, _, name in pairs]
