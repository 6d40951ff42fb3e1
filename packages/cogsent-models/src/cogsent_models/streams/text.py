"""The text stream: the cues of a post's words, and a vector for each of their tokens."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from affect_cues import (
    FEW_KNOWN_WORDS,
    LEAST_KNOWN_SHARE,
    TEXT_GROUPS,
    InputError,
    Text,
    language_of,
    read_text,
    spell_emoji,
    text_cues,
    text_of,
)

from cogsent_models.arrays import digest
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.notes import Kind, Note
from cogsent_models.recipes import Recipe
from cogsent_models.streams.groups import hide_groups
from cogsent_models.streams.ratings import spell_stars
from cogsent_models.streams.stream import Reading, Stream, StreamConfig, register_stream

if TYPE_CHECKING:
    from cogsent_models.encoders.text import TextEncoder

MAX_CHARACTERS = 100_000
MULTILINGUAL = "multilingual"
"""The name of a second encoder, which then reads every language but English."""
ENGLISH = ("en", "zxx")
"""With the code of a text that has no words, such as emoji or a rating."""
OWN_SETTINGS = ("hide_groups", "prompts", "typed_transcript")
UNIVERSAL_CUES = ["sty_emoji", "sty_exclamations", "sty_questions", "sty_upper_share"]

log = logging.getLogger(__name__)


@register_stream("text")
class TextStream(Stream):
    """Its settings are those of `TextEncoder`, and three more.

    With `hide_groups`, groups of people are not named. `prompts` has a sentence with [MASK] to put
    after a text, by language. With `typed_transcript`, a clip is transcribed only if the post has
    no text.
    """

    column, groups, sequential, at_once = "text", TEXT_GROUPS, True, 512
    labels: ClassVar = {
        "text": "What the text says",
        "aff": "Emotions in the text",
        "lex": "Emotion words",
        "sty": "Writing style",
    }
    facts = ("language",)
    encoders: dict[str, Any]

    @classmethod
    def configure(
        cls, encoder: str | None, recipe: Recipe, *, published: bool, **options: Any
    ) -> StreamConfig:
        windows = not (published or options.get("prompts"))
        settings = {"max_tokens": 128, "mix_layers": not published, "windows": windows, **options}
        return StreamConfig(settings, {"text": Checkpoint(encoder or recipe.text_encoder).pinned()})

    def open_encoder(self, checkpoint: Checkpoint) -> "TextEncoder":
        from cogsent_models.encoders.text import TextEncoder

        settings = {k: value for k, value in self.config.settings.items() if k not in OWN_SETTINGS}
        return TextEncoder(
            checkpoint, **settings, prompted=bool(self.config.settings.get("prompts"))
        )

    def identify(self, cells: Sequence[Any]) -> list[tuple[str, Any]]:
        return [(digest(text_of(cell)), cell) for cell in cells]

    def read(self, cells: Sequence[Any]) -> list[Reading]:
        readings: dict[int, Reading] = {}
        routes: dict[str, dict[int, Text]] = {"text": {}, MULTILINGUAL: {}}
        facts, notes = [], []
        for n, cell in enumerate(cells):
            whole = text_of(cell)[0]
            text = read_text(both_ends(whole) or cell)
            if encoder_text(text):
                language = language_of(text.plain)
                why_not = self._why_unread(language)
            else:
                language, why_not = None, "no text" if text.marked else text.status
            if why_not:
                readings[n] = self.missing(None if why_not == "no text" else why_not)
            else:
                route = self.route(language)
                routes[route][n] = self.as_read(text, route)
            facts.append({"language": language} if language else {})
            cut = Note(Kind.CUT, f"middle of a text over {MAX_CHARACTERS:,} characters not read")
            notes.append((cut,) * (len(whole) > MAX_CHARACTERS))
        for route, texts in routes.items():
            readings |= zip(
                texts, self._read([*texts.values()], route) if texts else [], strict=True
            )
        return [
            readings[n]._replace(facts=facts[n], notes=readings[n].notes + notes[n])
            for n in range(len(cells))
        ]

    def route(self, language: str | None) -> str:
        """The name of the encoder that reads this language."""
        return MULTILINGUAL if MULTILINGUAL in self.encoders and language not in ENGLISH else "text"

    def as_read(self, text: Text, route: str) -> Text:
        hidden = self.config.settings.get("hide_groups") and route == "text"
        return replace(text, marked=hide_groups(text.marked)) if hidden else text

    def _prompts(self, texts: list[str]) -> list[str] | None:
        if not (prompts := self.config.settings.get("prompts")):
            return None
        return [prompts.get(language_of(text), next(iter(prompts.values()))) for text in texts]

    def _why_unread(self, language: str | None) -> str | None:
        if self.route(language) != MULTILINGUAL:
            return None
        return self._multilingual_fault if language else "text in no known language"

    @cached_property
    def _multilingual_fault(self) -> str | None:
        """One foreign post must not end a run on a machine that is offline."""
        try:
            self.encoders[MULTILINGUAL].checkpoint.folder()
        except InputError as error:
            log.warning(f"Texts that are not English are not read. {error}")
            return "encoder for other languages not downloaded"
        return None

    def _read(self, texts: list[Text], route: str) -> list[Reading]:
        """English cues do not speak for other languages, so those get NaN."""
        table = text_cues(texts, groups=None if route == "text" else ["sty"], sources=self.sources)
        cues = table if route == "text" else table[UNIVERSAL_CUES]
        rows = cues.reindex(columns=self.cue_names()).to_numpy(np.float32)
        words = list(map(encoder_text, texts))
        readings = []
        for row, text, own, known in zip(rows, texts, words, table["known_share"], strict=True):
            unknown = known < LEAST_KNOWN_SHARE and MULTILINGUAL not in self.encoders
            foreign = unknown and language_of(text.plain) not in (*ENGLISH, "und")
            notes = (Note(Kind.FOREIGN, FEW_KNOWN_WORDS),) * int(foreign)
            readings.append(Reading(row, notes=notes, key=digest(own.lower())))
        if (encoder := self.encoders.get(route)) is None:
            return readings
        ids, cut = encoder.tokenize(words, self._prompts(words))
        note = Note(Kind.CUT, f"text cut at {encoder.max_tokens} tokens")
        return [
            reading._replace(tokens=tokens, notes=reading.notes + (note,) * is_cut)
            for reading, tokens, is_cut in zip(readings, encoder.tokens(ids), cut, strict=True)
        ]


def both_ends(text: str) -> str:
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]} {text[1 - half :]}"


def encoder_text(text: Text) -> str:
    """What the tokenizer gets of a post's text."""
    return " ".join(spell_emoji(spell_stars(text.plain)).split())
