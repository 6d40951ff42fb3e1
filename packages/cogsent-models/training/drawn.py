"""Pictures with words in them, drawn with matplotlib's fonts. A seed always gives the same picture.

Names, times and counts are made up. A character that the font lacks is drawn as an empty box.
"""

from functools import cache
from pathlib import Path
from random import Random

import matplotlib
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
SANS, BOLD = "DejaVuSans", "DejaVuSans-Bold"
CARD_FONTS = (SANS, BOLD, "DejaVuSerif", "DejaVuSerif-Italic", "STIXGeneral", "STIXGeneralItalic")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
PHONES = ((1170, 2532), (1080, 2340), (750, 1334), (720, 1600))
# Paper, ink, the grey of furniture, and a chat bubble
LIGHT = (("#ffffff", "#0f1419", "#536471", "#e9e9eb"), ("#f5f1ea", "#202124", "#70757a", "#d9fdd3"))
DARK = (("#000000", "#e7e9ea", "#71767b", "#26252a"), ("#15202b", "#f7f9f9", "#8b98a5", "#005c4b"))
BLUE = "#1d9bf0"


def screenshot(text, seed, dark=None):
    """A tweet, a chat or a review: cropped, or one time in three a whole phone screen."""
    random = Random(seed)
    layout = random.choice([_tweet, _tweet, _timeline, _chat, _review])
    by_chance = random.random() < 0.4
    colours = random.choice(DARK if (by_chance if dark is None else dark) else LIGHT)
    phone = random.random() < 1 / 3
    width, height = random.choice(PHONES) if phone else (random.randint(480, 1200), 0)
    page = Page(width, width / random.uniform(22, 27 if phone else 36), colours, random)
    if phone:
        page.write(page.clock()[:-3], 2, 0.9, font=BOLD)
        page.write(f"{random.choice(['5G', 'LTE'])}  {random.randint(5, 99)}%", -1, 0.8)
        page.y += 2
        page.write("←", 1, 1.2)
        title = {_chat: "Messages", _review: "Reviews"}.get(layout, "Post")
        page.write(title, page.width / 2 - 2, 1.1, font=BOLD)
        page.y += 3
    layout(page, text)
    height = max(height, round((page.y + (4 if phone else 0.5)) * page.em))
    if phone:
        page.y = height / page.em - 2.5
        prompts = {_chat: "Type a message", _review: "Write a review"}
        page.write(prompts.get(layout, "Post your reply"), 2, 0.95, page.grey)
    picture = Image.new("RGB", (width, height), page.paper)
    picture.paste(page.image)
    return picture


