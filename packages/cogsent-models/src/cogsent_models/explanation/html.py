"""An explanation as HTML."""

import base64
import io

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from cogsent_models.explanation import wording
from cogsent_models.explanation.explanation import Explanation

_TEMPLATES = Environment(
    loader=PackageLoader("cogsent_models", "explanation"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def fragment(explanation: Explanation, picture_size: int) -> str:
    pixels = explanation.picture
    return _TEMPLATES.get_template("explanation.html").render(
        e=explanation,
        shown=wording.Wording(explanation),
        wording=wording,
        picture=None if pixels is None else _data_address(pixels, picture_size),
    )


def page(explanation: Explanation) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<title>CogSent explanation</title>\n<body style="max-width: 60rem; margin: 1rem auto">\n'
        f"{explanation.to_html()}\n</body>\n</html>\n"
    )


def _data_address(pixels: np.ndarray, size: int) -> str:
    picture, file = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail((size, size))
    picture.save(file, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
