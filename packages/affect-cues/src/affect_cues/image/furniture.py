"""What apps and publishers write around an author's words, as patterns for whole lines."""

import re

MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)(?![a-z])\.?"
)
DATE = (
    rf"({MONTH} ?\d\d?|\d\d? ?{MONTH})(,? ?\d{{4}}|,? \d\d\b(?!:))?|{MONTH} \d{{4}}"
    r"|\d{1,4}[/.-]\d\d?[/.-]\d{2,4}"
)
CLOCK = r"\d\d?:\d\d( ?[ap]\.?m\b)?"
AGE = (
    r"(\d+ ?|\ban? )?(second|sec|minute|min|hour|hr|day|week|month|year)s? ago"
    r"|\b\d\d? ?(s|m|h|d|w|y|mins?|hrs?)\b|just now"
)
NUMBER = r"\d[\d.,]*( ?[km]\b)?"
COUNTED = (
    r"(retweet|repost|quote( tweet)?|like|favou?rite|view|comment|share|bookmark|review|photo"
    r"|follower|note|point|star)s?|repl(y|ies)"
)
HANDLE = r"@ ?\w+"
STAMP = rf"{CLOCK}|{DATE}|{AGE}"
# Seldom anything but an app's
SURE = (
    rf"{STAMP}|{HANDLE}|{NUMBER} ?({COUNTED})\b|(via )?twitter (for \w+|web \w+)"
    r"|\w+ (people|person) found this helpful|verified purchase|reviewed in .* on|replying to"
    r"|(post|tweet) your reply|(type|write|add|send) a (message|review|comment|reply)"
    r"|(translate|view) (tweet|post|translation)|(show|view|see) (this thread|more|all)"
    r"|active now|last seen|local guide|text message|imessage|out of 5 stars"
)
# An app's only on a screen that has other furniture
LIKELY = (
    rf"\b({COUNTED}|follow(ing)?|subscribe|tweet|post|thread|messages?|details|more|expand|report"
    r"|helpful|send|sent|delivered|read|seen|edited|online|back|home|search|today|yesterday|at"
    r"|notifications|promoted|sponsored"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun"
    rf"|lte|[345]g|verizon|at&t|t-mobile|sprint|vodafone)\b|{NUMBER}"
)
PARTS = re.compile(f"{SURE}|{LIKELY}", re.IGNORECASE)
SURE_PART = re.compile(SURE, re.IGNORECASE)
STAMP_PART = re.compile(rf"({CLOCK})\W+({DATE})|{NUMBER} ?({COUNTED})\b", re.IGNORECASE)
HANDLE_LINE = re.compile(rf"\W*{HANDLE}\W*(({STAMP}|follow(ing)?)\W*)?", re.IGNORECASE)
BYLINE = re.compile(
    rf".{{1,50}}({HANDLE}[ .…·•-]+|[·•] ?)({STAMP})\W*|replying to @.*|.{{1,30}} retweeted",
    re.IGNORECASE,
)
NOTICE = re.compile(
    r"©|^\(c\) |copyright \d|all rights reserved|^(photo|image|credit|source)( by\b|s?:)",
    re.IGNORECASE,
)
SITE = re.compile(
    r"((visit|via|from|by|made with) )?\W*(www\.\S+|\S+\.(com|net|org|co|me|tv|io)(/\S*)?"
    r"|shutterstock|getty ?images|istock|alamy( stock photo)?|dreamstime|depositphotos|123rf"
    r"|adobe stock|imgflip|memegenerator|mematic|9gag|ifunny)[\W\d]*",
    re.IGNORECASE,
)


def is_furniture(text: str) -> bool:
    """Whether the line is only stamps, counts and buttons, or a name with a stamp.

    >>> is_furniture("9:41 AM · 3 Mar 2021"), is_furniture("See you at 9:41 AM")
    (True, False)
    """
    rest = PARTS.sub(" ", text)
    return bool(BYLINE.fullmatch(text)) or not re.search(r"[^\W\d_]{2}|[!?]", rest)


def shows_a_screen(text: str) -> bool:
    """Whether the line is furniture that a meme or a card would hardly have."""
    return is_furniture(text) and bool(SURE_PART.search(text))


def has_stamp(text: str) -> bool:
    """Whether the line holds a time with a date, or a count of likes or the like."""
    return bool(STAMP_PART.search(text))


def is_handle(text: str) -> bool:
    return bool(HANDLE_LINE.fullmatch(text))


def is_credit(text: str) -> bool:
    """Whether the line is a short notice of copyright, a site's name or a handle."""
    notice = len(text.split()) <= 8 and NOTICE.search(text)
    return bool(notice or SITE.fullmatch(text)) or is_handle(text)


def could_be_a_name(text: str) -> bool:
    """Whether the line is a few capitalised words, or one word, and perhaps a handle."""
    text = re.sub(rf"{HANDLE}$", "", text).strip()
    words = text.split()
    capitals = len(words) == 1 or not any(word[0].islower() for word in words)
    return 0 < len(words) <= 4 and capitals and not re.search(r"[!?,:@]|\w\w\.$", text)
