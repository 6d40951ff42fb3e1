"""The two ways to train. They drive the same classes and the same loop."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from affect_cues import InputError
from pydantic_core import to_jsonable_python

from cogsent_models.networks.registry import checked_settings
from cogsent_models.training.schedule import Schedule


@dataclass(frozen=True)
class Recipe:
    """Change one with `dataclasses.replace`."""

    name: str
    text_encoder: str
    image_encoder: str
    grid: int | None
    """Patch tokens are averaged into `grid` × `grid` regions. None keeps them all."""
    settings: dict[str, Any]
    """Each model takes those that it has. `train`'s own `settings` go before them."""
    schedule: Schedule
    tune_encoders: bool
    """Whether a model has its source's encoders, and tunes those that its source does. Otherwise
    they are frozen, and their features are cached and augmented."""
    choose_by: Literal["loss", "accuracy"]
    """The validation figure that picks the epoch."""


DEFAULT = Recipe(
    name="default",
    text_encoder="FacebookAI/roberta-base",
    image_encoder="google/siglip-base-patch16-224",
    grid=2,
    settings={
        "dim": 96,
        "heads": 4,
        "side_losses": True,
        "zero_classifiers": True,
        "steady_states": True,
        "probes": True,
        "pooling": "mean",
    },
    schedule=Schedule(8, 32, 1e-3, weight_decay=0.1, patience=4, min_steps=300),
    tune_encoders=False,
    choose_by="loss",
)

PAPER = Recipe(
    name="paper",
    text_encoder="FacebookAI/roberta-base",
    image_encoder="google/vit-base-patch16-224",
    grid=None,
    settings={},
    schedule=Schedule(20, 64, 1e-5, micro_batch=8, one_cycle=False, clip=None),  # Table 3
    tune_encoders=True,
    choose_by="accuracy",
)

RECIPES = {recipe.name: recipe for recipe in (DEFAULT, PAPER)}


def find_recipe(recipe: str | Recipe) -> Recipe:
    if isinstance(recipe, str) and recipe not in RECIPES:
        raise InputError(f"Unknown recipe {recipe!r}. Choose {' or '.join(RECIPES)}.")
    return RECIPES[recipe] if isinstance(recipe, str) else recipe


def model_settings(
    model: str, recipe: str | Recipe = DEFAULT, settings: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """All the settings that `train` would give the model, as JSON has them."""
    return to_jsonable_python(checked_settings(model, settings or {}, find_recipe(recipe).settings))
