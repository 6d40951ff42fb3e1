"""What labels say: a class in any of its spellings, several tags, or a number."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from affect_cues import InputError, label_key

LabelMap = Mapping[Any, Any] | str | None
"""From labels to classes, also written as "0=negative,4=positive". "" leaves a label out."""

SENTIMENTS = ("negative", "neutral", "positive")
SHORT, SIGNS = ("neg", "neu", "pos"), ("-1", "0", "1")
_SPELLINGS = {
    "joy": "happy happiness joyful",
    "sadness": "sad",
    "anger": "angry",
    "annoyance": "annoyed frustrated frustration",
    "fear": "fearful afraid scared",
    "anxiety": "anxious nervous nervousness worry",
    "disgust": "disgusted",
    "calmness": "calm relief",
    "eagerness": "optimism anticipation",
    "excitement": "excited",
    "surprise": "surprised",
}
SPELLINGS = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
"""Everyday words for emotions."""

NO_TAG = "none"
"""The label of a post that has no tag. A blank one says that the post was not labelled."""
_BETWEEN_TAGS = re.compile(r"""[;|,]|(?<=['"]) (?=['"])""")  # NumPy writes ['a' 'b']
_NUMBER = re.compile(r"[-+]?(\d{1,15}([.,]\d+)?|\.\d+)(e[-+]?\d\d?)?")


def tags_in(label: str) -> list[str]:
    """Those of "a;b", "a|b", "a, b" or a written list, each once."""
    inside = label[1:-1] if label[:1] + label[-1:] in ("[]", "{}") else label
    tags = (label_key(own.strip(" '\"")) for own in _BETWEEN_TAGS.split(inside))
    return [tag for tag in dict.fromkeys(tags) if tag not in ("", NO_TAG)]


def number_in(label: str) -> float | None:
    """A comma is a decimal one."""
    return float(label.replace(",", ".")) if _NUMBER.fullmatch(label) else None


def mapped(labels: Sequence[str], label_map: LabelMap) -> list[str]:
    """Labels that the map does not name stay as they are, but for any tags that it names."""
    if not (classes := _classes(label_map)):
        return list(labels)
    renamed = {
        label: ";".join(filter(None, (classes.get(tag, tag) for tag in tags))) or NO_TAG
        for label in {*labels}
        if classes.keys() & (tags := tags_in(label))
    } | classes
    return [renamed.get(label, label) for label in labels]


def check_map(label_map: LabelMap, classes: Collection[str]) -> None:
    for name in _classes(label_map).values():
        if name and name not in classes and plain_spellings(()).get(name) not in classes:
            raise InputError(
                f"--label-map names {name!r}, but the classes are {', '.join(classes)}."
            )


def plain_spellings(labels: Collection[str]) -> dict[str, str]:
    """Those that leave no doubt. 0, 1 and 2 do, as data sets count them in both directions."""
    spellings = dict(zip(SHORT, SENTIMENTS, strict=True)) | SPELLINGS
    if "-1" in labels and set(labels) <= {"", *SIGNS}:
        spellings |= zip(SIGNS, SENTIMENTS, strict=True)
    return spellings


def numbers_among(classes: Sequence[str], others: Sequence[str]) -> list[int] | None:
    """Where each class stands among the `others`, in any plain spelling. None if one does not."""
    ours, theirs = ([plain_spellings(own).get(n, n) for n in own] for own in (classes, others))
    return [*map(theirs.index, ours)] if len({*ours} & {*theirs}) == len(ours) else None


def is_neutral(name: str, classes: Collection[str]) -> bool:
    return plain_spellings(classes).get(name, name) == "neutral"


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
