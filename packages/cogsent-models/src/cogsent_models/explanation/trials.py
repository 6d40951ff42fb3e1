"""Score a post again with another text or another picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from accelerate.utils import send_to_device

from cogsent_models.batches import Batch, Modality, Side, collate

if TYPE_CHECKING:
    from cogsent_models.model import Model


@dataclass(frozen=True)
class Trials:
    """Each gives how far the class `number` falls from `probability`. No variant is cached."""

    model: "Model"
    post: Batch
    number: int
    probability: float

    def with_texts(self, texts: Iterable[str]) -> list[float]:
        return self._falls("text", list(self.model.featurizer.without_cache().texts(texts)))

    def with_picture(self, picture: np.ndarray) -> float:
        sides = list(self.model.featurizer.without_cache().pictures([picture]))
        return self._falls("image", sides)[0]

    @torch.no_grad()
    def _falls(self, name: str, variants: list[Side]) -> list[float]:
        size = len(variants)
        copies = (Modality(*(t.expand(size, *t.shape[1:]) for t in side)) for side in self.post)
        changed = send_to_device(collate(variants), self.model.device)
        batch = Batch(*copies)._replace(**{name: changed})
        left = self.model.network(batch)[:, 0, self.number]
        # A post that was a single word has no answer without it, so all classes are as likely.
        left = left.where(batch.present.any(1), 1 / len(self.model.classes))
        return [round(self.probability - value, 6) for value in left.tolist()]
