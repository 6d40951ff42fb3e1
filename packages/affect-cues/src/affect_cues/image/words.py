"""The author's words in a picture, without an app's furniture, watermarks and signs."""

import re
from itertools import pairwise

import numpy as np

from ..text.identify import language_of
from ..text.language import known_share
from ..text.tokens import tokenize
from .furniture import (
    could_be_a_name,
    has_stamp,
    is_credit,
    is_furniture,
    is_handle,
    shows_a_screen,
)
from .ocr import Line, find_lines
from .pixels import Pixels
from .read import PictureSource, read_picture

SIDE = 1440  # most screenshots keep their size, and so their small print
LONGEST_SIDE = 30_000  # OpenCV turns no longer picture
MOST_TILT = 12  # degrees
LEAST_CONTRAST = 60
LEAST_CONTRAST_ON_PHOTO = 130
LEAST_CONFIDENCE = 0.8
MOST_LENGTH = 500  # of all lines that are read, in line heights: about 1,200 letters
LOOKALIKES = re.compile(r"[ABCEHKMOPTXY\d\W]{12,}")

Block = list[Line]  # lines that stand close below one another


def picture_words(source: PictureSource) -> str | None:
    """The author's words in anything that `read_picture` reads, in reading order.

    A picture that has none, or that cannot be read, gives "". A screen or a card whose words are
    mostly illegible, as those of an unknown script are, gives None. Threads may call this at once.

    Pass the file rather than a `Picture`, which is already reduced and may have lost its small
    print. These lines are left out:

    - Times, dates, counts, buttons and the status bar: the whole line matches English patterns, or
      is short and grey. This applies only if the picture has a time stamp, a handle or a count,
      and never to a line that continues a wrapped sentence.
    - Names: the line comes before a handle, or is a few capitalised words beside an avatar or in a
      phone's title bar.
    - Watermarks: the text is faint, is small and in a corner, or is only a site's name or a
      copyright notice.
    - Signs in a photo: the text is tilted by over 12 degrees, or is neither wide, centred nor a
      paragraph.

    Narrow capitals sometimes lose a space, and `l` and `I` are sometimes confused.

    >>> picture_words("gone.jpg")
    ''
    """
    pixels = read_picture(source, side=SIDE).pixels
    if pixels is None or min(pixels.shape[:2]) < 8:
        return ""
    pixels = np.ascontiguousarray(pixels[:LONGEST_SIDE, :LONGEST_SIDE])
    lines = _read(_worth_reading(pixels))
    own = _by_the_author([line for line in lines if _is_legible(line)])
    lost = sum(line.length for line in lines if _is_lost(line))
    if lost > sum(line.length for line in own if not _is_lost(line)) and _is_page(pixels):
        return None
    text = "\n".join(line.text for line in own)
    text = re.sub(r"(?<=\w-)\n", "", text).replace("\n", " ")
    return "" if _is_misread_cyrillic(text) else text


def _is_legible(line: Line) -> bool:
    return bool(line.text) and line.confidence >= LEAST_CONFIDENCE


def _is_lost(line: Line) -> bool:
    """The model skips letters that it does not know. Even Chinese has one for each line height."""
    letters = sum(map(str.isalnum, line.text)) if _is_legible(line) else 0
    return line.length > 6 and letters < 0.4 * line.length


def _is_misread_cyrillic(text: str) -> bool:
    """The model knows no Cyrillic, and reads its capitals as the Latin ones that they resemble."""
    is_alike = LOOKALIKES.fullmatch(text) and language_of(text) == "en"  # no other was recognised
    return bool(is_alike) and known_share(tokenize(text)) < 0.5


def _worth_reading(pixels: Pixels) -> list[Line]:
    """The lines that size, place and contrast do not rule out, in reading order."""
    page = _is_page(pixels)
    lines = [
        line
        for line in find_lines(pixels)
        if line.tilt <= MOST_TILT and line.length > 0.7 and line.contrast >= LEAST_CONTRAST
    ]
    blocks = _blocks(lines)
    kept = []
    for block in blocks:
        plain = page or _is_on_a_bar(block[0])
        # Among other text on a plain ground, only reading tells a mark from a name or a message.
        mark = all(map(_is_small_in_a_corner, block)) and not (plain and len(blocks) > 1)
        if not mark and (plain or _is_caption(block)):
            kept += block
    return kept


