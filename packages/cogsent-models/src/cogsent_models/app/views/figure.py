"""An explanation as a PNG, which Typst lays out from `figure.typ`."""

import json
import shutil
import unicodedata
from io import BytesIO
from operator import mul
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import regex
import typst
from PIL import Image

from cogsent_models.app.views import wording
from cogsent_models.app.views.wording import Wording, short, tint
from cogsent_models.explanation.findings import Findings

_EMOJI = regex.compile(r"(?![©®™])(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])(\X)\1*")
_UNSEEN = regex.compile(r"[\p{Cc}\p{Cf}\p{Cs}\p{Variation_Selector}]|(?<=\p{M}{3})\p{M}")
_AS_IS = (
    "verdict",
    "notes",
    "words_note",
    "regions_note",
    "faces",
    "outline",
    "baseline",
    "cues",
    "fusion",
)


def draw(explanation: Findings) -> Image.Image:
    data = _data(explanation, shown := Wording(explanation))
    with TemporaryDirectory() as folder:
        if explanation.picture is not None:
            picture = _veiled(Image.fromarray(explanation.picture), shown)
            picture.save(Path(folder, "picture.png"))
            data["pixels"] = picture.size
        template = shutil.copyfile(Path(__file__).with_suffix(".typ"), Path(folder, "main.typ"))
        inputs = {"data": json.dumps(drawable(data))}
        drawn = typst.compile(template, sys_inputs=inputs, format="png", ppi=108)
    return Image.open(BytesIO(drawn)).convert("RGB")


def _veiled(picture: Image.Image, shown: Wording) -> Image.Image:
    scale = min(615 / picture.width, 435 / picture.height)
    size = max(36, round(scale * picture.width)), max(36, round(scale * picture.height))
    veil = Image.new("L", size, round(255 * wording.VEIL) if shown.regions else 0)
    for region in shown.regions:
        left, top, right, bottom = map(round, map(mul, region.box, size * 2))
        veil.paste(0, (left, top, right, bottom))
    return Image.composite(Image.new("RGB", size, "white"), picture.resize(size), veil)


def _data(e: Findings, shown: Wording) -> dict[str, Any]:
    colour, colours, points = shown.colour, shown.colours, shown.units.change
    return {name: getattr(shown, name) for name in _AS_IS} | {
        "answer": (shown.answer, shown.detail, colour(1)),
        "hourglass": shown.hourglass,
        "proof": shown.proof,
        "stripe": [(share, colours[name]) for name, share in shown.stripe.items()],
        "shares": [(name, f"{share:.0%}", colours[name]) for name, share in shown.shares],
        "leftwards": bool(regex.match(r"\P{L}*(?=\p{L})[\p{bc=R}\p{bc=AL}]", e.text)),
        "spans": [(t, tint(colour(s), s) if s else None) for t, s in shown.spans() if e.words],
        "words": [
            (short(w.text), shown.units.weight(w.weight), colour(w.weight)) for w in shown.words
        ],
        "rings": [face.box for face in e.faces],
        "bars": [(label, x / shown.widest, points(x), colour(x)) for label, x in shown.bars],
        "sides": [(f"{side}:", name, colours[name]) for side, name in shown.sides],
        "course": [(*own, colours[own.prediction]) for own in shown.course],
        "speaker": shown.speaker,
        "caveats": (wording.CUES_NOTE, wording.FUSION_NOTE),
    }


def drawable(value: Any) -> Any:
    """In every string, name the emoji, drop what has no shape, and let long words break."""
    if isinstance(value, dict):
        return {key: drawable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [drawable(item) for item in value]
    if not isinstance(value, str):
        return value
    text = _UNSEEN.sub("", _EMOJI.sub(_name, regex.sub(r"\s+", " ", value)))
    return regex.sub(r"(?:(?!\s)\X){22}(?=\S)", "\\g<0>\N{ZERO WIDTH SPACE}", text)


def _name(emoji: regex.Match[str]) -> str:
    names = [unicodedata.name(character, "emoji") for character in emoji[1]]
    if names[0].startswith("REGIONAL INDICATOR"):
        return f"[flag {''.join(name[-1] for name in names[:2])}]"
    return f"[{names[0].lower()}]"
