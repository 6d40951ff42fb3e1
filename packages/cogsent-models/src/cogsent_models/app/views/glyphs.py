"""Make any text drawable by matplotlib, which knows no colour emoji and few scripts."""

import unicodedata
from contextlib import suppress

import regex
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

FAMILY = "DejaVu Sans"
_EMOJI = regex.compile(r"(?![©®™])(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])(\X)\1*")
_UNSEEN = regex.compile(r"[\p{Cc}\p{Cf}\p{Variation_Selector}--\s]|(?<=\p{M}{3})\p{M}", regex.V1)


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

    def has_bold(self, text: str) -> bool:
        return not _lacking(findfont(FontProperties(family=[FAMILY], weight="bold")), set(text))

    def drawable(self, text: str) -> str:
        """Emoji stand as their names, and what no font has as a box."""
        return "".join("□" if c in self.missing else c for c in _spelled(text))


def _spelled(text: str) -> str:
    return _UNSEEN.sub("", _EMOJI.sub(lambda found: f"[{_name(found[1])}]", text))


def _name(emoji: str) -> str:
    names = [unicodedata.name(character, "emoji") for character in emoji]
    if names[0].startswith("REGIONAL INDICATOR"):
        return "flag " + "".join(name[-1] for name in names[:2])
    return names[0].lower()


def _lacking(path: str, characters: set[str]) -> set[str]:
    font = get_font(path)
    return {c for c in characters if not font.get_char_index(ord(c))}
