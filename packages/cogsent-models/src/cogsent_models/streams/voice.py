"""The voice stream: the cues of a clip's sound, and a token for each stretch of speech."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from affect_cues import VIDEO_GROUPS, measure_clip, read_clip

from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.recipes import Recipe
from cogsent_models.streams.clip import WHISPER, ClipStream, key_of, notes_of, spans_fact
from cogsent_models.streams.stream import Reading, StreamConfig, register_stream

if TYPE_CHECKING:
    from cogsent_models.encoders.whisper import VoiceEncoder


@register_stream("voice")
class VoiceStream(ClipStream):
    groups: ClassVar = {"prosody": VIDEO_GROUPS["voice"]}
    labels: ClassVar = {"voice": "The tone of the voice", "prosody": "Pitch, loudness and pace"}

    @classmethod
    def noun(cls) -> str:
        return "voice"

    @classmethod
    def configure(cls, encoder: str | None, recipe: Recipe, *, published: bool) -> StreamConfig:
        return StreamConfig({}, {"voice": (Checkpoint(encoder) if encoder else WHISPER).pinned()})

    def open_encoder(self, checkpoint: Checkpoint) -> "VoiceEncoder":
        from cogsent_models.encoders.whisper import VoiceEncoder

        return VoiceEncoder(checkpoint)

    def read(self, cells: Sequence[Any]) -> list[Reading]:
        return list(map(self._listen, cells))

    def _listen(self, cell: Any) -> Reading:
        from cogsent_models.encoders.speech import RATE, speech_in

        clip, encoder, spans, tokens = (
            read_clip(cell),
            self.encoders.get("voice"),
            [],
            list[np.ndarray](),
        )
        for start, samples, stretches in speech_in(clip.sound()) if clip.has_sound else ():
            spans += [start + np.divide(own, RATE) for own in stretches]
            pieces = [samples[first:last] for first, last in stretches]
            tokens += encoder.encode(pieces) if encoder else [np.zeros((len(pieces), 1), "f2")]
        if not tokens:
            return self.lacking(clip, "speech")
        cues = np.array([*measure_clip(clip, ["voice"]).cues.values()], np.float32)
        return Reading(cues, np.vstack(tokens), notes_of(clip), key_of(cell), spans_fact(spans))
