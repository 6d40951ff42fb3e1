"""Make any text drawable by matplotlib, which knows no colour emoji and few scripts."""

import unicodedata
from contextlib import suppress

import regex
from matplotlib.font_manager import findfont, fontManager, get_font

FAMILY = "DejaVu Sans"
_EMOJI = regex.compile(r"(?![©®™])(?=\p{Extended_Pictographic})(\X)\1*")
_UNSEEN = regex.compile(
    r"[\p{Cc}\p{Cf}\p{Cs}\p{Variation_Selector}--\s]|(?<=\p{M}{3})\p{M}", regex.V1
)


class Glyphs:
    """The installed fonts that it takes to draw `text`."""

    def __init__(self, text: str) -> None:
        self.families = [FAMILY]
        self.missing = _lacking(findfont(FAMILY), set("".join(_spelled(text).split())))
        for font in sorted(fontManager.ttflist, key=lambda font: font.name):
            plain = (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
            if self.missing and plain:
                with suppress(OSError, RuntimeError):  # the list of fonts may be out of date
                    if (left := _lacking(font.fname, self.missing)) != self.missing:
                        self.families.append(font.name)
                        self.missing = left

    def drawable(self, text: str) -> str:
        """Emoji stand as their names, and what no font has as a box."""
        return "".join("□" if c in self.missing else c for c in _spelled(text))


def _spelled(text: str) -> str:
    named = _EMOJI.sub(lambda found: f"[{unicodedata.name(found[0][0], 'emoji').lower()}]", text)
    return _UNSEEN.sub("", named)


def _lacking(path: str, characters: set[str]) -> set[str]:
    known = get_font(path).get_charmap()
    return {c for c in characters if ord(c) not in known}
