"""Step through JSON that is larger than memory, with the standard decoder reading each post.

Streaming parsers refuse what real exports hold: NaN, raw line breaks and halves of emoji.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from ..errors import InputError

BLOCK = 2**20
MOST_CHARACTERS = 200_000_000
MARGIN = 64
"""A value that ends or fails this near the end of what was read may just be cut off."""

_SPACE = re.compile(r"\s*")
_ASSIGNMENT = re.compile(r"\s*[A-Za-z_$][\w.$ ]{0,200}=")
_HALF_ESCAPED = re.compile(
    r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F])"
)
_HALF = re.compile("[\ud800-\udfff]")
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)


def mended(value: Any, written: str) -> Any:
    """A post that was cut in the middle of an emoji has a half that no other format can hold."""
    if not _HALF_ESCAPED.search(written):
        return value
    return json.loads(_HALF.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


class Cursor:
    """A place in a JSON file, or in a script that only assigns JSON, as an X archive has it."""

    def __init__(self, file: TextIO) -> None:
        self.file, self.text, self.at, self.lines = file, file.read(BLOCK), 0, 0
        if assignment := _ASSIGNMENT.match(self.text):
            self.at = assignment.end()

    def peek(self) -> str:
        """The next character that is no space, or "" at the end."""
        while True:
            self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def value(self) -> Any:
        """Decode the next value whole."""
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self.text) - MARGIN or error.msg.startswith("Unterminated")
                if not (cut and self._read_more()):
                    raise self.fault(error.msg.removesuffix(" at"), error.pos) from error
            except (RecursionError, ValueError) as error:
                raise self.fault("it is nested too deeply, or a number is too long") from error
            else:
                if end < len(self.text) - MARGIN or not self._read_more():
                    start, self.at = self.at, end
                    return mended(value, self.text[start:end])

    def roots(self) -> Iterator[None]:
        """Stop before each value at the top. Like `items` and `keys`, it must then be read."""
        while following := self.peek():
            if following == ";":
                self.at += 1
            else:
                yield

    def items(self) -> Iterator[None]:
        return self._members("[]")

    def keys(self) -> Iterator[str]:
        for _ in self._members("{}"):
            if self.peek() != '"':
                raise self.fault("Expecting a name in double quotes")
            key = self.value()
            self._take(":")
            yield key

    def fault(self, cause: str, place: int | None = None) -> InputError:
        line = 1 + self.lines + self.text.count("\n", 0, self.at if place is None else place)
        return InputError(
            f"line {line:,} is not JSON ({cause}). If the file is cut short, export it again."
        )

    def _members(self, brackets: str) -> Iterator[None]:
        self._take(brackets[0])
        while self.peek() != brackets[1]:
            yield
            if self.peek() != brackets[1]:
                self._take(",")
        self.at += 1

    def _take(self, character: str) -> None:
        if self.peek() != character:
            raise self.fault(f"Expecting {character!r}")
        self.at += 1

    def _read_more(self) -> bool:
        if (left := len(self.text) - self.at) > MOST_CHARACTERS:
            raise InputError(
                f"one post has over {MOST_CHARACTERS:,} characters. If it is a list of posts, name "
                "that with --posts-key."
            )
        if more := self.file.read(max(BLOCK, left)):
            self.lines += self.text.count("\n", 0, self.at)
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)
