"""What training starts from: a recipe's encoders, the user's, or a saved model."""

from dataclasses import dataclass, replace
from pathlib import Path

from affect_cues import InputError, Sources, cue_set
from safetensors.torch import load_file
from torch import Tensor

from cogsent_models import folder
from cogsent_models.cache import digest
from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.encoders.image import ImageConfig
from cogsent_models.encoders.text import TextConfig
from cogsent_models.folder import Place
from cogsent_models.recipes import DEFAULT, RECIPES, Recipe

ADAPTERS = Path(__file__).parents[1] / "pretrained" / "adapters"
"""Low-rank updates tuned on other texts, each named by the digest of its encoder's weights."""


@dataclass(frozen=True)
class Start:
    recipe: Recipe
    text: TextConfig
    image: ImageConfig
    sources: Sources
    weights: dict[str, dict[str, Tensor]]
    classes: tuple[str, ...] = ()

    def inherited(self, classes: list[str]) -> dict[str, Tensor]:
        """CogSent's weights, less its classifiers if the classes are other ones."""
        same = tuple(classes) == self.classes
        return {
            name: weight
            for name, weight in self.weights["network"].items()
            if name.startswith("cogsent.") and (same or "classifier" not in name)
        }

    def key(self) -> str:
        weights = (weight.numpy() for part in self.weights.values() for weight in part.values())
        return digest(self.text, self.image, cue_set(self.sources), *weights)


def find_start(
    model: Place,
    recipe: str | Recipe | None,
    text_encoder: Place,
    image_encoder: Place,
    sources: Sources | None,
) -> Start:
    if isinstance(recipe, str):
        if recipe not in RECIPES:
            raise InputError(f"Unknown recipe {recipe!r}. Choose {' or '.join(RECIPES)}.")
        recipe = RECIPES[recipe]
    if model is None:
        return _fresh(recipe or DEFAULT, text_encoder, image_encoder, sources or Sources())
    saved = folder.read(model, text_encoder, image_encoder)
    config, own = saved.config, saved.config.training.recipe
    if recipe and (recipe.name, recipe.cogsent) != (own.name, own.cogsent):
        raise InputError(f"{model} was trained by the recipe {own.name!r}. Keep to that one.")
    if sources not in (None, config.sources):
        raise InputError(f"{model} was trained on other cue sources: {config.sources}.")
    return Start(
        recipe or own, config.text, config.image, config.sources, saved.weights, config.classes
    )


def _fresh(recipe: Recipe, text_encoder: Place, image_encoder: Place, sources: Sources) -> Start:
    text = Checkpoint(str(text_encoder or recipe.text_encoder)).pinned()
    image = Checkpoint(str(image_encoder or recipe.image_encoder)).pinned()
    weights: dict[str, dict[str, Tensor]] = {part: {} for part in folder.PARTS}
    adapter = ADAPTERS / f"{text.digest}.safetensors"
    if adapter.exists() and not recipe.tune_encoders:
        weights["text"] = load_file(adapter)
    # The model must find the user's files again from any working folder.
    files = {
        name: str(Path(value).resolve())
        for name, value in vars(sources).items()
        if value not in (None, "builtin", "deepface") and Path(value).exists()
    }
    return Start(
        recipe,
        TextConfig(text),
        ImageConfig.of(image, recipe.grid),
        replace(sources, **files),
        weights,
    )
