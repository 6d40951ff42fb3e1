"""Undo what platforms and their exports do to a text, so that the author's own words are left."""

import html
import json
import re
import unicodedata

_ENTITY = re.compile(r"&(?:amp;){0,2}(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
_LINE_BREAK = re.compile(r"(?:\\{1,2}r)?\\{1,2}n")
_CODE_POINTS = re.compile(r"(?:\\u[\da-fA-F]{4})+")
_WINDOWS_PATH = re.compile(r"(?<![^\s\"'(])[C-H]:\\(?!n\\n)")

# Only HTML's own tags go, so that "<3", "a<b" and "<sarcasm>" stay.
_TAG_END = r"""(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|\s+(?:hidden|controls))*\s*/?>"""
_BLOCK_TAG = re.compile(
    rf"</?(?:p|br|hr|div|ul|ol|li|h[1-6]|blockquote|pre|table|t[rdh]|body|html){_TAG_END}", re.I
)
_INLINE_TAG = re.compile(
    rf"</?(?:a|span|[bius]|em|strong|del|code|su[bp]|small|font|img|wbr){_TAG_END}"
    r"|<!--[^<>]*-->",
    re.I,
)

_TARGET = r"""\((?:[^\s()\[\]]|\([^\s()\[\]]*\))+(?: "[^"\n\[]*")?\)"""
_MARKDOWN_PICTURE = re.compile(rf"!\[[^\[\]\n]*\]{_TARGET}")
_MARKDOWN_LINK = re.compile(rf"\[([^\[\]\n]+)\](?=\((?:\w+:|/|www\.)){_TARGET}")
# A pair of marks must hug words, so that "f**k", "5*" and "^_^" stay.
_EMPHASIS = re.compile(
    r"(?<![\w*@#/\\])(\*{1,3}|_{1,3}|~{1,2}|\|\||`)(?=[*_\"']{0,3}[^\W_])((?:(?!\1).)+)(?<!\s)\1"
    r"(?![\w*])"
)
_SPOILER = re.compile(r">!((?:(?!>!|!<).)+)!<")
_LINE_MARK = re.compile(r"^(?:(?:#{1,6}|[*+•-]|>+) +)+(?=[^\W\d])|^>+(?=[^\W\d_]{2})", re.M)
_ESCAPED_MARK = re.compile(r"\\([*\[\]#!.>~-]|(?<=\w\\)_)")

_SMALL_CAPITALS = {
    ord(letter): name[-1].lower()
    for letter in map(chr, (*range(0x250, 0x2B0), *range(0x1D00, 0x1D23), 0xA730, 0xA731, 0xA7AF))
    if re.fullmatch("LATIN LETTER SMALL CAPITAL .", name := unicodedata.name(letter))
}
_LOOK_ALIKES = str.maketrans("ǫғ", "qf")  # real letters, unless they stand among small capitals
_DRAWN_LINES = dict.fromkeys([0x305, 0x332, 0x333, 0x335, 0x336, 0x337, 0x35F])

_MEDIA = "media|image|photo|picture|video|audio|gif|sticker|document|contact card"
_PLACEHOLDER = re.compile(
    rf"""^[^\S\n]* \u200e? (?:
        \[\ ? (?:deleted|removed) (?:\ by\ [^\]\n]{{1,100}})? \ ?\]
      | \[ (?:{_MEDIA}|(?:content\ )?unavailable) \]
      | <? (?:{_MEDIA})\ omitted >?
      | < (?:Medien\ ausgeschlossen|Multimedia\ omitido|Médias\ omis|Mídia\ oculta|Media\ omessi) >
      | <attached:\ [^<>\n]+> | \S+\ \(file\ attached\)
      | (?:This\ message\ (?:was|has\ been)\ deleted|You\ deleted\ this\ message) \.?
      | This\ (?:tweet|post)\ (?:is\ unavailable|was\ deleted\ by\ the\ \w+\ author) \.?
        (?:\ Learn\ more\.?)?
    ) [^\S\n]* $ | \u200e? <This\ message\ was\ edited>""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


def as_typed(text: str) -> str:
    """The text without garbling, escapes, markup, decorated letters and platforms' placeholders.

    >>> as_typed("<p>It isnâ€™t **good**</p>"), as_typed("[deleted]")
    ('It isn’t good', '')
    """
    if "\\" in text and not _WINDOWS_PATH.search(text):
        text = _CODE_POINTS.sub(lambda found: json.loads(f'"{found[0]}"'), text)
        text = _ESCAPED_MARK.sub(r"\1", _LINE_BREAK.sub("\n", text))
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]};"), text)
    if not text.isascii():
        text = _plain_letters(text)
    if "<" in text:
        text = _without_html(text)
    return _PLACEHOLDER.sub("", _without_markdown(text))


def _plain_letters(text: str) -> str:
    from ftfy import fix_encoding

    text = fix_encoding(text).translate(_DRAWN_LINES)
    plain = text.translate(_SMALL_CAPITALS)
    if plain == text:
        return text
    return re.sub(r"\bɪ\b", "I", text).translate(_SMALL_CAPITALS | _LOOK_ALIKES)


def _without_html(text: str) -> str:
    bare = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", text))
    return text if bare == text else bare.strip()


def _without_markdown(text: str) -> str:
    if "](" in text:
        text = _MARKDOWN_LINK.sub(r"\1", _MARKDOWN_PICTURE.sub("", text))
    text = _LINE_MARK.sub("", _SPOILER.sub(r"\1", text))
    if any(mark in text for mark in "*_~|`"):
        text = _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text))  # one may stand inside another
    return text
