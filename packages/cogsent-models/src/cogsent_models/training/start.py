"""What training starts from: a recipe's encoders, the user's, or a saved model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from affect_cues import InputError, Sources, cue_set
from safetensors.torch import load_file
from torch import Tensor

from cogsent_models import folder
from cogsent_models.cache import digest
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.image import ImageConfig
from cogsent_models.encoders.text import TextConfig
from cogsent_models.folder import Place
from cogsent_models.networks.head import SideName
from cogsent_models.networks.registry import checked_settings, model_class
from cogsent_models.recipes import DEFAULT, Recipe, find_recipe

ADAPTERS = Path(__file__).parents[1] / "pretrained" / "adapters"
"""Low-rank updates tuned on other texts, each named by the digest of its encoder's weights."""


@dataclass(frozen=True)
class Start:
    model: str
    settings: Any
    recipe: Recipe
    text: TextConfig
    image: ImageConfig
    sources: Sources
    weights: dict[str, dict[str, Tensor]]
    classes: tuple[str, ...] = ()

    def reads(self) -> tuple[SideName, ...]:
        return model_class(self.model).reads(self.settings)

    def tunes(self) -> list[SideName]:
        """The sides whose encoder trains."""
        tuned = model_class(self.model).tunes if self.recipe.tune_encoders else ()
        return [side for side in self.reads() if side in tuned]

    def inherited(self, classes: list[str], fresh: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The head's weights that fit the `fresh` ones, less its classifiers for other classes."""
        same = tuple(classes) == self.classes
        return {
            name: weight
            for name, weight in self.weights["network"].items()
            if name.startswith("head.")
            and weight.shape == fresh[name].shape
            and (same or "classifier" not in name)
        }

    def key(self) -> str:
        weights = (weight.numpy() for part in self.weights.values() for weight in part.values())
        return digest(self.text, self.image, cue_set(self.sources), *weights)


def find_start(
    start: Place,
    model: str | None,
    settings: Mapping[str, Any],
    recipe: str | Recipe | None,
    text_encoder: Place,
    image_encoder: Place,
    sources: Sources | None,
) -> Start:
    recipe = None if recipe is None else find_recipe(recipe)
    if start is None:
        model, recipe, sources = model or "cogsent", recipe or DEFAULT, sources or Sources()
        return _fresh(model, settings, recipe, text_encoder, image_encoder, sources)
    saved = folder.read(start, text_encoder, image_encoder)
    config, own, network = saved.config, saved.config.training.recipe, saved.config.network
    if recipe and (recipe.name, recipe.settings) != (own.name, own.settings):
        raise InputError(f"{start} was trained by the recipe {own.name!r}. Keep to that one.")
    kept = checked_settings(network.model, network.settings)
    if model not in (None, network.model) or kept != checked_settings(
        network.model, settings, network.settings
    ):
        raise InputError(
            f"{start} is the model {network.model}, with settings of its own. Name no others."
        )
    if sources not in (None, config.sources):
        raise InputError(f"{start} was trained on other cue sources: {config.sources}.")
    return Start(
        network.model,
        kept,
        recipe or own,
        config.text,
        config.image,
        config.sources,
        saved.weights,
        config.classes,
    )


def _fresh(
    model: str,
    settings: Mapping[str, Any],
    recipe: Recipe,
    text_encoder: Place,
    image_encoder: Place,
    sources: Sources,
) -> Start:
    head, checked = model_class(model), checked_settings(model, settings, recipe.settings)
    own = head.encoders if head.own_encoders or recipe.tune_encoders else {}
    text = Checkpoint(str(text_encoder or own.get("text", recipe.text_encoder))).pinned()
    image = Checkpoint(str(image_encoder or own.get("image", recipe.image_encoder))).pinned()
    weights: dict[str, dict[str, Tensor]] = {part: {} for part in folder.PARTS}
    adapter = ADAPTERS / f"{text.digest}.safetensors"
    if adapter.exists() and not recipe.tune_encoders and not head.own_encoders:
        weights["text"] = load_file(adapter)
    # The model must find the user's files again from any working folder.
    files = {
        name: str(Path(value).resolve())
        for name, value in vars(sources).items()
        if value not in (None, "builtin", "deepface") and Path(value).exists()
    }
    return Start(
        model,
        checked,
        recipe,
        TextConfig(text, mix_layers=not (recipe.tune_encoders or head.own_encoders)),
        ImageConfig.of(image, recipe.grid),
        replace(sources, **files),
        weights,
    )
