"""The face stream: the cues of a clip's speaker, and a token for each moment of their face."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from affect_cues import VIDEO_GROUPS, Clip, Speaker, Track, in_threads, measure_clip, speaker_faces

from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.flow import dis_flow, with_flow
from cogsent_models.encoders.preprocessing import preprocessing
from cogsent_models.recipes import Recipe
from cogsent_models.streams.clip import ClipStream, key_of, notes_of, spans_fact
from cogsent_models.streams.stream import Reading, StreamConfig, register_stream, through

if TYPE_CHECKING:
    from cogsent_models.encoders.face import FaceEncoder

EFFICIENTNET = "timm/efficientnet_b2.ra_in1k"
FRAMES, SIZE = 14, 224
MEASURES = ("opening", "mouth_width", "eye_opening", "brow_height", "yaw", "pitch")
SPEAKER = "speaker"
"""The fact that says who was picked and why, and where they can be seen, as JSON."""


@register_stream("face")
class FaceStream(ClipStream):
    """Without an encoder, a token is one second's expressions and measures. With one, it is one of
    14 frames' appearance and optical flow."""

    groups: ClassVar = {"speaker": VIDEO_GROUPS["speaker"]}
    labels: ClassVar = {"face": "The speaker's face", "speaker": "The speaker's expressions"}

    @classmethod
    def noun(cls) -> str:
        return "speaker"

    @classmethod
    def configure(
        cls, encoder: str | None, recipe: Recipe, *, published: bool, flow: str | None = None
    ) -> StreamConfig:
        if not (encoder or flow):
            return StreamConfig()
        checkpoint = Checkpoint(encoder or EFFICIENTNET).pinned()
        own = checkpoint.open("picture", preprocessing)
        size = SIZE if checkpoint.name == EFFICIENTNET else own["size"]
        settings = {"size": size, "mean": own["mean"], "std": own["std"], "flow": flow or "dis"}
        return StreamConfig(settings, {"face": checkpoint})

    def open_encoder(self, checkpoint: Checkpoint) -> "FaceEncoder":
        from cogsent_models.encoders.face import FaceEncoder

        settings = self.config.settings
        return FaceEncoder(checkpoint, settings["size"], settings["mean"], settings["std"], 1)

    def read(self, cells: Sequence[Any]) -> list[Reading]:
        readings = list(in_threads(self._watch, cells))
        return through(self.encoders["face"], readings) if self.encoders else readings

    def _watch(self, cell: Any) -> Reading:
        clip, cues, speaker = measure_clip(cell, ["speaker"], self.sources)
        if not (speaker and (track := speaker.track)):
            return self.lacking(clip, "face")
        spans, tokens = self._frames(clip, speaker, track) if self.encoders else _seconds(track)
        if not len(tokens):
            return self.lacking(clip, "face")
        facts = spans_fact(spans) | {SPEAKER: json.dumps(_described(speaker, track))}
        return Reading(
            np.array([*cues.values()], "f4"), tokens, notes_of(clip), key_of(cell), facts
        )

    def _frames(self, clip: Clip, speaker: Speaker, track: Track) -> tuple[np.ndarray, np.ndarray]:
        """They are spread over the frames that show the speaker, so none is black."""
        times = track.times[np.linspace(0, len(track) - 1, FRAMES).round().astype(int)]
        faces = np.array(
            [*speaker_faces(clip, speaker, times.tolist(), self.config.settings["size"])]
        )
        if len(faces) < FRAMES:
            return times[:0], faces[:0]
        flow_of = dis_flow
        if self.config.settings["flow"] == "raft":
            from cogsent_models.encoders.face import raft_flow as flow_of
        return np.column_stack([times, times + 0.1]), with_flow(faces, flow_of(faces))


def _seconds(track: Track) -> tuple[np.ndarray, np.ndarray]:
    rows = track.rows[np.isfinite(track.rows["emotions"][:, 0])]
    values = np.column_stack([rows["emotions"], *(rows[name] for name in MEASURES)])
    seconds, firsts, counts = np.unique(rows["time"] // 1, return_index=True, return_counts=True)
    tokens = np.add.reduceat(values, firsts) / counts[:, None]
    return np.column_stack([seconds, seconds + 1]), tokens.astype(np.float16)


def _described(speaker: Speaker, track: Track) -> dict[str, Any]:
    middle = len(track) // 2
    box = np.divide(track.box(middle).corners, speaker.size * 2).clip(0, 1).round(4)
    return {
        "people": len(speaker.tracks),
        "reason": speaker.reason,
        "sure": speaker.sure,
        "time": round(track.times[middle].item(), 3),
        "box": box.tolist(),
    }
