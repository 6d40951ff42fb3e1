"""The way from the network to the solver and back (eq. 7 to 9), and the rules that it learns."""

from collections import deque
from typing import Any, NamedTuple, Self

import torch
from cogsent_layers import Predicates, Sentics, SymbolicBridge
from torch import Tensor, nn
from torch.nn import functional as F

from cogsent_models.networks.cerebral.losses import COMPOUNDS
from cogsent_models.reasoning.mining import MOST_OF_A_CLASS, Implication, Seen, mine
from cogsent_models.reasoning.places import NEUTRAL, levels
from cogsent_models.reasoning.reasoner import Answer, Reasoner, Vocabulary
from cogsent_models.reasoning.solver import Facts

STEPS_BETWEEN_MINING, MOST_SEEN = 50, 8000
INNER = (*levels(), *COMPOUNDS)


class Solved(NamedTuple):
    facts: list[Facts]
    answers: list[Answer]
    logits: Tensor
    """(B, streams, names), of each stream showing each class."""
    atoms: Tensor
    """(B, atoms): the answer set, for the bridge."""


class Symbols(nn.Module):
    """`learned` has a few rules for each class: two facts' numbers, and `right` and `posts`."""

    learned: Tensor

    def __init__(self, vocabulary: Vocabulary, streams: int, dim: int) -> None:
        super().__init__()
        self.vocabulary, classes = vocabulary, len(vocabulary.classes)
        self.predicates = Predicates(dim, len(vocabulary.names))
        self.bridge = SymbolicBridge(dim, len(INNER) + 1 + classes)
        nn.init.zeros_(self.bridge.get_parameter("fusion.2.weight"))
        self.register_buffer("learned", torch.zeros(classes, MOST_OF_A_CLASS, 4, dtype=torch.int32))
        self.seen: dict[str, deque[Seen]] = {}
        self.steps, self._known = 0, (list[Any](), Reasoner(vocabulary, []))

    @property
    def reasoner(self) -> Reasoner:
        """It follows `learned`, which loading or the choice of an epoch may have replaced."""
        if (rows := self.learned.tolist()) != self._known[0]:
            rules = [
                Implication(tuple(dict.fromkeys(facts)), label, right, posts)
                for label, own in enumerate(rows)
                for *facts, right, posts in own
                if posts
            ]
            self._known = rows, Reasoner(self.vocabulary, rules)
        return self._known[1]

    def forward(self, sentics: Sentics, vectors: Tensor, present: Tensor) -> Solved:
        """From the post's place, and its streams' (B, streams, dim) vectors."""
        logits, holds = self.predicates(vectors.flatten(0, 1))
        shows = holds.unflatten(0, present.shape) & present[..., None]
        held = torch.cat([self._of_the_hourglass(sentics), shows.flatten(1)], 1).cpu().numpy()
        facts = [tuple(row.nonzero()[0].tolist()) for row in held]
        answers = list(map(self.reasoner.answer, facts))
        emotions, classes = (*INNER, NEUTRAL), range(len(self.learned))
        atoms = [
            [own.emotion == name for name in emotions] + [n in own.classes for n in classes]
            for own in answers
        ]
        return Solved(facts, answers, logits.unflatten(0, present.shape), present.new_tensor(atoms))

    def _of_the_hourglass(self, sentics: Sentics) -> Tensor:
        """(B, facts), in the order of the vocabulary."""
        places, sizes = self.vocabulary.places, sentics.values.abs()
        active = (sizes >= 0.5) & places.has_levels
        feels = F.one_hot(sentics.levels.argmax(2), 6).bool() & active[..., None]
        strongest = feels & F.one_hot(sizes.argmax(1), 4).bool()[..., None]
        leans = torch.stack([sentics.polarity > 0, sentics.polarity < 0], 1) & places.has_polarity
        return torch.cat([feels.flatten(1), strongest.flatten(1), leans], 1)

    def loss(self, solved: Solved, targets: Tensor) -> Tensor:
        """(B,), for each stream's (B, streams, classes) targets.

        A name that several tables have means what it does in the first of them.
        """
        names = [name for _, name in self.vocabulary.classes]
        tables = [table for table, _ in self.vocabulary.classes]
        firsts = [names.index(name) for name in self.vocabulary.names]
        asked = targets @ targets.new_tensor([[own == tables[n] for n in firsts] for own in tables])
        losses = F.binary_cross_entropy_with_logits(
            solved.logits, targets[..., firsts], reduction="none"
        )
        return (losses * asked).sum((1, 2))

    def observe(self, solved: Solved, labels: list[int]) -> None:
        """Take note of one training step."""
        classes = self.vocabulary.classes
        for facts, answer, label in zip(solved.facts, solved.answers, labels, strict=True):
            table = classes[label][0]
            said = next((n for n in answer.by_fixed_rules if classes[n][0] == table), -1)
            self.seen.setdefault(table, deque(maxlen=MOST_SEEN)).append(Seen(facts, label, said))
        self.steps += 1
        if self.steps % STEPS_BETWEEN_MINING == 0:
            self._learn()

    def train(self, mode: bool = True) -> Self:
        """An epoch ends with rules from its own posts, so that a run can go on from there."""
        if self.steps:
            self._learn()
            self.steps, self.seen = 0, {}
        return super().train(mode)

    def _learn(self) -> None:
        self.learned.zero_()
        for rule in (rule for posts in self.seen.values() for rule in mine(posts)):
            row = [rule.facts[0], rule.facts[-1], rule.right, rule.posts]
            slots = self.learned[rule.label]
            slots[slots[:, -1].count_nonzero()] = slots.new_tensor(row)
