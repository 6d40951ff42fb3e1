"""The choice of models and lexicons behind the learned and lexical cues."""

from dataclasses import dataclass
from pathlib import Path

from .errors import InputError

FACE_SOURCES = ("builtin", "deepface")


@dataclass(frozen=True)
class Sources:
    """Where the cues come from. The defaults ship with the package and work offline.

    `aff` may be any `transformers` classifier with Ekman's 7 labels or GoEmotions' 28, which are
    matched by name. An emotion gets the highest sigmoid among its labels, or the sum of their
    softmax shares if the model's config says that it is single-label. A copy on disk is used
    without a network call. A `.bin` file of weights is refused if it holds code.

    The lexicons are NRC's English word-level files, from Saif Mohammad's site. Each line has a
    word, an emotion and a score, separated by tabs. A header is optional.

    DeepFace uses its own search, alignment and model, one picture at a time, and downloads its
    weights on first use. The adapter is tested on DeepFace 0.0.103's onnxruntime backend.

    Attributes:
        aff: ``"builtin"``, or the folder or hub id of a GoEmotions model, perhaps as ID@COMMIT.
        emolex: The path of your own NRC EmoLex file.
        intensities: The path of your own NRC Emotion Intensity Lexicon file.
        face: ``"builtin"`` or ``"deepface"``.
        detector: ``"builtin"``, or the .onnx file or hub id of YuNet, perhaps as ID@COMMIT.
    """

    aff: str = "builtin"
    emolex: str | None = None
    intensities: str | None = None
    face: str = "builtin"
    detector: str = "builtin"

    def __post_init__(self) -> None:
        if self.face not in FACE_SOURCES:
            raise InputError(
                f"Unknown face source {self.face!r}. Choose {' or '.join(FACE_SOURCES)}."
            )
        if self.face == "deepface" and self.detector != "builtin":
            raise InputError("DeepFace has a detector of its own. Name no other.")


def hub_name(source: str) -> tuple[str, str | None]:
    """A model's folder or hub id, and any commit that is named after it."""
    name, _, revision = source.partition("@")
    return (source, None) if Path(source).exists() else (name, revision or None)
