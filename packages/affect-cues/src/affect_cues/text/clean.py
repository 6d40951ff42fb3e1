"""The one normaliser that every text cue and text encoder reads through."""

import re
import unicodedata
from functools import lru_cache

import regex

from .english import split_joined
from .typed import as_typed

PAUSE = "\0"
PARAGRAPH = 3 * PAUSE  # a hashtag at the start of a line has two

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ′´`", "'")
    | dict.fromkeys("“”„‟″", '"')
    # Invisible marks: soft hyphen, zero-width space, direction marks, word joiner, BOM, and the
    # selectors of an emoji's text or colour form.
    | dict.fromkeys("\xad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff\ufe0e\ufe0f", "")
)
# NFKC turns these emoji into letters, and ™ would count as two capitals.
_KEEP_FORM = re.compile("([™ℹⓂ㊗㊙🈂🈚🈯🈲-🈺🉐🉑])")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
# Only decoration piles up this many accents, and NFKC would sort them in quadratic time.
_PILED_MARKS = regex.compile(r"\p{Grapheme_Extend}{20,}")

_LINK = re.compile(
    r"""
    (?: https?:// | \bwww\.(?=\w)
      | (?<![\w.@-]) (?:[\w+-]{1,64}[.@]){1,5} (?:com|org|net|edu|gov|co\.uk) \b  # or e-mail
      | (?<![\w.@-]) (?:[\w-]{1,64}\.){1,5} (?:co|ly|be|me|tv|io|gl|gd|fm) /
    ) (?: [!-~]* [a-z0-9/=#_-] )? (?:\.\.\.$)?
    | \b (?: https?:?/? | htt? | h ) \.\.\.$  # what is left of a link in a post that was cut short
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_MENTION = re.compile(
    r"(?:\b(?:RT|MT) ?|(?<!\S)\.|(?<![\w@]))@\w+(?:\.\w+)*(?:@[\w-]+(?:\.[\w-]+)+)?"
    r"(?:'s\b|:(?!\S))?"
)
_RETWEET = re.compile(r"\ART\b:?")
_HASHTAG = regex.compile(r"#(?=\w*\p{L})([\p{L}\d_]\w*)")
_TAG_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}\p{Ll}+|\d+(?:st|nd|rd|th)?|[^\W\d_\p{Lu}]+")
_LONGEST_TAG = 100


def clean_text(text: str) -> str:
    """Give a post as plain words, with its case, punctuation and emoji kept.

    Garbled characters are repaired. Markup, placeholders, links, e-mail addresses, mentions and
    retweet marks go. Hashtags are split into words, quotes are straightened, styled letters become
    plain ones, and each run of white space becomes one space.

    - Markup is HTML's tags, Markdown's marks and pictures, and Telegram's lists of pieces. `<3`,
      `f**k` and `^_^` are not markup.
    - A placeholder is a line such as `[deleted]`, `[removed]` or `<Media omitted>`.
    - Backslash escapes that were written out are decoded, unless the text holds a Windows path.
    - A hashtag without capitals is split only if every piece is a known word.
    - Full-width punctuation becomes plain, and invisible marks such as U+FE0F are ignored.

    >>> clean_text("RT @sam: queue again &amp; again #WorstDayEver https://t.co/x1")
    'queue again & again Worst Day Ever'
    """
    return clean_with_pauses(text).replace(PAUSE, "")


def clean_with_pauses(text: str) -> str:
    """As `clean_text`, with `PAUSE` before the first word of each hashtag and each later line.

    After a blank line the mark is `PARAGRAPH`.
    """
    return clean_typed(as_typed(text))


def clean_typed(text: str) -> str:
    """`clean_with_pauses`, for what has been through `as_typed`."""
    text = _UNPRINTABLE.sub(" ", text).translate(_PLAIN)
    parts = _KEEP_FORM.split(_PILED_MARKS.sub("", text))
    parts[::2] = (unicodedata.normalize("NFKC", part) for part in parts[::2])
    text = _LINK.sub(" ", "".join(parts).strip())
    text = _RETWEET.sub(" ", _MENTION.sub(" ", text))
    text = _HASHTAG.sub(lambda found: f" {PAUSE}{_tag_words(found[1])}", text)
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines()).strip("\n")
    return re.sub("\n\n+", f" {PARAGRAPH}", lines).replace("\n", f" {PAUSE}")


@lru_cache(maxsize=4096)
def _tag_words(tag: str) -> str:
    if len(tag) > _LONGEST_TAG:
        return tag
    parts = _TAG_PART.findall(tag)
    if sum(part.isalpha() for part in parts) == 1:  # the writer marked no gaps between words
        parts = [word for part in parts for word in split_joined(part)]
    return " ".join(parts)
