"""The two ways to train. They drive the same classes and the same loop."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from affect_cues import InputError


@dataclass(frozen=True)
class Schedule:
    """The settings of AdamW and of the loop."""

    epochs: int
    batch_size: int
    """Examples per optimiser step, over all processes."""
    learning_rate: float
    weight_decay: float = 0.01
    micro_batch: int = 64
    """Examples per forward pass. A larger batch accumulates its gradients. A CUDA card takes as
    many more as its memory allows."""
    one_cycle: bool = True
    """Warm up for a tenth of the steps and then decay to zero. Otherwise the rate is constant."""
    clip: float | None = 1.0
    patience: int | None = None
    """Stop after this many epochs without a better validation score."""
    min_steps: int = 0
    """A small data set gets more epochs, to reach this many steps."""

    def steps(self, size: int) -> int:
        """The steps in one epoch over `size` examples."""
        return math.ceil(size / self.batch_size)

    def epochs_for(self, size: int) -> int:
        return max(self.epochs, self.min_steps // self.steps(size))

    def rate(self, done: float) -> float:
        """The learning rate when the share `done` of all steps has been taken."""
        return self.learning_rate * (min(done / 0.1, (1 - done) / 0.9) if self.one_cycle else 1)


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
