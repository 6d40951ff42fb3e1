"""The two ways to train. They drive the same classes and the same loop."""

from dataclasses import dataclass
from typing import Literal

from cogsent_models.networks.cogsent import CogSentConfig
from cogsent_models.training.schedule import Schedule


@dataclass(frozen=True)
class Recipe:
    """Change one with `dataclasses.replace`."""

    name: str
    text_encoder: str
    image_encoder: str
    grid: int | None
    """Patch tokens are averaged into `grid` × `grid` regions. None keeps them all."""
    cogsent: CogSentConfig
    schedule: Schedule
    tune_encoders: bool
    """Whether both encoders train fully, along with CogSent. Otherwise they are frozen, and their
    features are cached and augmented."""
    centres: int
    """The size of the probes' kernels. With 0 there are no probes, and CogSent answers alone."""
    choose_by: Literal["loss", "accuracy"]
    """The validation figure that picks the epoch."""


DEFAULT = Recipe(
    name="default",
    text_encoder="FacebookAI/roberta-base",
    image_encoder="google/siglip-base-patch16-224",
    grid=2,
    cogsent=CogSentConfig(
        dim=96, heads=4, side_losses=True, zero_classifiers=True, steady_states=True
    ),
    schedule=Schedule(8, 32, 1e-3, weight_decay=0.1, patience=4, min_steps=300),
    tune_encoders=False,
    centres=1024,
    choose_by="loss",
)

PAPER = Recipe(
    name="paper",
    text_encoder="FacebookAI/roberta-base",
    image_encoder="google/vit-base-patch16-224",
    grid=None,
    cogsent=CogSentConfig(),
    schedule=Schedule(20, 64, 1e-5, micro_batch=8, one_cycle=False, clip=None),  # Table 3
    tune_encoders=True,
    centres=0,
    choose_by="accuracy",
)

RECIPES = {recipe.name: recipe for recipe in (DEFAULT, PAPER)}
