"""Read posts through a model's streams and the cache. Training and prediction both come here."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from typing import Any

from affect_cues import Sources, cue_set

from cogsent_models.arrays import chunks, digest
from cogsent_models.encoders.state import State
from cogsent_models.memory import release_free_memory
from cogsent_models.streams.cache import FeatureCache
from cogsent_models.streams.stream import STREAMS, Reading, Stream, StreamConfig

MANY = 32
"""After fewer new readings, memory that is given back would only be faulted in again."""


class Featurizer:
    def __init__(self, configs: Mapping[str, StreamConfig], sources: Sources) -> None:
        self.streams: dict[str, Any] = {n: STREAMS[n](own, sources) for n, own in configs.items()}
        self.encoders = {n: e for own in self.streams.values() for n, e in own.encoders.items()}
        self.cue_set, self.version = cue_set(sources), version("cogsent-models")
        self.cache: FeatureCache | None = FeatureCache()

    def without_cache(self) -> "Featurizer":
        """One with the same encoders, that neither reads nor leaves anything on disk."""
        other = copy.copy(self)
        other.cache = None
        return other

    def read(self, name: str, cells: Iterable[Any]) -> Iterator[Reading]:
        """What the stream `name` gives for each cell."""
        stream = self.streams[name]
        for chunk in chunks(cells, stream.at_once):
            if (keyed := stream.identify(chunk)) is None:
                yield from stream.read(chunk)
            else:
                readings = self._once(name, stream, dict(keyed))
                yield from (readings[key] for key, _ in keyed)

    def _once(self, name: str, stream: Stream, cells: dict[str, Any]) -> dict[str, Reading]:
        """The reading of each cell, by its key. Only those that the cache lacks are computed."""
        encoders = stream.encoders.values()
        cache = self.cache if all(encoder.state is State.FROZEN for encoder in encoders) else None
        versions = [encoder.version for encoder in encoders]
        stamp = digest(self.version, self.cue_set, name, stream.config.settings, versions)
        places = {key: digest(stamp, key) for key in cells}
        readings = cache.read(places.values()) if cache else {}
        if new := {place: cells[key] for key, place in places.items() if place not in readings}:
            computed = dict(zip(new, stream.read(list(new.values())), strict=True))
            if cache:
                cache.write({place: own for place, own in computed.items() if own.present})
            readings |= computed
            if len(new) > MANY:
                release_free_memory()
        return {key: readings[place] for key, place in places.items()}
