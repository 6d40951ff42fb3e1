"""Fill the templates of explanations, the report and the server's page. All values are escaped."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from cogsent_models.app.views.colours import class_colours


def percent(share: float) -> str:
    """Rounding makes nothing of few and all of most, unless it is kept from that."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters.update(percent=percent, shorten=shorten, number="{:,}".format)


def data_address(picture: Image.Image, quality: int) -> str:
    picture.save(file := BytesIO(), "JPEG", quality=quality)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"


def render(template: str, classes: Sequence[str], **values: Any) -> str:
    """`template` is a path within the app."""
    page = ENVIRONMENT.get_template(template)
    return page.render(classes=classes, colours=class_colours(classes), **values)
