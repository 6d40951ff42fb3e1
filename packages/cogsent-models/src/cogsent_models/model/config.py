"""All that describes a trained model, as saved in its `config.json`."""

from dataclasses import dataclass, field

from affect_cues import Sources

from cogsent_models.encoders.checkpoint import Checkpoint
from cogsent_models.layout import NetworkConfig
from cogsent_models.recipes import Recipe
from cogsent_models.results.metrics import AnyMetrics, Metrics
from cogsent_models.streams.stream import StreamConfig

FORMAT = 2


@dataclass(frozen=True)
class TrainingRecord:
    recipe: Recipe
    seed: int
    posts: int
    validation: AnyMetrics
    tables: dict[str, Metrics] = field(default_factory=dict)
    """The validation of each table, if there were several."""
    before: Metrics | None = None
    """The figures of the model that it corrects, on the same validation posts."""


@dataclass(frozen=True)
class ModelConfig:
    format: int
    classes: tuple[str, ...]
    """Or its tags, or ("score",). `network.task` says which."""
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
