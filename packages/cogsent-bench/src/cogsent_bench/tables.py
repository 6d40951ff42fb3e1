"""A summary's tables in Markdown, in percent, with the paper's figure beside each of ours."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from tabulate import tabulate

from cogsent_bench.claims import GAINS, NOT_RUN, STRATA, judged, key, verdict
from cogsent_bench.experiments import FUSION, NETWORK, VARIANTS, variant_named
from cogsent_bench.published import TITLES, published
from cogsent_bench.summary import STRATUM_NAMES

CLAIMED = {key(*pair) for pairs in GAINS.values() for pair in pairs}
NO_ENCODER = ("cue-regression", "vader", "majority")
FIGURE_HEADERS = ["seeds", "accuracy", "paper", "weighted F1", "paper"]
GAIN_HEADERS = ["gain in weighted F1", "paper", "p"]


class Tables:
    def __init__(self, summary: dict[str, Any]) -> None:
        self.summary, self.rows, self.gains = summary, summary["rows"], summary["gains"]
        self.paper = published(summary["study"]["dataset"])
        self.added = [name for name in summary["titles"] if name not in VARIANTS]

    def claims(self) -> str:
        return _table(judged(self.summary), ["the paper's claim", "verdict", "its parts"])

    def models(self, names: Iterable[str]) -> str:
        def more(row: dict[str, Any]) -> list[str]:
            low, high = row["weighted_f1"]["interval"]
            interval = f"{100 * low:.1f} to {100 * high:.1f}"
            return [interval, _spread(row["macro_f1"]), f"{100 * row['calibration_error']:.1f}"]

        rows = [
            [
                _title(name),
                *self._figures(name),
                *(more(self.rows[name]) if name in self.rows else []),
            ]
            for name in names
        ]
        more_headers = ["95% interval of weighted F1", "macro-F1", "calibration error"]
        return _table(rows, ["model", *FIGURE_HEADERS, *more_headers])

    def classes(self, names: Iterable[str]) -> str:
        """Precision, recall and F1."""
        found = {name: self.rows[name]["per_class"] for name in names if name in self.rows}
        rows = [
            [_title(name)]
            + [
                " / ".join(f"{100 * c[k]:.1f}" for k in ("precision", "recall", "f1"))
                for c in own.values()
            ]
            for name, own in found.items()
        ]
        first: dict[str, Any] = next(iter(found.values()), {})
        return _table(
            rows, ["model", *(f"{name} ({c['posts']:,.0f})" for name, c in first.items())]
        )

    def costs(self, names: Iterable[str]) -> str:
        rows = [
            [
                _title(name),
                "" if name in NO_ENCODER else ", ".join(row["encoders"]),
                f"{row['parameters']:,}",
                ", ".join(_trial(rate, f1, row["rate"]) for rate, f1 in row["trials"]),
            ]
            for name in names
            if (row := self.rows.get(name))
        ]
        headers = ["encoders", "trained parameters", "rates tried (validation F1)"]
        return _table(rows, ["model", *headers])

    def ablations(self, names: Iterable[str]) -> str:
        rows = [[_title(NETWORK), *self._figures(NETWORK)]] + [
            [_title(name), *self._figures(name), *self._gain(key(NETWORK, name))] for name in names
        ]
        headers = ["the network's gain in weighted F1", *GAIN_HEADERS[1:], "verdict"]
        return _table(rows, ["variant", *FIGURE_HEADERS, *headers])

    def significance(self, ours: str, names: Iterable[str]) -> str:
        def accuracy(name: str) -> list[str]:
            gain = self.gains.get(key(ours, name))
            return (
                [_difference(gain["accuracy"]), _test(gain["accuracy"])] if gain else [NOT_RUN, ""]
            )

        ran = [name for name in [*FUSION, *self.added] if name in self.rows and name != ours]
        best = max(ran, key=lambda n: np.mean(self.rows[n]["weighted_f1"]["values"]), default=None)
        rows = [
            [
                _title(n) + " (the strongest)" * (n == best),
                *accuracy(n),
                *self._gain(key(ours, n), t=True),
            ]
            for n in names
        ]
        headers = ["gain in accuracy", "t, p", "gain in weighted F1", "paper", "t, p", "verdict"]
        return _table(rows, ["against", *headers])

    def strata(self) -> str:
        rows = []
        for stratum in STRATUM_NAMES:
            full, without = f"{NETWORK}/{stratum}", f"no-dc2f/{stratum}"
            posts = f" ({self.rows[full]['posts']:,})" if full in self.rows else ""
            rows += [
                [stratum + posts, "with", *self._figures(full), *self._gain(key(full, without))],
                ["", "without", *self._figures(without)],
            ]
        rows.append(["the difference of the gains", *[""] * 6, *self._gain(STRATA)])
        return _table(rows, ["posts", "DC²F", *FIGURE_HEADERS, *GAIN_HEADERS, "verdict"])

    def other_datasets(self) -> str:
        rows = [
            [title, NOT_RUN, *map(_percent, published(name).get("cogsent", {}).values())]
            for name, title in TITLES.items()
            if name != self.summary["study"]["dataset"]
        ]
        return _table(rows, ["data set", "here", "the paper's accuracy", "the paper's F1"])

    def _figures(self, name: str) -> list[str]:
        row, paper = self.rows.get(name), self.paper.get(name, {})
        cells = [str(len(row["seeds"])) if row else "0"]
        for figure in ("accuracy", "weighted_f1"):
            cells += [_spread(row[figure]) if row else NOT_RUN, _percent(paper.get(figure))]
        return cells

    def _gain(self, name: str, t: bool = False) -> list[str]:
        if not (gain := self.gains.get(name)):
            return []
        ours, paper = gain["weighted_f1"], gain["paper"]
        return [
            _difference(ours),
            "" if paper is None else f"{100 * paper:+.2f}",
            _test(ours) if t else _test(ours).rpartition(" ")[2],
            verdict(gain) if name in CLAIMED or name == STRATA else "",
        ]


def _title(name: str) -> str:
    return variant_named(name).title


def _trial(rate: float, f1: float, chosen: float) -> str:
    return (f"**{rate:g}**" if rate == chosen else f"{rate:g}") + f" ({100 * f1:.1f})"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.2f}"


def _spread(figure: dict[str, Any]) -> str:
    values = figure["values"]
    spread = f" ± {100 * np.std(values, ddof=1):.2f}" if len(values) > 1 else ""
    return _percent(np.mean(values)) + spread


def _difference(gain: dict[str, Any]) -> str:
    low, high = gain["interval"]
    return f"{100 * gain['mean']:+.2f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _test(gain: dict[str, Any]) -> str:
    if gain["p"] is None:
        return ""
    return f"{gain['t']:.2f}, " + (f"{gain['p']:.3f}" if gain["p"] >= 0.001 else "<0.001")


def _table(rows: Sequence[Sequence[str]], headers: list[str]) -> str:
    if not rows:
        return "Not run."
    full = [[*row, *[""] * (len(headers) - len(row))] for row in rows]
    return tabulate(full, headers, "github", disable_numparse=True)