def meme(text, photo, seed):
    """Outlined text at the top and bottom of the photo, or one time in four a caption above it."""
    random = Random(seed)
    image = _resized(photo, random.randint(500, 900))
    width, height = image.size
    if random.random() < 0.25:
        font, lines = _fitted(text, SANS, width / random.uniform(16, 24), width * 0.94, height / 2)
        bar = round(font.size * (1.25 * len(lines) + 1))
        image = ImageOps.expand(image, (0, bar, 0, 0), "white")
        _lines(image, lines, font, (width * 0.03, font.size / 2), "la", fill="black")
        return image
    words = (text.upper() if random.random() < 0.8 else text).split()
    middle, size = (len(words) + 1) // 2, width / random.uniform(10, 16)
    for half, at_top in (words[:middle], True), (words[middle:], False):
        font, lines = _fitted(" ".join(half), BOLD, size, width * 0.94, height * 0.3)
        top = height * 0.02 if at_top else height * 0.98 - 1.25 * font.size * len(lines)
        outline = {"stroke_width": max(1, font.size // 14), "stroke_fill": "black"}
        _lines(image, lines, font, (width / 2, top), "ma", fill="white", **outline)
    return image


def quote_card(text, seed):
    """Centred text on a plain or graded ground, sometimes with a small name or site below."""
    random = Random(seed)
    width = random.randint(500, 1080)
    height = round(width * random.choice([0.56, 0.75, 1, 1, 1.25]))
    dark = random.random() < 0.5
    ends = [_colour(random, dark) for _ in range(random.randint(1, 2))]
    image = ImageOps.colorize(Image.linear_gradient("L").resize((width, height)), ends[0], ends[-1])
    name, size = random.choice(CARD_FONTS), width / random.uniform(11, 20)
    font, lines = _fitted(text, name, size, width * 0.8, height * 0.65)
    ink, top = "white" if dark else "#222222", (height - 1.25 * font.size * len(lines)) / 2
    _lines(image, lines, font, (width / 2, top), "ma", fill=ink)
    number = random.randint(1000, 9999)
    credit = random.choice(["", f"@user{number}", f"quotes{number}.example.com"])
    _lines(image, [credit], _font(SANS, width / 45), (width / 2, height * 0.92), "ma", fill=ink)
    return image


def watermarked(photo, text, seed):
    """The photo with small text in a corner, or one time in four faint text across its middle."""
    random = Random(seed)
    image = _resized(photo, random.randint(500, 1000))
    width, height = image.size
    mask = Image.new("L", image.size)
    name = random.choice(CARD_FONTS)
    if random.random() < 0.25:
        font, lines = _fitted(text, name, width / random.uniform(12, 20), width * 0.8, height / 4)
        _lines(mask, lines, font, (width / 2, height * 0.45), "ma", fill=random.randint(50, 100))
        mask = mask.rotate(random.choice([0, 0, 30]), Image.Resampling.BICUBIC)
    else:
        font, lines = _fitted(text, name, width / random.uniform(30, 50), width * 0.4, height / 8)
        x, anchor = random.choice([(width * 0.02, "la"), (width * 0.98, "ra")])
        bottom = height * 0.98 - 1.25 * font.size * len(lines)
        y = random.choice([height * 0.02, bottom, bottom])
        _lines(mask, lines, font, (x, y), anchor, fill=random.randint(130, 255))
    image.paste("white", mask=mask)
    return image


def with_sign(photo, text, seed):
    """The photo with a board somewhere in the scene, a little turned, skewed and out of focus."""
    random = Random(seed)
    image = _resized(photo, random.randint(500, 1000))
    width, height = 480, random.randint(120, 240)
    dark = random.random() < 0.6
    ink = _colour(random, not dark)
    board = Image.new("RGBA", (width, height), _colour(random, dark))
    ImageDraw.Draw(board).rectangle((4, 4, width - 5, height - 5), outline=ink, width=4)
    font, lines = _fitted(text, random.choice(CARD_FONTS), 90, width * 0.88, height * 0.8)
    top = (height - 1.25 * font.size * len(lines)) / 2
    _lines(board, lines, font, (width / 2, top), "ma", fill=ink)
    skew = random.uniform(0, height / 4)
    corners = (0, 0, 0, height, width, height + skew, width, -skew)
    board = board.transform(board.size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC)
    board = board.rotate(random.uniform(-10, 10), Image.Resampling.BICUBIC, expand=True)
    board.thumbnail((image.width * random.uniform(0.15, 0.38), image.height * 0.4))
    board = board.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 0.9)))
    x = random.uniform(0.05, 0.95) * (image.width - board.width)
    y = random.uniform(0.1, 0.7) * (image.height - board.height)
    image.paste(board, (round(x), round(y)), board)
    return image


class Page:
    """A screen that is filled from the top. Lengths are in units of the body text's size."""

    def __init__(self, pixels, em, colours, random):
        self.paper, self.ink, self.grey, self.bubble = colours
        self.em, self.width, self.y, self.random = em, pixels / em, 0.8, random
        self.image = Image.new("RGB", (pixels, 3 * pixels), self.paper)
        self.draw = ImageDraw.Draw(self.image)
        number = random.randint(1000, 9999)
        self.name, self.handle = f"User {number}", f"@user{number}"

    def write(self, text, x, size=1, colour=None, font=SANS):
        """One line, and where it ends. A negative x counts from the right edge."""
        font, anchor = _font(font, size * self.em), "ra" if x < 0 else "la"
        place = x % self.width * self.em, self.y * self.em
        self.draw.text(place, text, colour or self.ink, font, anchor)
        return x + font.getlength(text) / self.em

    def body(self, text, x, right=1, bubble=False):
        font = _font(SANS, self.em)
        lines = _wrapped(text, font, (self.width - x - right) * self.em)
        if bubble:
            end = x + max(map(font.getlength, lines), default=0) / self.em
            box = x - 0.7, self.y - 0.5, end + 0.7, self.y + 1.35 * len(lines) + 0.4
            self.draw.rounded_rectangle([side * self.em for side in box], self.em, self.bubble)
        for line in lines:
            self.write(line, x)
            self.y += 1.35
        self.y += 0.8

    def row(self, items, x):
        for index, item in enumerate(items):
            self.write(item, x + index * (self.width - x) / len(items), 0.85, self.grey)
        self.y += 1.9

    def rule(self):
        self.draw.line([side * self.em for side in (1, self.y, self.width - 1, self.y)], self.grey)
        self.y += 0.7

    def avatar(self):
        box = [side * self.em for side in (1, self.y, 3.5, self.y + 2.5)]
        self.draw.ellipse(box, tuple(self.random.randint(60, 220) for _ in range(3)))

    def clock(self):
        hour, minute = self.random.randint(1, 12), self.random.randint(0, 59)
        return f"{hour}:{minute:02} {self.random.choice(['AM', 'PM'])}"

    def date(self):
        day, year = self.random.randint(1, 28), self.random.randint(2012, 2025)
        month = self.random.choice(MONTHS)
        return self.random.choice([f"{month} {day}, {year}", f"{day} {month} {year}"])

    def count(self):
        number = self.random.randint(2, 999)
        return self.random.choice([f"{number}", f"{number / 10}K", f"{number * 9:,}"])


