"""All that describes a trained model, as saved in its `config.json`."""

from dataclasses import dataclass

from affect_cues import Sources

from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.networks.network import NetworkConfig
from cogsent_models.recipes import Recipe
from cogsent_models.results.metrics import Metrics
from cogsent_models.streams.stream import StreamConfig

FORMAT = 2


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
    english: bool
    """Whether nearly all training texts were English. If so, other texts count as missing."""
    sources: Sources
    cue_set: str
    streams: dict[str, StreamConfig]
    """Those that the model takes and the training posts had. It ignores any other."""
    network: NetworkConfig
    training: TrainingRecord

    @property
    def encoders(self) -> dict[str, Checkpoint]:
        return {n: own for stream in self.streams.values() for n, own in stream.encoders.items()}
