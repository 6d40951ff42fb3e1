"""An explanation as HTML."""

from PIL import Image, ImageOps

from cogsent_models.app.views import wording
from cogsent_models.app.views.templates import data_address, render
from cogsent_models.explanation.findings import Findings


def fragment(explanation: Findings, picture_size: int) -> str:
    picture = None if explanation.picture is None else Image.fromarray(explanation.picture)
    if picture:
        picture.thumbnail((picture_size, picture_size))
    portrait = None if explanation.portrait is None else Image.fromarray(explanation.portrait)
    return render(
        "views/explanation.html",
        list(explanation.baseline),
        e=explanation,
        shown=wording.Wording(explanation),
        wording=wording,
        picture=picture and data_address(picture, quality=80),
        portrait=portrait and data_address(ImageOps.fit(portrait, (112, 112)), quality=80),
    )


def page(fragment: str) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        '<title>CogSent explanation</title>\n<body style="max-width: 60rem; margin: 1rem auto">\n'
        f"{fragment}\n</body>\n</html>\n"
    )
