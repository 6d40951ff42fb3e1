"""JSON files: a list of posts, at the top or under a key, or one post after another."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .cells import fold
from .json_cursor import Cursor
from .json_lines import lines_of, source_of
from .options import ReadOptions
from .streams import Sink, Source, open_text

MOST_DEPTH = 20

Keys = tuple[str, ...]


@dataclass
class _Outline:
    """Of a list of objects: their keys, and their number."""

    names: set[str] = field(default_factory=set)
    size: int = 0


def source(path: Path, options: ReadOptions) -> Source:
    keys = _find_posts(path, options) if options.posts_key is None else options.posts_keys
    return source_of(partial(_posts, path, options, keys), keys)


def _posts(path: Path, options: ReadOptions, keys: Keys) -> Iterator[tuple[int, Any]]:
    with open_text(path, options.encoding) as file:
        cursor = Cursor(file)
        yield from enumerate((post for _ in cursor.roots() for post in _under(cursor, keys)), 1)


def _under(cursor: Cursor, keys: Sequence[str]) -> Iterator[Any]:
    """The items that these keys lead to, through any lists on the way."""
    opening = cursor.peek()
    if opening == "[":
        for _ in cursor.items():
            if keys and cursor.peek() == "{":
                yield from _under(cursor, keys)
            elif keys:
                cursor.value()
            else:
                yield cursor.value()
    elif opening == "{" and keys:
        for key in cursor.keys():  # noqa: SIM118
            if key == keys[0]:
                yield from _under(cursor, keys[1:])
            else:
                _outline(cursor, (key,), {})
    elif (value := cursor.value()) is not None and not keys:
        yield value


def _find_posts(path: Path, options: ReadOptions) -> Keys:
    """The keys of the one list whose items have a wanted column, or else of the longest."""
    lists: dict[Keys, _Outline] = {}
    with open_text(path, options.encoding) as file:
        cursor = Cursor(file)
        if cursor.peek() != "{":
            return ()
        own = _outline(cursor, (), lists)
        if cursor.peek() not in ("", ";"):
            return ()
    wanted = set(map(fold, options.wanted))
    fitting = [keys for keys, outline in lists.items() if outline.names & wanted]
    own -= {keys[0].lower() for keys in fitting}  # Reddit has "data" above and in its posts
    is_a_post = bool(own & wanted)
    if len(fitting) > 1 or (fitting and fold(options.wanted[0]) in own):
        choices = [".".join(keys) for keys in fitting[:10]] + ["."] * is_a_post
        raise InputError(
            "it is not clear which part holds the posts. Choose one: "
            + " or ".join(f"--posts-key {choice}" for choice in choices)
        )
    if fitting or (lists and not is_a_post):
        return max(fitting or lists, key=lambda keys: lists[keys].size)
    with open_text(path, options.encoding) as file:
        if _is_a_whole_table(Cursor(file).value()):
            raise InputError(
                "it is one object of columns or rows, and not a list of posts. In pandas, save it "
                'with to_json(orient="records").'
            )
    return ()


def _is_a_whole_table(top: dict[str, Any]) -> bool:
    """As pandas and R write one: equal lists, objects with equal keys, or `columns` and `data`."""
    values = list(top.values())
    if all(isinstance(own, dict) for own in values):
        numbered = all(key.isdecimal() for own in values for key in own)
        return len({tuple(own) for own in values}) == 1 and (len(values) > 1 or numbered)
    return all(isinstance(own, list) for own in values)


def _outline(cursor: Cursor, keys: Keys, lists: dict[Keys, _Outline]) -> set[str]:
    """Pass a value, and note its lists of objects. Gives its other keys, if it is an object."""
    opening, others = cursor.peek(), set()
    if opening == "[":
        for _ in cursor.items():
            if isinstance(item := cursor.value(), dict):
                outline = lists.setdefault(keys, _Outline())
                outline.names.update(map(str.lower, item))
                outline.size += 1
    elif opening == "{" and len(keys) < MOST_DEPTH:
        for key in cursor.keys():  # noqa: SIM118
            _outline(cursor, (*keys, key), lists)
            if (*keys, key) not in lists:
                others.add(key.lower())
    else:
        cursor.value()
    return others


@contextmanager
def write(path: Path) -> Iterator[Sink]:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[")
        before = "\n"

        def append(frame: pd.DataFrame) -> None:
            nonlocal before
            for line in lines_of(frame):
                file.write(before + line)
                before = ",\n"

        yield append
        file.write("\n]\n")
