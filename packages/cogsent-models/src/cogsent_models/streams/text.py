"""The text stream: the cues of a post's words, and a vector for each of their tokens."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from affect_cues import (
    FEW_KNOWN_WORDS,
    LEAST_KNOWN_SHARE,
    TEXT_GROUPS,
    Text,
    read_text,
    spell_emoji,
    text_cues,
    text_of,
)

from cogsent_models.arrays import digest
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.notes import Kind, Note
from cogsent_models.recipes import Recipe
from cogsent_models.streams.stream import Reading, Stream, StreamConfig, register_stream

if TYPE_CHECKING:
    from cogsent_models.encoders.text import TextEncoder

MAX_CHARACTERS = 100_000


@register_stream("text")
class TextStream(Stream):
    column, groups, sequential, at_once = "text", TEXT_GROUPS, True, 512
    labels: ClassVar = {
        "text": "What the text says",
        "aff": "Emotions in the text",
        "lex": "Emotion words",
        "sty": "Writing style",
    }
    encoders: dict[str, Any]

    @classmethod
    def configure(cls, encoder: str | None, recipe: Recipe, *, published: bool) -> StreamConfig:
        checkpoint = Checkpoint(encoder or recipe.text_encoder).pinned()
        return StreamConfig({"max_tokens": 128, "mix_layers": not published}, {"text": checkpoint})

    def open_encoder(self, checkpoint: Checkpoint) -> "TextEncoder":
        from cogsent_models.encoders.text import TextEncoder

        return TextEncoder(checkpoint, **self.config.settings)

    def identify(self, cells: Sequence[Any]) -> list[tuple[str, Any]]:
        return [(digest(text_of(cell)), cell) for cell in cells]

    def read(self, cells: Sequence[Any]) -> list[Reading]:
        texts = [read_text(text_of(cell)[0][:MAX_CHARACTERS] or cell) for cell in cells]
        readings = [
            self.missing(None if t.status in ("ok", "no text") else t.status) for t in texts
        ]
        words = {n: own for n, text in enumerate(texts) if (own := encoder_text(text))}
        if not words:
            return readings
        table = text_cues([texts[n] for n in words], sources=self.sources)
        cues = table[self.cue_names()].to_numpy(np.float32)
        for n, own, known in zip(words, cues, table["known_share"], strict=True):
            notes = (Note(Kind.FOREIGN, FEW_KNOWN_WORDS),) if known < LEAST_KNOWN_SHARE else ()
            readings[n] = Reading(own, notes=notes, key=digest(words[n].lower()))
        if encoder := self.encoders.get("text"):
            ids, cut = encoder.tokenize(list(words.values()))
            note = Note(Kind.CUT, f"text cut at {encoder.max_tokens} tokens")
            for n, tokens, is_cut in zip(words, encoder.tokens(ids), cut, strict=True):
                notes = readings[n].notes + (note,) * is_cut
                readings[n] = readings[n]._replace(tokens=tokens, notes=notes)
        return readings


def encoder_text(text: Text) -> str:
    """What the tokenizer gets of a post's text."""
    return " ".join(spell_emoji(text.plain).split())
