"""How long and how fast to train."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """The settings of AdamW and of the loop."""

    epochs: int
    batch_size: int
    """Examples per optimiser step, over all processes."""
    learning_rate: float
    weight_decay: float = 0.01
    micro_batch: int = 64
    """Examples per forward pass. A larger batch accumulates its gradients."""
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
