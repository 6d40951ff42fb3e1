"""Which columns are likely to hold the posts, for a message that gives the option ready to use."""

import math
import re
from collections import defaultdict
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import NUMBER, parsed
from .fields import dig, leaves
from .picture_cells import CLIP_EXTENSIONS, PICTURE_EXTENSIONS

SAMPLE, MOST_LISTED = 128, 40  # rows, and columns
TEXT_NAME = re.compile(
    r"(?:^|[\W_])(?:text[eo]?|selftext|body|content|message|caption|comment|tweet|post|review)$"
)
PICTURE_NAME = re.compile(r"image|photo|picture|img|media|fullsize")
ASIDE = re.compile(r"avatar|profile|author|thumb|icon|banner|reply\.|quoted|\balt\b")
NO_TEXT = re.compile(r"image_text|^status$|^source$|\.source$|entities\.")
WORD = re.compile(r"(?<![^\s>])[^\W\d_]{2,}(?![^\s<.,!?'’])|[\u3040-\u9fff]{2}")
DIGITS = re.compile(r"(?<!\S)\d")  # as in a date, whose other words say nothing
PICTURE = re.compile(rf"(?:[.@](?:{'|'.join(own[1:] for own in PICTURE_EXTENSIONS)})\b)", re.I)


class Suggestions:
    """From a table's first rows.

    Attributes:
        text: The likeliest column of texts, or None.
        image: The same for pictures.
        video: The same for clips.
        sure_of_text: Whether that column is also named like one of texts.
        has_texts: Whether it is, or else holds sentences.
    """

    def __init__(self, sample: pd.DataFrame) -> None:
        self.sample = sample
        self.columns: list[str] = list(sample.columns)
        self.values: dict[str, list[Any]] = defaultdict(list)
        for column, cells in sample.items():
            for cell in cells.tolist():
                for name, value in leaves(str(column), parsed(cell)):
                    if isinstance(value, str | bytes) and value:
                        self.values[name].append(value)
        texts = {name: _as_texts(name.lower(), own) for name, own in self.values.items()}
        if "prediction" in self.columns:  # in our own results, it is what a clip said
            texts.pop("transcript", None)
        self.text = self._best(texts)
        self.image = self._best({n: _as_pictures(n.lower(), own) for n, own in self.values.items()})
        self.video = self._best({name: _as_clips(own) for name, own in self.values.items()})
        self.titles = [
            name for name in texts if texts[name] and _is_title_of(name, self.text or "")
        ]
        self.sure_of_text = bool(self.text and TEXT_NAME.search(self.text.lower().strip()))
        words = [len(WORD.findall(str(own)[:500])) for own in self.values.get(self.text or "", [])]
        self.has_texts = self.sure_of_text or sum(words) > 3 * len(words)

    def option(self, role: str) -> str | None:
        name = {"text": self.text, "image": self.image, "video": self.video}.get(role)
        names = [*self.titles, name] if role == "text" else [name]
        return name and f"--{role}-column {_quoted(','.join(map(str, names)))}"

    def no_column(self, table: object, name: str, role: str, option: str) -> InputError:
        """`option` is the one that chooses the column, if there is no better advice."""
        listed = [repr(other[:60]) for other in self.columns[:MOST_LISTED]]
        listed += ["and more"] * (len(self.columns) > MOST_LISTED)
        advice = self._advice(role, option)
        return InputError(
            f"{table} has no column {name}. Its columns are {', '.join(listed)}. {advice}"
        )

    def _advice(self, role: str, option: str) -> str:
        has_header = self.sample.attrs.get("has_header")
        if has_header and (place := self._post_in_header()):
            return f"If the first row is a post, use --no-header --text-column {place}"
        if role == "text" and self.video and not self.text:
            return f"Try {self.option('video')}"
        if not self.option(role):
            check = " If those look wrong, check --separator, --encoding and --no-header."
            return f"Choose one with {option}.{check if has_header else ''}"
        if role != "text":
            return f"Try {self.option(role)}"
        if inner := self._posts_in_a_row():
            return f"Try {inner}"
        ready = " ".join(filter(None, map(self.option, ("text", "image", "video"))))
        doubt = has_header and not self.sure_of_text
        return (
            f"{'If the first row is a post, use --no-header. Or try' if doubt else 'Try'} {ready}"
        )

    def _posts_in_a_row(self) -> str | None:
        """The options for JSON whose rows are pages or chats, each with a list of posts."""
        outer, keys = self.sample.attrs.get("posts_keys"), (self.text or "").split(".")
        if outer is None or keys[0] not in self.columns:
            return None
        for cell in self.sample[keys[0]]:
            for end in range(1, len(keys)):
                items = dig(cell, keys[1:end])
                items = items if isinstance(items, list) else []
                if sum(bool(dig(item, keys[end:])) for item in items) > 1:
                    column = _quoted(".".join(keys[end:]))
                    return f"--posts-key {'.'.join([*outer, *keys[:end]])} --text-column {column}"
        return None

    def _post_in_header(self) -> int | None:
        """The number of the column of texts, if the header reads like one more row."""
        if self.text not in self.columns or self.sure_of_text:
            return None
        is_row = len(self.text.split()) > 2 or any(map(NUMBER.fullmatch, self.columns))
        return self.columns.index(self.text) + 1 if is_row else None

    @staticmethod
    def _best(scores: dict[str, float]) -> str | None:
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] else None


def _as_texts(name: str, values: list[Any]) -> float:
    """Many different values with words in them, the more so under a telling name."""
    texts = {own[:500] for own in values if isinstance(own, str)}
    counts = [max(len(WORD.findall(own)) - len(DIGITS.findall(own)), 0) for own in texts]
    is_named = bool(TEXT_NAME.search(name.strip()))
    if NO_TEXT.search(name) or max(counts, default=0) < (1 if is_named else 2):
        return 0
    weight = (4 if is_named else 1) * (0.1 if ASIDE.search(name) else 1)
    return weight * sum(map(math.log1p, counts)) / (1 + 0.05 * name.count("."))


def _is_title_of(name: str, text: str) -> bool:
    """Reddit has a title beside the body, and Instagram one in either of two places."""
    (parent, _, key), own = name.rpartition("."), text.rpartition(".")
    return key == "title" and name != text and (parent == own[0] or own[2] == "title")


def _as_pictures(name: str, values: list[Any]) -> float:
    found = {own for own in values if isinstance(own, bytes) or PICTURE.search(own[-200:])}
    if ASIDE.search(name) or TEXT_NAME.search(name):
        return 0
    return len(found) * (2 if PICTURE_NAME.search(name) else 1) * (1 + len(name) / 1000)


def _as_clips(values: list[Any]) -> float:
    names = {own.lower() for own in values if isinstance(own, str) and "://" not in own}
    return sum(name.endswith(CLIP_EXTENSIONS) for name in names)


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w.,-]+", name) else f'"{name[:60]}"'
