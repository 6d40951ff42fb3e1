"""The reference page, made from the definitions that name the columns."""

from dataclasses import astuple

from .image import colour, face, structure
from .text import aff, lex, sty
from .versioning import cue_set
from .video import face as speaker
from .video import voice

SECTIONS = {
    "`aff`: emotions of the text": aff.CUES,
    "`lex`: words": lex.CUES,
    "`sty`: style": sty.CUES,
    "`face`: facial expressions": face.CUES,
    "`chr`: colour and light": colour.CUES,
    "`str`: structure": structure.CUES,
    "`speaker`: the speaker's face in a clip": speaker.CUES,
    "`voice`: the sound of a clip": voice.CUES,
}
OTHER_COLUMNS = {
    "n_words": "Number of words, without emoji, numbers, links and mentions",
    "known_share": "Share of the words that are known as English; 1 if there are none",
    "n_faces": "Number of faces in the picture",
    "n_people": "Number of people whose faces were followed through the clip",
    "seconds": "Length of the clip",
    "status": "`ok`, or what was wrong with the post",
}
PAPER = "CogSent: Cognition-Driven Multimodal Sentiment Analysis Through Fast–Slow Thinking"


def reference_page() -> str:
    """Each cue's name, meaning, range and source, in Markdown."""
    lines = [
        "# Cue reference",
        "",
        f"The cues of the set `{cue_set()}`, in column order. `affect-cues reference` prints this.",
        f'The source CogSent is the paper "{PAPER}".',
    ]
    for title, cues in SECTIONS.items():
        lines += ["", f"## {title}", "", _row("column", "meaning", "range", "source")]
        lines.append(_row(*["---"] * 4))
        lines += [_row(f"`{cue.name}`", *astuple(cue)[1:]) for cue in cues]
    lines += ["", "## Other columns", "", _row("column", "meaning"), _row("---", "---")]
    lines += [_row(f"`{name}`", meaning) for name, meaning in OTHER_COLUMNS.items()]
    return "\n".join(lines) + "\n"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
