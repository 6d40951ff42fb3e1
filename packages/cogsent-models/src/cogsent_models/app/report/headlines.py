"""The few findings that a report opens with. Small counts and chance are no findings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.stats import hypergeom

from cogsent_models.app.report.answers import Answers, Kind
from cogsent_models.app.report.facets import BLANK, Facet
from cogsent_models.app.views.templates import percent, shorten

ANSWER, TOPIC = "answer", "topic"
RISK = 0.01
"""How often each kind of finding may come by chance. It is shared among all that is compared."""
FEWEST_POSTS, LEAST_GAP = 20, 0.05
MOST_KINDS, MOST_FOLLOWED, MOST_TOLD = 12, 50, 3


@dataclass(frozen=True)
class Headline:
    words: str
    count: int = 0
    """Of the posts that it leads to. One that found nothing has none."""
    selection: Mapping[str, list[int]] | None = None
    """Those posts, as the values that they have in each facet."""


@dataclass(frozen=True)
class Reader:
    """`groups` and `periods` have facets by their keys in the page. `periods` has one or none."""

    answers: Answers
    groups: Mapping[str, Facet]
    periods: Mapping[str, Facet]

    @property
    def kinds(self) -> list[Kind]:
        return self.answers.poles[:1] or self.answers.commonest[:MOST_KINDS]

    def headlines(self, topics: Facet, of_first: Sequence[int]) -> list[Headline]:
        """`of_first` has the topics of the first kind's posts."""
        if not self.answers.scored.any():
            return []
        found = [self._overall(), *self._complaints(topics, of_first)]
        found += [self._worst(key, own, len(self.groups)) for key, own in self.groups.items()]
        for key, own in [*self.groups.items()][:1]:
            found += self._complaints_in(key, own, topics, of_first)
        for key, own in self.periods.items():
            if len(own.values) > 1:
                both = [self._worst(key, own, 1), self._change(key, own)]
                found += [one for one in both if one.count] or both
        return found

    def _overall(self) -> Headline:
        total, first = int(self.answers.scored.sum()), self.kinds[0]
        kinds = self.answers.poles or self.kinds[:3]
        counts = [int(self.answers.facet.having(own.values).sum()) for own in kinds]
        shares = [
            f"{percent(n / total)} are {own.words}" for n, own in zip(counts, kinds, strict=True)
        ]
        words = f"Of {total:,} post{'s' * (total != 1)}, {_listed(shares)}."
        return Headline(words, counts[0], {ANSWER: first.values})

    def _complaints(self, topics: Facet, ranked: Sequence[int]) -> Iterator[Headline]:
        kind = self.kinds[0]
        posts = self.answers.facet.having(kind.values)
        counts = topics.count(posts)
        if main := [n for n in ranked[:3] if counts[n] >= 5]:
            names = _listed([f"“{topics.values[n]}” ({counts[n]:,})" for n in main])
            words = f"The posts that are {kind.words} speak most of {names}."
            count = int((posts & topics.having(main)).sum())
            yield Headline(words, count, {ANSWER: kind.values, TOPIC: main})

    def _complaints_in(
        self, key: str, groups: Facet, topics: Facet, ranked: Sequence[int]
    ) -> list[Headline]:
        """The main topic of each of the groups that have the most such posts, if those differ."""
        kind, found, mains = self.kinds[0], [], set()
        for group in np.argsort(-groups.count(self._are(kind)), kind="stable")[:MOST_TOLD].tolist():
            counts = topics.count(self._are(kind) & groups.having([group]))
            main = max(ranked, key=counts.item, default=None)
            if main is not None and counts[main] >= 3 and groups.values[group] != BLANK:
                words = (
                    f"For {shorten(groups.values[group], 80)}, the posts that are {kind.words} "
                    f"speak most of “{topics.values[main]}”."
                )
                chosen = {ANSWER: kind.values, TOPIC: [main], key: [group]}
                found.append(Headline(words, int(counts[main]), chosen))
                mains.add(main)
        return found if len(mains) > 1 else []

    def _worst(self, key: str, facet: Facet, columns: int) -> Headline:
        """Of the values that lie above the rest beyond chance, the one that is surely highest."""
        named = facet.having([n for n, own in enumerate(facet.values) if own != BLANK])
        sizes = facet.count(among := self.answers.scored & named)
        hits = np.array([facet.count(among & self._are(own)) for own in self.kinds])
        gaps, chances = _compared(hits, sizes, hits.sum(1, keepdims=True), sizes.sum())
        real = (gaps >= LEAST_GAP) & (chances * np.isfinite(gaps).sum() * columns < RISK)
        noun = (
            facet.title.removesuffix(" of").lower()
            if key in self.periods
            else shorten(facet.title, 60)
        )
        if not real.any():
            return Headline(f"No {noun} stands out by more than chance would explain.")
        margins = 2 * np.sqrt(0.25 / sizes.clip(min=1))
        row, value = np.unravel_index(np.where(real, gaps - margins, -np.inf).argmax(), gaps.shape)
        verb = "most clearly does worst" if self.answers.poles else "stands out most"
        kind, share = self.kinds[row], hits[row, value] / sizes[value]
        name = (
            self._when(facet, int(value))
            if key in self.periods
            else shorten(facet.values[value], 80)
        )
        words = (
            f"The {noun} that {verb} is {name}: "
            f"{percent(share)} of its {sizes[value]:,} posts are {kind.words}, against "
            f"{percent(share - gaps[row, value])} of the others."
        )
        return Headline(words, int(hits[row, value]), {ANSWER: kind.values, key: [int(value)]})

    def _change(self, key: str, periods: Facet) -> Headline:
        """Before and after each period's start, for all posts and for each large group."""
        series: list[tuple[str, dict[str, list[int]], np.ndarray]] = [("", {}, self.answers.scored)]
        for own, facet in self.groups.items():
            for n, name in enumerate(facet.values[:MOST_FOLLOWED]):
                posts = facet.having([n]) & self.answers.scored
                series += [(f" for {shorten(name, 80)}", {own: [n]}, posts)] * (name != BLANK)
        cases = list(product(series, [(own, self._are(own)) for own in self.kinds]))
        sizes, hits = (
            np.array(own)[:, ::-1].cumsum(1)[:, ::-1]  # from each period to the end
            for own in (
                [periods.count(posts) for (*_, posts), _ in cases],
                [periods.count(posts & are) for (*_, posts), (_, are) in cases],
            )
        )
        gaps, chances = _compared(hits, sizes, hits[:, :1], sizes[:, :1])
        real = (abs(gaps) >= LEAST_GAP) & (2 * chances * np.isfinite(gaps).sum() < RISK)
        if not real.any():
            return Headline("Nothing changed over time by more than chance would explain.")
        moved = abs(gaps) * np.sqrt(sizes * (1 - sizes / sizes[:, :1].clip(min=1)))
        row, start = map(int, np.unravel_index(np.where(real, moved, -1).argmax(), gaps.shape))
        ((whose, selection, _), (kind, _)), share = cases[row], hits[row, start] / sizes[row, start]
        words = (
            f"The largest change came with {self._when(periods, start)}. Since then, "
            f"{percent(share)} of {sizes[row, start]:,} posts{whose} are {kind.words}, "
            f"{'up' if gaps[row, start] > 0 else 'down'} from {percent(share - gaps[row, start])}."
        )
        since = {key: list(range(start, len(periods.values))), ANSWER: kind.values}
        return Headline(words, int(hits[row, start]), selection | since)

    def _are(self, kind: Kind) -> np.ndarray:
        return self.answers.facet.having(kind.values)

    @staticmethod
    def _when(periods: Facet, value: int) -> str:
        return "the week of " * (periods.title == "Week of") + periods.values[value]


def _compared(
    hits: np.ndarray, sizes: np.ndarray, all_hits: np.ndarray, total: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each part's share less that of the rest, or NaN if either is small, and the chance of a
    count that far out on its side (Fisher's exact test)."""
    hits, sizes, all_hits, total = np.broadcast_arrays(hits, sizes, all_hits, total)
    large = np.minimum(sizes, total - sizes) >= FEWEST_POSTS
    gaps, chances = np.full(hits.shape, np.nan), np.ones(hits.shape)
    gaps[large] = hits[large] / sizes[large] - (all_hits - hits)[large] / (total - sizes)[large]
    wide = abs(gaps) >= LEAST_GAP
    above = np.where(gaps > 0, (hits, all_hits), (sizes - hits, total - all_hits))
    chances[wide] = hypergeom.sf(above[0][wide] - 1, total[wide], above[1][wide], sizes[wide])
    return gaps, chances


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
