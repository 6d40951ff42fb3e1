"""Learn rules from training posts: one or two facts that imply a class."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from cogsent_models.reasoning.solver import Facts

FIXED_WEIGHT, LEAST_PRECISION, LEAST_POSTS = 50, 60, 10
LEAST_GAIN, MOST_TRIED, MOST_OF_A_CLASS = 0.001, 100, 4


class Seen(NamedTuple):
    """A training post. `said` is the class that the fixed rules give its facts, or -1."""

    facts: Facts
    label: int
    said: int


class Implication(NamedTuple):
    """Of `posts` with these facts, `right` had the label."""

    facts: Facts
    label: int
    right: int
    posts: int

    @property
    def precision(self) -> int:
        """In percent. It is also the rule's weight."""
        return min(round(100 * self.right / self.posts), 99)


def mine(posts: Iterable[Seen]) -> list[Implication]:
    """Of the precise implications, those that correct the fixed rules, the most useful first."""
    counts = Counter(posts)
    having: dict[Facts, list[Seen]] = defaultdict(list)
    for post in counts:
        for facts in (*combinations(post.facts, 1), *combinations(post.facts, 2)):
            having[facts].append(post)
    answers = {post: (FIXED_WEIGHT, post.said) for post in counts}

    def overruled(rule: Implication) -> list[Seen]:
        weight = rule.precision
        return [post for post in having[rule.facts] if weight > answers[post][0]]

    def gain(rule: Implication) -> int:
        return sum(
            counts[post] * ((post.label == rule.label) - (post.label == answers[post][1]))
            for post in overruled(rule)
        )

    precise = []
    for facts in sorted(having, key=lambda own: (len(own), own)):
        labels: Counter[int] = Counter()
        for post in having[facts]:
            labels[post.label] += counts[post]
        rule = Implication(facts, *labels.most_common(1)[0], labels.total())
        precise += [rule] * (rule.posts >= LEAST_POSTS and rule.precision >= LEAST_PRECISION)
    tried, kept = sorted(precise, key=gain, reverse=True)[:MOST_TRIED], list[Implication]()
    while tried and gain(best := max(tried, key=gain)) > LEAST_GAIN * counts.total() + 1:
        answers |= dict.fromkeys(overruled(best), (best.precision, best.label))
        kept.append(best)
        if sum(own.label == best.label for own in kept) == MOST_OF_A_CLASS:
            tried = [own for own in tried if own.label != best.label]
    return kept
