"""Read posts through a model's streams and the cache. Training and prediction both come here."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from itertools import islice, repeat
from typing import Any

import numpy as np
from affect_cues import Sources, cue_set, in_threads, pictures_in, text_of

from cogsent_models.arrays import chunks, digest
from cogsent_models.encoders.state import State
from cogsent_models.memory import release_free_memory
from cogsent_models.notes import Kind
from cogsent_models.streams import picture_words, transcript
from cogsent_models.streams.cache import FeatureCache
from cogsent_models.streams.clip import VIDEO, WHISPER, ClipStream, key_of
from cogsent_models.streams.several_pictures import Choose, as_one, average
from cogsent_models.streams.stream import STREAMS, Reading, Stream, StreamConfig
from cogsent_models.streams.transcript import CLIP

MANY = 32
"""After fewer new readings, memory that is given back would only be faulted in again."""

Post = Mapping[str, Reading]


class Featurizer:
    """With a `gate`, the words in a picture that it picks are read as part of the text.

    So are those that `whisper` hears in a clip, and a few of its frames are read as pictures.
    """

    def __init__(
        self,
        configs: Mapping[str, StreamConfig],
        sources: Sources,
        gate: Mapping[str, Any] | None = None,
    ) -> None:
        self.streams: dict[str, Any] = {n: STREAMS[n](own, sources) for n, own in configs.items()}
        self.encoders = {n: e for own in self.streams.values() for n, e in own.encoders.items()}
        self.gate = gate if {"text", "image"} <= configs.keys() else None
        self.facts = [fact for own in self.streams.values() for fact in own.facts]
        self.facts += [picture_words.IMAGE_TEXT] if self.gate else []
        self.whisper = WHISPER
        self.cue_set, self.version = cue_set(sources), version("cogsent-models")
        self.cache: FeatureCache | None = FeatureCache()

    def without_cache(self) -> "Featurizer":
        """One with the same encoders, that neither reads nor leaves anything on disk."""
        other = copy.copy(self)
        other.cache = None
        return other

    def posts(
        self, cells: Mapping[str, list[Any]], names: Iterable[str], choose: Choose = average
    ) -> Iterator[Post]:
        """Each post's readings of these streams. One that is not read is missing.

        With a video column, a post also has a reading called `CLIP`. `choose` makes one reading of
        a post's several pictures.
        """
        columns = {name: STREAMS[name].column for name in names}
        known = {name: own for name, own in columns.items() if name in self.streams}
        sizes = [STREAMS[name].at_once for name, own in known.items() if own in cells]
        size = ClipStream.at_once if VIDEO in cells else min(sizes, default=Stream.at_once)
        for rows in chunks(zip(*cells.values(), strict=True), size):
            chunk = dict(zip(cells, zip(*rows, strict=True), strict=True))
            clips = {CLIP: self._add_clips(chunk, known)} if VIDEO in chunk else {}
            given = [name for name, own in known.items() if own in chunk]
            read = {"image": self._pictures(chunk["image"], choose)} if "image" in given else {}
            if read and self.gate:
                words = (picture.facts.get(picture_words.IMAGE_TEXT) for picture in read["image"])
                texts = map(picture_words.with_words, chunk.get("text", repeat(None)), words)
                read["text"] = list(self.read("text", texts))
            for name in given:
                read[name] = read.get(name) or list(self.read(name, chunk[columns[name]]))
            lacking = {name: repeat(STREAMS[name].missing(), len(rows)) for name in columns}
            for post in zip(*(lacking | read | clips).values(), strict=True):
                yield dict(zip([*columns, *clips], post, strict=True))

    def read(self, name: str, cells: Iterable[Any]) -> Iterator[Reading]:
        """What the stream `name` gives for each cell."""
        stream = self.streams[name]
        encoders = stream.encoders.values()
        stamp = self.cue_set, name, stream.config.settings, [own.version for own in encoders]
        frozen = all(encoder.state is State.FROZEN for encoder in encoders)
        for chunk in chunks(cells, stream.at_once):
            if (keyed := stream.identify(chunk)) is None:
                yield from stream.read(chunk)
            else:
                readings = self._once(stream.read, dict(keyed), stamp if frozen else None)
                yield from (readings[key] for key, _ in keyed)

    def _add_clips(self, chunk: dict[str, Any], names: Collection[str]) -> list[Reading]:
        """Put the clips' words and frames into the chunk's other columns."""
        clips, blank = chunk[VIDEO], [None] * len(chunk[VIDEO])
        if "image" in names:
            pairs = zip(chunk.get("image", blank), clips, strict=True)
            chunk["image"] = list(in_threads(lambda own: transcript.with_frames(*own), pairs))
        if "text" not in names:
            return list(map(transcript.unheard, clips))
        texts = chunk.get("text", blank)
        heard = self._heard(clips, texts)
        words = (own.facts.get(transcript.TRANSCRIPT) for own in heard)
        chunk["text"] = list(map(picture_words.with_words, texts, words))
        return heard

    def _heard(self, clips: Sequence[Any], texts: Sequence[Any]) -> list[Reading]:
        is_typed = self.streams["text"].config.settings.get("typed_transcript")
        wanted = [n for n, text in enumerate(texts) if not (is_typed and text_of(text)[0])]
        keys = {n: key_of(clips[n]) for n in wanted}
        listen = partial(transcript.listen, self.whisper)
        found = self._once(listen, {keys[n]: clips[n] for n in wanted}, (CLIP, WHISPER))
        return [
            found[keys[n]] if n in keys else transcript.unheard(own) for n, own in enumerate(clips)
        ]

    def _pictures(self, cells: Iterable[Any], choose: Choose) -> list[Reading]:
        """A reading for each post, with the words in its pictures."""
        posts = [pictures_in(cell) or [None] for cell in cells]
        each = [picture for post in posts for picture in post]
        readings = list(self.read("image", each))
        chosen = {
            reading.key: picture
            for reading, picture in zip(readings, each, strict=True)
            if self.gate and picture_words.carries_words(reading, self.gate)
        }
        found = self._once(picture_words.read_words, chosen, picture_words.IMAGE_TEXT)
        read = (picture_words.with_facts(own, found.get(own.key)) for own in readings)
        return [as_one(list(islice(read, len(post))), choose) for post in posts]

    def _once(
        self, read: Callable[[list[Any]], list[Reading]], cells: dict[str, Any], stamp: object
    ) -> dict[str, Reading]:
        """The reading of each cell, by its key. With a `stamp`, the cache keeps them under it."""
        cache, stamp = self.cache if stamp else None, digest(self.version, stamp)
        places = {key: digest(stamp, key) for key in cells}
        readings = cache.read(places.values()) if cache else {}
        if new := {place: cells[key] for key, place in places.items() if place not in readings}:
            computed = dict(zip(new, read(list(new.values())), strict=True))
            if cache:
                cache.write({place: own for place, own in computed.items() if _is_sound(own)})
            readings |= computed
            if len(new) > MANY:
                release_free_memory()
        return {key: readings[place] for key, place in places.items()}


def _is_sound(reading: Reading) -> bool:
    """What could not be read may be readable next time. A clip with no face will have none."""
    faulty = any(note.kind is Kind.UNREADABLE for note in reading.notes)
    return not faulty and bool(np.isfinite(reading.tokens[:1]).all())
