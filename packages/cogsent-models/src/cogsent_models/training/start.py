"""What training starts from: a recipe's encoders, the user's, or a saved model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from affect_cues import InputError, Sources, cue_set, pinned_sources
from safetensors.torch import load_file
from torch import Tensor

from cogsent_models.arrays import digest
from cogsent_models.layout import NetworkConfig, Shape
from cogsent_models.model import folder
from cogsent_models.model.folder import SavedModel
from cogsent_models.model.places import PRETRAINED, SHIPPED, Place
from cogsent_models.model.upgrade import Weights
from cogsent_models.networks.head import Head
from cogsent_models.networks.network import Network
from cogsent_models.networks.registry import checked_settings, model_class, model_names
from cogsent_models.recipes import Recipe, find_recipe
from cogsent_models.streams.picture_words import GATE
from cogsent_models.streams.stream import STREAMS, StreamConfig

ADAPTERS = PRETRAINED / "adapters"
"""Low-rank updates tuned on other texts, each named by the digest of its encoder's weights."""


@dataclass(frozen=True)
class Start:
    model: str
    settings: Any
    recipe: Recipe
    sources: Sources
    streams: dict[str, StreamConfig] = field(default_factory=dict)
    weights: Weights = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    saved: SavedModel | None = None

    @property
    def head(self) -> type[Head]:
        return model_class(self.model)

    def reading(
        self, columns: Collection[str], encoders: Mapping[str, Place], classes: tuple[str, ...]
    ) -> "Start":
        """With the streams that the model reads from these columns. Those it lacks start anew."""
        head, streams, weights = self.head, {}, dict(self.weights)
        published = head.own_encoders or self.recipe.tune_encoders
        settings = (head.grown if self.classes else head.suited)(self.settings, columns)
        columns = [*columns, *(STREAMS[name].column for name in self.shapes(classes))]
        if "video" in columns:
            columns = [*columns, "text", "image"]  # its words and its frames
        if GATE in weights and "image" in columns:
            columns = [*columns, "text"]  # the pictures may hold words
        for name in (n for n in head.reads(settings) if STREAMS[n].column in columns):
            streams[name] = self.streams.get(name, StreamConfig())
            if classes != self.classes and streams[name].settings.get("hide_groups"):
                # Other classes, such as topics, may well depend on which group a text names.
                shown = streams[name].settings | {"hide_groups": False}
                streams[name] = replace(streams[name], settings=shown)
            if name in self.streams or name not in head.encodes(settings):
                continue
            asked = str(encoders.get(name) or (head.encoders.get(name, "") if published else ""))
            options = {"published": published, **head.stream_options(settings).get(name, {})}
            streams[name] = STREAMS[name].configure(asked or None, self.recipe, **options)
            for own, checkpoint in streams[name].encoders.items():
                adapter = ADAPTERS / f"{checkpoint.digest}.safetensors"
                if adapter.exists() and not published:
                    weights[own] = load_file(adapter)
        return replace(self, settings=settings, streams=streams, weights=weights)

    def shapes(self, classes: tuple[str, ...]) -> dict[str, Shape]:
        """Those of the streams that it goes on reading, even if no training post has them."""
        if self.saved is None or classes != self.classes:
            return {}
        return {name: self.saved.config.network.shapes[name] for name in self.saved.config.streams}

    def tunes(self, encoder: str) -> bool:
        return self.recipe.tune_encoders and (self.head.tunes is None or encoder in self.head.tunes)

    def inherited(
        self, config: NetworkConfig, classes: tuple[str, ...], kept: Collection[str]
    ) -> dict[str, Tensor]:
        """The head's weights that fit, less those of other classes, and the scalers of `kept`.

        A weight belongs to the classes if one class more would change its shape.
        """
        if not (saved := self.weights.get("network")):
            return {}
        kinds = [classes] if classes == self.classes else [classes, (*classes, "one more")]
        fresh = [Network(config, own).state_dict() for own in kinds]
        return {
            name: weight
            for name, weight in saved.items()
            if name.startswith(("head.", *(f"scalers.{own}." for own in kept)))
            and all(name in own and own[name].shape == weight.shape for own in fresh)
        }

    def key(self) -> str:
        weights = (weight.numpy() for part in self.weights.values() for weight in part.values())
        return digest(self.recipe, self.streams, cue_set(self.sources), *weights)


def fresh_start(
    model: str, settings: Mapping[str, Any], recipe: str | Recipe, sources: Sources
) -> Start:
    if model not in model_names() and (model in SHIPPED or Path(model).is_dir()):
        raise InputError(
            f"In training, --model names a kind of network, such as cogsent. To go on from the "
            f"saved model {model}, use --start {model}."
        )
    recipe = find_recipe(recipe)
    checked = checked_settings(model, settings, recipe.settings)
    return Start(model, checked, recipe, pinned_sources(sources))


def saved_start(
    start: Place,
    encoders: Mapping[str, Place],
    model: str | None,
    settings: Mapping[str, Any],
    recipe: str | Recipe | None,
    sources: Sources | None,
) -> Start:
    """The last four, where they are given, must be the saved model's own."""
    saved = folder.read(start, encoders)
    config, own, network = saved.config, saved.config.training.recipe, saved.config.network
    recipe = find_recipe(recipe or own)
    if (recipe.name, recipe.settings) != (own.name, own.settings) or (
        recipe.tune_encoders and GATE in saved.weights  # it rests on the encoders as they are
    ):
        raise InputError(f"{start} was trained by the recipe {own.name!r}. Keep to that one.")
    kept = checked_settings(network.model, network.settings)
    if model not in (None, network.model) or kept != checked_settings(
        network.model, settings, network.settings
    ):
        raise InputError(
            f"{start} is the model {network.model}, with settings of its own. Name no others."
        )
    if sources and pinned_sources(sources, config.cue_set) != config.sources:
        raise InputError(f"{start} was trained on other cue sources: {config.sources}.")
    return Start(
        network.model,
        kept,
        recipe,
        config.sources,
        config.streams,
        saved.weights,
        config.classes,
        saved,
    )
