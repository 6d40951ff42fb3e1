"""All that was found out about one post's answer."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np
from affect_cues import Face

from cogsent_models.reasoning.proof import Feeling, Proof
from cogsent_models.results.tasks import SCORE, Classes, Score, Task

Box = tuple[float, float, float, float]
PIXELS = ("picture", "portrait")


@dataclass(frozen=True)
class Part:
    """The tokens of a stream ("text", "image"), or a group of cues, such as "lex"."""

    name: str
    label: str
    effects: dict[str, float]
    """Its Shapley value in each class's probability."""
    stream: str = ""


@dataclass(frozen=True)
class Word:
    """A word as it was typed, at `text[start:end]`."""

    text: str
    start: int
    end: int
    effect: float | None
    """How far the predicted class's probability falls when it is deleted. None if not tried."""
    alone: float | None = None
    """How much likelier that class is for a post of only this word than for one of only "the"."""
    weight: float = 0.0
    """The mean of the two in log-odds, which still move where a probability is all but 1. For a
    score it is in the score's unit. Deleting alone would miss a word that another one backs up."""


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


@dataclass(frozen=True)
class Moment:
    """A stretch of a clip, in seconds, scored from its own words, face and voice."""

    start: float
    end: float
    words: str
    prediction: str
    probabilities: dict[str, float]
    face_sentiment: str | None
    voice_sentiment: str | None


@dataclass(frozen=True)
class PickedSpeaker:
    """Which of a clip's `people` was read. At `time`, their face is in `box`."""

    people: int
    reason: str
    sure: bool
    time: float
    box: Box


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Why one post gets its answer.

    The fields up to `conflict` are those of `Model.predict`. For each class, `baseline` plus the
    effects of all `parts` is its probability. For a score, they add up to it, and all effects are
    in its unit. What a post or a model lacks is empty or None.
    """

    prediction: str | float
    confidence: float | None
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
    extras: dict[str, Any] = field(default_factory=dict)
    """Any other columns of `Model.predict`, such as a model's reasoning trace."""
    pictures: list[str] = field(default_factory=list)
    """If the post has several, their file names, with "" for one that has none."""
    counted: int | None = None
    """The position among those of the one that counted, which `picture` then is."""
    face_sentiment: str | None = None
    voice_sentiment: str | None = None
    transcript: str | None = None
    course: list[Moment] = field(default_factory=list)
    """The sentiment of a clip over time."""
    speaker: PickedSpeaker | None = None
    portrait: np.ndarray | None = None
    """The speaker's head, in RGB."""
    feeling: Feeling | None = None
    proof: Proof | None = None
    """It is the reason for the prediction only if it `supports` it."""
    task: Task = Classes()  # noqa: RUF009
    tag: str | None = None
    """For a model of tags, the one that is explained."""

    @property
    def about(self) -> str:
        """What the words and the regions speak for: the predicted class, that tag, or "score"."""
        return SCORE if isinstance(self.task, Score) else self.tag or str(self.prediction)

    def to_dict(self) -> dict[str, Any]:
        """All but the pictures, in JSON's types."""
        fields = {name: value for name, value in vars(self).items() if name not in PIXELS}
        return json.loads(json.dumps(fields, default=asdict))
