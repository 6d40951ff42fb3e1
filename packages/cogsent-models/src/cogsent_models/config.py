"""All that describes a trained model, as saved in its `config.json`."""

from dataclasses import dataclass

from affect_cues import Sources

from cogsent_models.encoders.image import ImageConfig
from cogsent_models.encoders.text import TextConfig
from cogsent_models.metrics import Metrics
from cogsent_models.networks.head import SideName
from cogsent_models.networks.network import NetworkConfig
from cogsent_models.recipes import Recipe

FORMAT = 1


@dataclass(frozen=True)
class TrainingRecord:
    recipe: Recipe
    seed: int
    posts: int
    validation: Metrics


@dataclass(frozen=True)
class ModelConfig:
    format: int
    classes: tuple[str, ...]
    reads: tuple[SideName, ...]
    """What the model takes and the training posts had. It ignores the other side."""
    english: bool
    """Whether most training texts were English. If so, other texts get a note in their status."""
    sources: Sources
    cue_set: str
    text: TextConfig
    image: ImageConfig
    network: NetworkConfig
    training: TrainingRecord
