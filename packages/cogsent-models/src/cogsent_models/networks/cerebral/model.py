"""The registered model `cerebral`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import torch
from cogsent_layers import Hourglass, Sentics
from pydantic import Field
from torch import Tensor, nn

from cogsent_models.networks.any_streams import AnyStreams, StreamChoice, summary
from cogsent_models.networks.batches import Batch, Scores
from cogsent_models.networks.cerebral.fusion import JointAttention, OverTime
from cogsent_models.networks.cerebral.losses import Constraints
from cogsent_models.networks.cerebral.regressions import Regressions
from cogsent_models.networks.cerebral.symbols import INNER, Solved, Symbols
from cogsent_models.networks.head import Labelled, Settings, Shapes, mean_token, spans_of
from cogsent_models.networks.registry import register_model
from cogsent_models.reasoning.places import NEUTRAL, SIGNS
from cogsent_models.reasoning.program import read_rules
from cogsent_models.reasoning.proof import Reasons
from cogsent_models.reasoning.reasoner import Vocabulary
from cogsent_models.reasoning.reasons import columns_of, reasons_for
from cogsent_models.streams.clip import ClipStream
from cogsent_models.streams.stream import POST, STREAMS
from cogsent_models.streams.turns import TURNS

MAPPED = 3.0
"""The weight from an inner class to the class that it counts as, at the start."""
BARRED = -20.0
"""Added to the logit of a class that a user's rules leave no chance."""
PREDICATES = 0.3
"""The weight of the loss that trains them, which no other term reaches."""


@dataclass(frozen=True)
class CerebralSettings(StreamChoice, Settings):
    """
    Attributes:
        hourglass: Whether it places posts in the Hourglass.
        solver: Whether it reasons.
        memory: Whether it has the graph and the memory, and so reads earlier turns.
        probes: Whether its answer is the mean of the network's and a regression's.
        rules: The user's own rules.
    """

    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.5
    hourglass: bool = True
    solver: bool = True
    memory: bool = True
    probes: bool = False
    rules: str = ""

    def __post_init__(self) -> None:
        Settings.__post_init__(self)
        StreamChoice.__post_init__(self)
        if read_rules(self.rules, "own") and not self.solver:
            raise ValueError("rules need the solver")


class Pass(NamedTuple):
    """What a batch gives, up to the solver's answer."""

    features: Tensor
    sentics: Sentics
    previous: Tensor
    """(B, 4): the values of the turn before, or NaN."""
    solved: Solved | None
    probed: Tensor | None
    """The regressions' logits."""