def _is_page(pixels: Pixels) -> bool:
    """Whether a few flat colours fill much of the picture, as on a screen or a card."""
    step = max(1, min(pixels.shape[:2]) // 100)
    sample = pixels[::step, ::step].astype(np.int16)
    return bool((np.abs(np.diff(sample, axis=1)).max(2) <= 1).mean() > 0.5)


def _is_on_a_bar(line: Line) -> bool:
    """Whether the line's ground is one colour across the picture, as above a tweet's photo."""
    row = line.pixels[round(line.top)]
    return bool((np.abs(row - np.median(row, axis=0)).max(1) < 8).mean() > 0.8)


def _blocks(lines: list[Line]) -> list[Block]:
    """From the top down, and from the left where blocks start side by side."""
    blocks: list[Block] = []
    for line in lines:
        block = next((block for block in blocks if _is_below(line, block[-1])), None)
        if block:
            block.append(line)
            continue
        place = len(blocks)
        while place and _is_left_of(line, blocks[place - 1][0]):
            place -= 1
        blocks.insert(place, [line])
    return blocks


def _is_below(line: Line, above: Line) -> bool:
    low, high = sorted((line.height, above.height))
    overlap = line.left < above.right and above.left < line.right
    return overlap and line.top - above.bottom < low and high < 2.2 * low


def _is_left_of(line: Line, other: Line) -> bool:
    return line.x < other.left and abs(line.y - other.y) < line.height / 2


def _is_small_in_a_corner(line: Line) -> bool:
    height, width, _ = line.pixels.shape
    at_side = line.right < 0.45 * width or line.left > 0.55 * width
    at_end = line.bottom < 0.15 * height or line.top > 0.85 * height
    return at_side and at_end and line.height < 0.05 * max(width, height)


def _is_caption(block: Block) -> bool:
    """Whether text on a photo is laid over it: clear, and wide, centred or a paragraph."""
    width = block[0].pixels.shape[1]
    widest = max(block, key=lambda line: line.width)
    if widest.contrast < LEAST_CONTRAST_ON_PHOTO:
        return False
    centred = abs(widest.x - width / 2) < 0.02 * width and widest.height > 0.04 * width
    paragraph = len(block) > 1 and sum(line.length for line in block) > 18
    return widest.width > 0.4 * width or (widest.tilt < 3 and (centred or paragraph))


def _read(lines: list[Line]) -> list[Line]:
    left, read = float(MOST_LENGTH), []
    for line in lines:
        if line.length <= left:
            line.read()
            read.append(line)
            left -= line.length + 1
    return read


def _by_the_author(lines: list[Line]) -> list[Line]:
    # The end of a sentence may look like a date or a button, so wrapped lines always stay.
    wrapped = {line for pair in pairwise(lines) if _wraps(*pair) for line in pair}
    loose = [line for line in lines if line not in wrapped]
    dropped = {line for line in loose if is_credit(line.text) or _is_footnote(line, lines)}
    small = [line for line in loose if line.height < 0.08 * line.pixels.shape[1]]
    if any(shows_a_screen(line.text) for line in small):
        dropped |= {line for line in loose if is_furniture(line.text) or _is_faint(line, lines)}
        dropped |= _names(lines, dropped) - wrapped
    kept = [line for line in lines if line not in dropped]
    return kept if any(re.search(r"[^\W\d_]{2}", line.text) for line in kept) else []


def _wraps(above: Line, line: Line) -> bool:
    """Whether a line carries on a long one above, in the same type."""
    aligned = min(abs(line.left - above.left), abs(line.x - above.x)) < 0.6 * above.height
    close = -1 < (line.top - above.bottom) / above.height < 0.35
    long = above.length > 6 and above.width > 0.7 * line.width
    alike = line.contrast > 0.8 * above.contrast and line.height > 0.65 * above.height
    name = could_be_a_name(above.text) and (_has_avatar(above) or is_handle(line.text))
    return aligned and close and long and alike and not (name or is_furniture(above.text))


def _is_footnote(line: Line, lines: list[Line]) -> bool:
    """Whether the line is a few words at the foot or in a corner, half as high as the main text."""
    aside = line.top > 0.85 * len(line.pixels) or _is_small_in_a_corner(line)
    main = max(lines, key=lambda other: other.width)
    return aside and len(line.text.split()) <= 4 and line.height < 0.6 * main.height


def _is_faint(line: Line, lines: list[Line]) -> bool:
    """Whether the line is grey, and is a few words or holds a stamp, even among misread words."""
    main = max(lines, key=lambda other: other.length * other.contrast)
    if has_stamp(line.text):
        return line.contrast < 0.7 * main.contrast and line.height < main.height
    return len(line.text.split()) <= 4 and line.contrast < 0.6 * main.contrast


def _names(lines: list[Line], furniture: set[Line]) -> set[Line]:
    """What comes before a handle, and what looks like a name by an avatar or in a title bar."""
    handles = [line for line in furniture if is_handle(line.text)]
    rest = [line for line in lines if line not in furniture]
    names = {line for line in rest if any(_owns(line, handle) for handle in handles)}
    for line in rest[:-1]:
        if could_be_a_name(line.text):
            height, width, _ = line.pixels.shape
            in_title_bar = height > 1.5 * width and line.bottom < 0.12 * height
            above = [other for other in lines if other.y < line.top and _is_below(line, other)]
            if in_title_bar or (_has_avatar(line) and not any(map(_has_avatar, above))):
                names.add(line)
    return names


def _owns(line: Line, handle: Line) -> bool:
    """Whether the handle stands below or after the line, as it does with a display name."""
    aligned = abs(handle.left - line.left) < line.height
    below = aligned and handle.y > line.y and _is_below(handle, line)
    likely = handle.contrast < 0.9 * line.contrast or could_be_a_name(line.text)
    return likely and (below or _is_left_of(line, handle))


def _has_avatar(line: Line) -> bool:
    """Whether a shape fills the place left of a line that is on the page, not in a bubble."""
    left, right = (max(0, round(line.left - step * line.height)) for step in (1.6, 0.6))
    rows = line.pixels[round(line.y) : round(line.bottom), :right]
    if left == right or not rows.size:
        return False
    differs = np.abs(rows - np.median(line.crop, axis=(0, 1))).max(2) > 12
    in_bubble = differs[:, : left // 4 + 1].mean() > 0.9
    return bool(differs[:, left:].mean() > 0.5 and not in_bubble)
