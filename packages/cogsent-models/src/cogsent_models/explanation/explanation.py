"""What `Model.explain` gives."""

import json
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from affect_cues import Face, InputError, atomic_path

if TYPE_CHECKING:
    from rich.console import RenderableType

SUFFIXES = (".png", ".json", ".html")

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Part:
    """The encoder's reading of a side ("text", "image"), or a group of cues, such as "lex"."""

    name: str
    label: str
    effects: dict[str, float]
    """Its Shapley value in each class's probability."""


@dataclass(frozen=True)
class Word:
    """A word as it was typed, at `text[start:end]`."""

    text: str
    start: int
    end: int
    effect: float | None
    """How far the predicted class's probability falls when it is deleted. None if not tried."""


@dataclass(frozen=True)
class Region:
    """A cell of a grid over the picture."""

    box: Box
    """Left, top, right and bottom, as fractions of the upright picture's width and height."""
    place: str
    weight: float
    """From -1 to 1, an estimate of how much it speaks for the predicted class. It only ranks."""
    chosen: bool
    """Whether it is among the heaviest, which are blanked to measure `regions_effect`."""


@dataclass(frozen=True)
class UnusualCue:
    """A cue that lies far from the training posts'. That need not be why the post got its class."""

    name: str
    group: str
    description: str
    value: float
    mean: float
    deviations: float
    """From the training mean, in standard deviations."""
    words: list[str]
    """For a cue that counts words, those that count most."""


@dataclass(frozen=True)
class Fusion:
    """How many of DC²F's attention heads were in each state. It is gating, not a reason."""

    text_led: int
    image_led: int
    balanced: int
    leader: Literal["text", "image"] | None
    """The side that led in more heads, if either did."""


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why one post gets its answer. Print it, show it in Jupyter, or `save` it.

    The fields up to `conflict` are those of `Model.predict`. For each class, `baseline` plus the
    effects of all `parts` is its probability. What a post or a model lacks is empty or None.
    """

    prediction: str
    confidence: float
    probabilities: dict[str, float]
    status: str
    text_sentiment: str | None
    image_sentiment: str | None
    conflict: bool | None
    baseline: dict[str, float]
    """The probabilities when every part is left out."""
    stand_in: str
    """In words, what takes the place of a part that is left out."""
    parts: list[Part]
    text: str
    words: list[Word]
    """In the order of the text. Of a very long text, only its beginning."""
    regions: list[Region]
    """Row by row."""
    regions_effect: float | None
    """How far the predicted class's probability falls when the chosen regions are blanked."""
    faces: list[Face]
    cues: list[UnusualCue]
    """The most unusual first."""
    fusion: Fusion | None
    picture: np.ndarray | None
    """The upright RGB pixels that the model read."""

    def to_dict(self) -> dict[str, Any]:
        """All but the picture, in JSON's types."""
        fields = {name: value for name, value in vars(self).items() if name != "picture"}
        return json.loads(json.dumps(fields, default=asdict))

    def to_html(self, picture_size: int = 480) -> str:
        """A fragment with no scripts, and the picture inline at up to `picture_size` pixels."""
        from cogsent_models.explanation.html import fragment

        return fragment(self, picture_size)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .png, .json or .html file."""
        suffix = checked_suffix(Path(path))
        with atomic_path(path) as file:
            if suffix == ".png":
                from cogsent_models.explanation.figure import draw

                draw(self).save(file, "PNG")
            elif suffix == ".html":
                from cogsent_models.explanation.html import page

                file.write_text(page(self), "utf-8")
            else:
                file.write_text(json.dumps(self.to_dict(), indent=2) + "\n", "utf-8")

    def __rich__(self) -> "RenderableType":
        from cogsent_models.explanation.terminal import layout

        return layout(self)

    def __str__(self) -> str:
        from cogsent_models.explanation.terminal import as_text

        return as_text(self)

    def __repr__(self) -> str:
        return f"<Explanation of {self.prediction!r} ({self.confidence:.0%})>"

    def _repr_html_(self) -> str:
        return self.to_html()


def checked_suffix(file: Path) -> str:
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot write {file}. End its name in one of {', '.join(SUFFIXES)}.")
    return file.suffix.lower()