def _tweet(page, text):
    page.avatar()
    page.write(page.name, 4.2, font=BOLD)
    page.write(page.random.choice(["Follow", "Following", "···"]), -1, 0.9, BLUE, BOLD)
    page.y += 1.3
    page.write(page.handle, 4.2, 0.9, page.grey)
    page.y += 2.2
    page.body(text, 1)
    tail = page.random.choice(["", " · Twitter for iPhone", f" · {page.count()} Views"])
    page.row([f"{page.clock()} · {page.date()}{tail}"], 1)
    page.rule()
    page.row([f"{page.count()} Retweets   {page.count()} Likes"], 1)
    if page.random.random() < 0.5:
        page.rule()
        page.row(["Reply", "Retweet", "Like", "Share"], 1)


def _timeline(page, text):
    page.avatar()
    end = page.write(page.name, 4.2, font=BOLD)
    page.write(f"{page.handle} · {page.random.randint(1, 23)}h", end + 0.4, 1, page.grey)
    page.y += 1.5
    page.body(text, 4.2)
    page.row([f"{icon} {page.count()}" for icon in "○⇄♡"], 4.2)


def _chat(page, text):
    page.avatar()
    page.write(page.name, 4.2, font=BOLD)
    page.y += 1.3
    page.write(page.random.choice(["online", "Active now", ""]), 4.2, 0.75, page.grey)
    page.y += 1.8
    page.rule()
    page.write(f"Today {page.clock()}", page.width / 2 - 3, 0.75, page.grey)
    page.y += 2
    x = page.random.choice([1.7, 6])
    page.body(text, x, 7.7 - x, bubble=True)
    page.row([page.random.choice(["Delivered", f"Read {page.clock()}", page.clock()])], x)


def _review(page, text):
    page.avatar()
    page.write(page.name, 4.2, font=BOLD)
    page.y += 1.3
    page.write(f"{page.random.randint(2, 90)} reviews", 4.2, 0.8, page.grey)
    page.y += 1.9
    end = page.write(("★" * page.random.randint(1, 5)).ljust(5, "☆"), 1, 1, "#f5a623")
    ago = f"{page.random.randint(2, 11)} {page.random.choice(['days', 'weeks', 'months'])} ago"
    page.write(page.random.choice([ago, page.date()]), end + 0.8, 0.85, page.grey)
    page.y += 1.8
    page.body(text, 1)
    if page.random.random() < 0.5:
        page.row([f"{page.random.randint(2, 90)} people found this helpful"], 1)
    page.row(["Helpful", "Share", "Report"], 1)


def _font(name, size):
    return _loaded(name, max(6, round(size)))


@cache
def _loaded(name, size):
    return ImageFont.truetype(FONTS / f"{name}.ttf", size, layout_engine=ImageFont.Layout.BASIC)


def _wrapped(text, font, width):
    lines = []
    for word in text.split():
        if lines and font.getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _fitted(text, name, size, width, height):
    """The largest font up to `size` in which the text fits a box, and its lines."""
    while True:
        font = _font(name, size)
        lines = _wrapped(text, font, width)
        widest = max(map(font.getlength, lines), default=0)
        if size <= 6 or (widest <= width and 1.25 * font.size * len(lines) <= height):
            return font, lines
        size *= 0.92


def _lines(image, lines, font, place, anchor, **style):
    draw, (x, y) = ImageDraw.Draw(image), place
    for index, line in enumerate(lines):
        draw.text((x, y + 1.25 * font.size * index), line, font=font, anchor=anchor, **style)


def _resized(photo, side):
    return ImageOps.contain(photo.convert("RGB"), (side, side))


def _colour(random, dark):
    return tuple(random.randint(*((0, 110) if dark else (190, 255))) for _ in range(3))
