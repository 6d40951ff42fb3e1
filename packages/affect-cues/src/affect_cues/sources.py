"""The choice of models and lexicons behind the learned and lexical cues."""

from dataclasses import dataclass

from .errors import InputError

FACE_SOURCES = ("builtin", "deepface")


@dataclass(frozen=True)
class Sources:
    """Where the cues come from. The defaults ship with the package and work offline.

    Attributes:
        aff: ``"builtin"``, or the hub id or folder of a GoEmotions model.
        emolex: The path of your own NRC EmoLex file.
        intensities: The path of your own NRC Emotion Intensity Lexicon file.
        face: ``"builtin"`` or ``"deepface"``.
    """

    aff: str = "builtin"
    emolex: str | None = None
    intensities: str | None = None
    face: str = "builtin"

    def __post_init__(self) -> None:
        if self.face not in FACE_SOURCES:
            raise InputError(
                f"Unknown face source {self.face!r}. Choose {' or '.join(FACE_SOURCES)}."
            )
