"""A logistic regression for each table, beside the network. On few posts it is the steadier."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from cogsent_models.networks.any_streams import summaries, summaries_width
from cogsent_models.networks.batches import Batch
from cogsent_models.networks.head import Labelled, Shapes, spans_of


class Regressions(nn.Module):
    """A scaled batch -> the logits of all tables' classes. It takes no gradient."""

    def __init__(self, shapes: Shapes) -> None:
        super().__init__()
        self.spans = list(spans_of(shapes.tables).values())
        layers = (nn.Linear(summaries_width(shapes), len(own)) for own in shapes.tables.values())
        self.layers: Iterable[nn.Linear] = nn.ModuleList(layers)  # type: ignore[assignment]
        for weight in self.requires_grad_(False).parameters():
            weight.zero_()

    def fit(self, train: Labelled, valid: Labelled) -> None:
        from cogsent_models.networks.regression import regress, rows_of

        features, labels, held = rows_of(summaries, train, valid)
        for layer, span in zip(self.layers, self.spans, strict=True):
            own = (span.start <= labels) & (labels < span.stop)
            if len(labels[own & ~held].unique()) > 1:  # a small table may not be in the sample
                regress(layer, features[own], labels[own] - span.start, held[own])

    def forward(self, batch: Batch) -> Tensor:
        features = summaries(batch)
        return torch.cat([layer(features) for layer in self.layers], 1)
