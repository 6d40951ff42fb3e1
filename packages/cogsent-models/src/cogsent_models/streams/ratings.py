"""Put rows of stars into words. The encoders read emoji poorly, and a rating is an opinion."""

import re

_STARS = re.compile(r"(?:(\d) ?)?([⭐★](?: ?[⭐★])*)((?: ?☆)*)( ?/ ?5)?|☆{5}")


def spell_stars(text: str) -> str:
    """A star that stands alone among words, or a short row that comes again, is decoration.

    >>> spell_stars("★★☆☆☆ slow").split(), spell_stars("⭐ New in ⭐").split()
    (['2', 'stars', 'slow'], ['New', 'in'])
    """
    rows = [found[0] for found in _STARS.finditer(text)]
    repeated = len(rows) > 1 and len(set(rows)) == 1

    def spelled(found: re.Match[str]) -> str:
        digit, full, hollow, scale = found.groups("")
        count = len(full.replace(" ", ""))
        if digit and count == 1:
            return f"{digit} star{'s' * (digit != '1')} "
        stated = hollow or scale or found[0] == text or count in (0, 4, 5)
        rated = stated or (count in (2, 3) and not repeated)
        return f"{digit} {count} star{'s' * (count != 1)} " if rated else f"{digit} "

    return _STARS.sub(spelled, text)
