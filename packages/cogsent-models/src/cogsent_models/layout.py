"""What a network reads and gives, as a model's folder describes it. It needs no torch."""

from dataclasses import dataclass, field
from typing import Any

from cogsent_models.results.tasks import Classes, Task

ONLY_TABLE = "posts"


@dataclass(frozen=True)
class Shape:
    """Of a stream's tokens. A sequence of any length has the length None."""

    length: int | None
    width: int


@dataclass(frozen=True)
class NetworkConfig:
    model: str
    """Its name in the registry."""
    settings: dict[str, Any]
    """All of that model's settings, as JSON has them."""
    shapes: dict[str, Shape]
    """Of each stream in a batch. One that no training post had is always missing."""
    centres: int
    """The size of the probes' kernels, if it has probes."""
    tables: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The classes of each table, if it was trained on several."""
    table: str = ONLY_TABLE
    """The one whose head answers."""
    task: Task = Classes()  # noqa: RUF009
    corrects: tuple[str, ...] = ()
    """If a correction was added to a trained network, the classes that this one has."""
