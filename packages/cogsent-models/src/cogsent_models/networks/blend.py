"""Join the head's answer, the probes' and the label rule into calibrated probabilities."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import torch
from torch import Tensor, nn

from cogsent_models.networks.batches import Scores
from cogsent_models.networks.head import binary_entropy, cross_entropy
from cogsent_models.networks.optimum import minimise
from cogsent_models.streams.stream import POST

PARTS = ("network", "probes", "rule")
USUAL = {POST: [0.35, 0.2, 0.5], "text": [0.7, 0.4, 0.0], "other": [0.6, 0.5, 0.0]}
"""On texts from another source, the network holds up better than the probes, so it starts ahead."""
USUAL_FOR_TAGS = {POST: [0.1, 0.9, 0.0], "other": [0.2, 0.8, 0.0]}
PRIOR = 25.0
"""How firmly the weights hold to their usual mix. It matters when validation posts are few."""
BALANCE, MOST_BOOST = 0.5, 1.3
"""Each class's probability is divided by its share to the power BALANCE, which favours rare ones.
The power is lowered if the rarest class would gain more than MOST_BOOST on the commonest."""
FEWEST_ALONE = 20


def _buffers(**tensors: Tensor) -> nn.Module:
    module = nn.Module()
    for name, tensor in tensors.items():
        module.register_buffer(name, tensor)
    return module


class Blend(nn.Module):
    """Weighted sums of log-probabilities. Until it is fitted, it gives the head's own.

    Attributes:
        mixes: For the post and for each stream, the `weight` of each of `PARTS` and a `bias` for
            each class. `seen_alone` says whether training had posts with only that stream. If not,
            such a post takes the stream's class.
        rules: For each pair of streams, a (classes, classes, classes) `table` of how likely each
            class of the post is, given theirs. A pair of classes never seen counts for little.
    """

    usual, firmness, loss = USUAL, PRIOR, staticmethod(cross_entropy)

    def __init__(self, streams: Sequence[str], classes: int, *, rules: bool = True) -> None:
        super().__init__()
        self.mixes: Any = nn.ModuleDict()
        for name in (POST, *streams):
            weight, bias = torch.tensor([1.0, 0, 0]), torch.zeros(classes)
            self.mixes[name] = _buffers(weight=weight, bias=bias, seen_alone=torch.tensor(False))
        same = torch.eye(classes)
        self.pairs = {"+".join(pair): pair for pair in combinations(streams, 2) if rules}
        self.rules: Any = nn.ModuleDict(
            {key: _buffers(table=(same[:, None] + same[None]) / 200) for key in self.pairs}
        )

    def forward(self, head: Scores, probed: Scores, present: Mapping[str, Tensor]) -> Scores:
        """Logits from the head's and the probes', and each stream's (B,) presence."""
        logits = {
            name: mix.weight[0] * head[name] + mix.weight[1] * probed.get(name, 0)
            for name, mix in self.mixes.items()
        }
        count = torch.stack([*present.values()]).sum(0)
        alone = {name: (there & (count == 1))[:, None] for name, there in present.items()}
        logits[POST] = logits[POST] + self.mixes[POST].weight[2] * self._ruled(logits, present)
        logits = {name: logits[name] + mix.bias for name, mix in self.mixes.items()}
        for name, own in alone.items():
            logits[POST] = torch.where(
                own & ~self.mixes[name].seen_alone, logits[name], logits[POST]
            )
        return logits

    def _ruled(self, logits: Scores, present: Mapping[str, Tensor]) -> Tensor:
        """What the streams' own answers say about the post."""
        count = torch.stack([*present.values()]).sum(0)
        said = {name: logits[name].detach().softmax(1) for name in present}
        ruled: Any = sum((own & (count == 1))[:, None] * said[n] for n, own in present.items())
        for key, (one, other) in self.pairs.items():
            share = (present[one] & present[other]) / (count * (count - 1) / 2).clamp(min=1)
            table = self.rules[key].table
            ruled = ruled + torch.einsum("b,bs,bt,stc->bc", share, said[one], said[other], table)
        return ruled.clamp(min=1e-9).log()

    def count(self, truth: Mapping[str, Tensor]) -> None:
        """Learn the rules and `seen_alone` from the training posts' classes, -1 if missing."""
        present = {name: own >= 0 for name, own in truth.items() if name != POST}
        for key, (one, other) in self.pairs.items():
            table, both = self.rules[key].table, present[one] & present[other]
            places = tuple(truth[name][both] for name in (one, other, POST))
            table.index_put_(places, torch.ones(()), accumulate=True)
            table /= table.sum(2, keepdim=True) + 1
        single = torch.stack([*present.values()]).sum(0) == 1
        for name, there in present.items():
            self.mixes[name].seen_alone.copy_((there & single).sum() >= FEWEST_ALONE)

    def fit(self, head: Scores, probed: Scores, targets: Scores) -> None:
        """Choose the weights by the validation posts' log-loss."""
        present = {name: own.any(1) for name, own in targets.items() if name != POST}
        usual = torch.stack(weights := self._as_usual())

        def loss() -> Tensor:
            distance = (torch.stack(weights) - usual).square().sum()
            return self.firmness * distance + self.loss(self(head, probed, present), targets).sum()

        minimise(weights, loss, 60)

    def _as_usual(self) -> list[Tensor]:
        return [
            mix.weight.copy_(torch.tensor(self.usual.get(name, self.usual["other"])))
            for name, mix in self.mixes.items()
        ]

    def lean(self, counts: Scores) -> None:
        """Towards rare classes. `counts` has the number of training posts in each."""
        for name, mix in self.mixes.items():
            logs = counts[name].clamp(min=1).log()
            power = (math.log(MOST_BOOST) / (logs.max() - logs.min())).clamp(max=BALANCE)
            mix.bias.copy_(-power * logs)

    def keep_only(self, part: str) -> None:
        for mix in self.mixes.values():
            mix.weight.copy_(torch.eye(len(PARTS))[PARTS.index(part)])
        self.lean(dict.fromkeys(self.mixes, torch.ones(1)))  # classes that are all as common


class IndependentBlend(Blend):
    """For tags or a score. Each `bias` is the logit of the training posts' mean, which the parts
    only add to. The mean of the streams' own logits takes the place of the rule."""

    usual, firmness = {POST: [0.3, 0.3, 0.4], "other": [0.5, 0.5, 0.0]}, 3.0
    loss = staticmethod(binary_entropy)

    def __init__(self, streams: Sequence[str], outputs: int) -> None:
        super().__init__(streams, outputs, rules=False)

    def _ruled(self, logits: Scores, present: Mapping[str, Tensor]) -> Tensor:
        said = torch.stack([logits[name].detach() * own[:, None] for name, own in present.items()])
        return said.sum(0) / torch.stack([*present.values()]).sum(0).clamp(min=1)[:, None]

    def centre(self, mean: Tensor) -> None:
        for mix in self.mixes.values():
            mix.bias.copy_(mean.logit(1e-4))

    def lean(self, counts: Scores) -> None:
        """A tag's threshold does this job."""


class TagBlend(IndependentBlend):
    """Common tags rule the log-loss, and the network learns little else. Weights that were fitted
    by it would lose the rare tags, which the probes find, so these are fixed."""

    usual = USUAL_FOR_TAGS

    def fit(self, head: Scores, probed: Scores, targets: Scores) -> None:
        self._as_usual()


BLENDS = {"classes": Blend, "tags": TagBlend, "score": IndependentBlend}
