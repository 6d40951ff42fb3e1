"""What `Model.explain` gives: the findings, and the ways to show them."""

import json
from os import PathLike
from pathlib import Path

from affect_cues import InputError, atomic_path
from rich.console import RenderableType

from cogsent_models.app.views import html, terminal
from cogsent_models.explanation.findings import Findings

SUFFIXES = (".png", ".json", ".html")


class Explanation(Findings):
    """Why one post gets its answer. Print it, show it in Jupyter, or `save` it."""

    def to_html(self, picture_size: int = 480) -> str:
        """A fragment with no scripts, and the picture inline at up to `picture_size` pixels."""
        return html.fragment(self, picture_size)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .png, .json or .html file."""
        suffix = checked_suffix(Path(path))
        with atomic_path(path) as file:
            if suffix == ".png":
                from cogsent_models.app.views.figure import draw

                draw(self).save(file, "PNG")
            elif suffix == ".html":
                file.write_text(html.page(self.to_html()), "utf-8")
            else:
                file.write_text(json.dumps(self.to_dict(), indent=2) + "\n", "utf-8")

    def __rich__(self) -> RenderableType:
        return terminal.layout(self)

    def __str__(self) -> str:
        return terminal.as_text(self)

    def __repr__(self) -> str:
        sure = "" if self.confidence is None else f" ({self.confidence:.0%})"
        return f"<Explanation of {self.prediction!r}{sure}>"

    def _repr_html_(self) -> str:
        return self.to_html()


def checked_suffix(file: Path) -> str:
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {file}. End its name in one of {', '.join(SUFFIXES)}.")
    return file.suffix.lower()