@register_model("cerebral")
class Cerebral(AnyStreams):
    settings_class = CerebralSettings
    augmented, takes_tables = False, True

    def __init__(self, settings: CerebralSettings, shapes: Shapes) -> None:
        super().__init__(settings, shapes)
        own = {name: shape for name, shape in shapes.streams.items() if name != TURNS}
        dim, self.table, self.spans = settings.dim, shapes.table, spans_of(shapes.tables)
        self.vocabulary = Vocabulary(shapes.tables, list(own), settings.rules)
        self.fusion = JointAttention(own, dim, settings.heads, settings.dropout)
        in_time = TURNS in shapes.streams or any(issubclass(STREAMS[n], ClipStream) for n in own)
        self.over_time = OverTime(dim) if settings.memory and in_time else None
        self.hourglass = Hourglass(dim).requires_grad_(settings.hourglass)
        self.constraints = Constraints(self.vocabulary.places, self.vocabulary.classes)
        self.symbols = Symbols(self.vocabulary, len(own), dim) if settings.solver else None
        self.inner = nn.Linear(dim, len(INNER))
        self.heads = nn.ModuleList(self._head(table, dim) for table in shapes.tables)
        self.regressions = Regressions(shapes) if settings.probes else None
        for layer in (self.hourglass.projection, self.inner):
            nn.init.zeros_(layer.weight)
        nn.init.zeros_(self.hourglass.projection.bias)
        nn.init.constant_(self.inner.bias, -3)

    @torch.no_grad()
    def _head(self, table: str, dim: int) -> nn.Linear:
        """It starts from the paper's mapping. It also reads the features, as surprise and many
        other classes have no place in the Hourglass."""
        places = self.vocabulary.places
        head = nn.Linear(len(INNER) + dim, len(places.tables[table]))
        head.weight.zero_()
        head.bias.zero_()
        for row, name in zip(head.weight, places.tables[table], strict=True):
            family = places.family(table, name)
            for number, inner in enumerate(INNER):
                sign = SIGNS.get(int(places.anchors[inner].sum().clip(-1, 1)))
                mapped = inner in family or sign in family
                row[number] = MAPPED * (mapped - (NEUTRAL in family) / 2)
        return head

    @classmethod
    def reads(cls, settings: CerebralSettings) -> tuple[str, ...]:
        return tuple(own for own in super().reads(settings) if settings.memory or own != TURNS)

    def prepare(self, train: Labelled, valid: Labelled) -> None:
        if self.regressions:
            self.regressions.fit(train, valid)

    def forward(self, batch: Batch) -> Tensor:
        """The log-probabilities of each table's classes, one table after another."""
        return self._logs(self._pass(batch))[0]

    def loss(self, batch: Batch, targets: Scores) -> Tensor:
        done, truth = self._pass(batch)._replace(probed=None), targets[POST]
        logs, inner = self._logs(done, barring=False)
        loss = -(truth * logs).sum(1)
        if self.settings.hourglass:
            loss = loss + self.constraints(done.sentics, inner, done.previous, truth)
        if self.symbols and done.solved:
            of_streams = torch.stack([targets[name] for name in self.fusion.widths], 1)
            loss = loss + PREDICATES * self.symbols.loss(done.solved, of_streams)
            if self.training:
                self.symbols.observe(done.solved, truth.argmax(1).tolist())
        return loss

    def reasons(self, batch: Batch) -> list[Reasons | None]:
        done, span = self._pass(batch), self.spans[self.table]
        shares = self._logs(done)[0][:, span].exp()
        without = shares
        if done.solved:
            blank = done.solved._replace(atoms=torch.zeros_like(done.solved.atoms))
            without = self._logs(done._replace(solved=blank), barring=False)[0][:, span].exp()
        values = torch.cat([done.sentics.values, done.sentics.polarity[:, None]], 1).tolist()
        pairs = zip(shares.tolist(), without.tolist(), strict=True)
        found: list[Reasons | None] = []
        for n, (pair, has_any) in enumerate(zip(pairs, batch.present.any(1).tolist(), strict=True)):
            place, solved = values[n] if self.settings.hourglass else None, None
            if self.symbols and done.solved:
                solved = self.symbols.reasoner, done.solved.facts[n]
            found.append(
                reasons_for(self.vocabulary, self.table, pair, place, solved) if has_any else None
            )
        return found

    def extras(self, batch: Batch, probabilities: Scores) -> Mapping[str, Sequence[Any]]:
        has_levels = self.settings.hourglass and self.vocabulary.places.has_levels
        return columns_of(self.reasons(batch), has_levels, self.settings.solver)

    def records(self) -> dict[str, str]:
        about = "% The rules that this model learned. This copy is only for reading.\n"
        return {"learned.lp": about + self.symbols.reasoner.text} if self.symbols else {}

    def _pass(self, batch: Batch) -> Pass:
        vectors = torch.stack([self._vector(name, batch) for name in self.fusion.widths], 1)
        present = torch.stack([batch[name].present for name in self.fusion.widths], 1)
        features = self.fusion(vectors, present)
        previous = features.new_full((len(features), len(Hourglass.LEVELS)), torch.nan)
        if TURNS in batch and self.over_time:
            earlier, there = self.fusion.turns(batch[TURNS])
            fused = self.fusion(earlier.flatten(0, 1), there.flatten(0, 1))
            turns = torch.cat([fused.unflatten(0, there.shape[:2]), features[:, None]], 1)
            values = self._values(turns)
            mask = torch.cat([there.any(2), present.any(1)[:, None]], 1)
            features = self.over_time(turns, values, mask)[:, -1]
            last = values.take_along_dim((mask.sum(1) - 2).clamp(min=0)[:, None, None], 1)[:, 0]
            previous = last.where(mask[:, :1], previous)
        sentics = self.hourglass(features)
        solved = self.symbols(sentics, vectors, present) if self.symbols else None
        probed = self.regressions(batch) if self.regressions else None
        return Pass(features, sentics, previous, solved, probed)

    def _vector(self, name: str, batch: Batch) -> Tensor:
        """(B, dim). The stretches of a clip read the earlier ones before they are averaged."""
        cues, tokens, mask = batch[name]
        if self.over_time and issubclass(STREAMS[name], ClipStream):
            steps = self.fusion.project(name, cues[:, None].expand(-1, mask.shape[1], -1), tokens)
            return mean_token(self.over_time(steps, self._values(steps), mask), mask)
        return self.fusion.project(name, cues[:, None], summary(name, batch[name])[:, None])[:, 0]

    def _values(self, steps: Tensor) -> Tensor:
        return self.hourglass(steps.flatten(0, 1)).values.unflatten(0, steps.shape[:2])

    def _logs(self, done: Pass, *, barring: bool = True) -> tuple[Tensor, Tensor]:
        """The tables' log-probabilities, and the inner classes' logits."""
        features = done.features
        if self.symbols and done.solved:
            features = self.symbols.bridge(features, done.solved.atoms)
        inner = self.inner(features)
        read = torch.cat([inner.sigmoid(), features], 1)
        logits = torch.cat([head(read) for head in self.heads], 1).float()
        logits = logits if done.probed is None else (logits + done.probed) / 2
        if barring and self.settings.rules and done.solved:
            numbers = range(logits.shape[1])
            barred = [[n in own.barred for n in numbers] for own in done.solved.answers]
            logits = logits + BARRED * logits.new_tensor(barred)
        return torch.cat([logits[:, own].log_softmax(1) for own in self.spans.values()], 1), inner
