"""The text stream: the cues of a post's words, and a vector for each of their tokens."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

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

from cogsent_models.arrays import chunks, digest
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.exported import Exported, ExportedTextEncoder
from cogsent_models.notes import Kind, Note
from cogsent_models.recipes import Recipe
from cogsent_models.streams.groups import hide_groups
from cogsent_models.streams.ratings import spell_stars
from cogsent_models.streams.stream import Reading, Stream, StreamConfig, register_stream

if TYPE_CHECKING:
    from cogsent_models.encoders.text import TextEncoder

MAX_CHARACTERS = 100_000
TOO_LONG = Note(Kind.CUT, f"middle of a text over {MAX_CHARACTERS:,} characters not read")
ENCODED_AT_ONCE = 256
MULTILINGUAL = "multilingual"
"""The name of a second encoder, which then reads every language but English."""
ENGLISH = ("en", "zxx")
"""With the code of a text that has no words, such as emoji or a rating."""
OWN_SETTINGS = ("hide_groups", "prompts", "typed_transcript")
UNIVERSAL_CUES = ["sty_emoji", "sty_exclamations", "sty_questions", "sty_upper_share"]

Notes = tuple[Note, ...]

log = logging.getLogger(__name__)


class Prepared(NamedTuple):
    """A reading without its tokens, the encoder that is to give them, and the words for that."""

    reading: Reading
    route: str | None = None
    words: str = ""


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

    def open_encoder(self, checkpoint: Checkpoint) -> "TextEncoder | ExportedTextEncoder":
        settings = {k: value for k, value in self.config.settings.items() if k not in OWN_SETTINGS}
        if isinstance(checkpoint, Exported):
            windows = settings.get("windows", False)
            return ExportedTextEncoder(checkpoint, settings["max_tokens"], windows)
        from cogsent_models.encoders.text import TextEncoder

        return TextEncoder(
            checkpoint, **settings, prompted=bool(self.config.settings.get("prompts"))
        )

    def identify(self, cells: Sequence[Any]) -> list[tuple[str, Any]]:
        return [(digest(text_of(cell)), cell) for cell in cells]

    def read(self, cells: Sequence[Any]) -> list[Reading]:
        parts = chunks(self.prepared(cells), ENCODED_AT_ONCE)
        return [reading for part in parts for reading in self._encoded(part)]

    def prepare(self, cells: list[Any]) -> list[Prepared]:
        texts, prepared = zip(*map(self._cleaned, cells), strict=True)
        readings = [own.reading for own in prepared]
        for route, numbers in _by_route(prepared).items():
            found = self._with_cues([texts[n] for n in numbers], route)
            for n, (cues, notes) in zip(numbers, found, strict=True):
                readings[n] = readings[n]._replace(cues=cues, notes=notes + readings[n].notes)
        return [own._replace(reading=new) for own, new in zip(prepared, readings, strict=True)]

    def route(self, language: str | None) -> str:
        """The name of the encoder that reads this language."""
        is_foreign = MULTILINGUAL in self.config.encoders and language not in ENGLISH
        return MULTILINGUAL if is_foreign else "text"

    def as_read(self, text: Text, route: str) -> Text:
        hidden = self.config.settings.get("hide_groups") and route == "text"
        return replace(text, marked=hide_groups(text.marked)) if hidden else text

    def _cleaned(self, cell: Any) -> tuple[Text, Prepared]:
        """With a reading that still lacks its cues."""
        whole = text_of(cell)[0]
        text = read_text(both_ends(whole) or cell)
        notes = (TOO_LONG,) * (len(whole) > MAX_CHARACTERS)
        if not (words := encoder_text(text)):
            why = None if text.marked or text.status == "no text" else text.status
            return text, Prepared(self._unread(why, Reading(np.zeros(0), notes=notes)))
        route = self.route(language := language_of(text.plain))
        reading = Reading(
            np.zeros(0), notes=notes, facts={"language": language} if language else {}
        )
        if route == MULTILINGUAL and not language:
            return text, Prepared(self._unread("text in no known language", reading))
        if (read := self.as_read(text, route)) != text:
            words = encoder_text(read)
        return read, Prepared(reading._replace(key=digest(words.lower())), route, words)

    def _with_cues(self, texts: list[Text], route: str) -> Iterator[tuple[np.ndarray, Notes]]:
        """English cues do not speak for other languages, so those get NaN."""
        table = text_cues(texts, groups=None if route == "text" else ["sty"], sources=self.sources)
        cues = table if route == "text" else table[UNIVERSAL_CUES]
        rows = cues.reindex(columns=self.cue_names()).to_numpy(np.float32)
        for row, text, known in zip(rows, texts, table["known_share"], strict=True):
            unknown = known < LEAST_KNOWN_SHARE and MULTILINGUAL not in self.config.encoders
            foreign = unknown and language_of(text.plain) not in (*ENGLISH, "und")
            yield row, (Note(Kind.FOREIGN, FEW_KNOWN_WORDS),) * int(foreign)

    def _encoded(self, prepared: list[Prepared]) -> list[Reading]:
        readings = [own.reading for own in prepared]
        for route, numbers in _by_route(prepared).items():
            if route == MULTILINGUAL and (fault := self._multilingual_fault):
                for n in numbers:
                    readings[n] = self._unread(fault, readings[n])
            elif encoder := self.encoders.get(route):
                words = [prepared[n].words for n in numbers]
                ids, cut = encoder.tokenize(words, self._prompts(words))
                note = Note(Kind.CUT, f"text cut at {encoder.max_tokens} tokens")
                for n, tokens, is_cut in zip(numbers, encoder.tokens(ids), cut, strict=True):
                    notes = readings[n].notes + (note,) * is_cut
                    readings[n] = readings[n]._replace(tokens=tokens, notes=notes)
        return readings

    def _unread(self, why: str | None, so_far: Reading) -> Reading:
        missing = self.missing(why)
        return missing._replace(notes=missing.notes + so_far.notes, facts=so_far.facts)

    def _prompts(self, texts: list[str]) -> list[str] | None:
        if not (prompts := self.config.settings.get("prompts")):
            return None
        return [prompts.get(language_of(text), next(iter(prompts.values()))) for text in texts]

    @cached_property
    def _multilingual_fault(self) -> str | None:
        """One foreign post must not end a run on a machine that is offline."""
        try:
            self.encoders[MULTILINGUAL].checkpoint.folder()
        except InputError as error:
            log.warning(f"Texts that are not English are not read. {error}")
            return "encoder for other languages not downloaded"
        return None


def _by_route(prepared: Sequence[Prepared]) -> dict[str, list[int]]:
    routes = dict.fromkeys(own.route for own in prepared if own.route)
    return {name: [n for n, own in enumerate(prepared) if own.route == name] for name in routes}


def both_ends(text: str) -> str:
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]} {text[1 - half :]}"


def encoder_text(text: Text) -> str:
    """What the tokenizer gets of a post's text. Emoji without a feeling count only on their own."""
    if words := spell_emoji(spell_stars(text.plain)).split():
        return " ".join(words)
    signs = dict.fromkeys(text.plain.replace(" ", ""))
    return " ".join(unicodedata.name(sign, "symbol").lower() for sign in signs)
