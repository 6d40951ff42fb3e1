"""What each note in a post's status means, and what to do about it."""

import re

_LEFT_OUT = {  # a pattern, what happened and what to do; the first that matches counts
    r"^no text": ("It is blank, or only links and mentions", "If it has words, check the column."),
    r"^no (picture|video)$": ("The post has none", "Nothing needs doing, unless you expected one."),
    r"not uploaded|ambiguous": ("No one upload has that name", "Upload the whole folder."),
    r"not found": ("No file lies at that path", "Check the path, or add --picture-folder."),
    r"no permission": ("The file may not be read", "Change its permissions."),
    r"^video is a web address": ("Clips are not downloaded", "Save it as a file."),
    r"^picture not downloaded": ("Fetching it failed", "Try again later, or save it as a file."),
    r"web address": ("The picture was not fetched", "Add --download to fetch it."),
    r"limit|not enough memory": ("It is too large to read", "Use a smaller copy."),
    r"^text in no known": ("It looks like a code or garbled letters", "Check the encoding."),
    r"^few known words": ("This model knows only English", "Use the shipped model for this text."),
    r"^encoder for other": ("The text is not English", "Run it again while you are online."),
    r"illegible": ("Its words are blurred or in an unknown script", "Type them in as the text."),
    r"picture|video|array": ("The file could not be read", "Check that it opens, or replace it."),
    r"": ("That part could not be read", "Check it in your table."),
}
_UNDATED = "The post counts everywhere but over time."
_OTHERS = {
    r"^no answer": "Nothing could be scored. Download the model and its encoders again.",
    r"^no (speech|face)|^nothing in the video": "The clip has nothing of that kind to read. Add a "
    "text if you know what it says.",
    r"speech not understood": "Those words were too unclear, and were left out. The voice still "
    "counts. Add a text if you know what was said.",
    r"^middle of a text|^text cut": "Only a part of it was read. Split it if all of it matters.",
    r"^only the first": "The other clips were not read. Give each a row of its own.",
    r"^video (cut off|damaged)$": "Only the part that could be decoded counts. Get a whole copy.",
    r"^this model reads no": "Its training posts had none, so they were ignored. Train it on posts "
    "that have them, or use the shipped model.",
    r"^an exported model": "The rest of the post counts. Use the model that it was made from.",
    r"^time not understood": f"{_UNDATED} Write the time as 2024-12-31 18:30.",
    r"^date far": f"{_UNDATED} Check whether its year is mistyped.",
    r"^date without a day": f"{_UNDATED} Add the day, as the other dates have one.",
}
_ADVICE = _OTHERS | {
    pattern: f"{cause}, so only the rest of the post counts. {cure}"
    for pattern, (cause, cure) in _LEFT_OUT.items()
}


def with_advice(note: str) -> str:
    advice = next(own for pattern, own in _ADVICE.items() if re.search(pattern, note))
    return f"{note[:1].upper()}{note[1:]}. {advice}"
