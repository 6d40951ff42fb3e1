"""The counts behind a report's charts. Their size does not grow with the number of posts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from affect_cues import label_key

from cogsent_models.app.report.posts import ReportPosts
from cogsent_models.notes import notes_in
from cogsent_models.results.metrics import CALIBRATION_BINS, Metrics, calibration_bins, measure
from cogsent_models.results.table import probability_columns

MAX_PERIODS, MAX_GROUPS, MAX_NOTES = 100, 25, 30
PERIODS = {  # pandas' name for each, and how its start is written
    "hour": ("h", "%d %b %Y, %H:00"),
    "day": ("D", "%d %b %Y"),
    "week": ("W", "%d %b %Y"),
    "month": ("M", "%b %Y"),
    "year": ("Y", "%Y"),
}
BAD_TIME = "time not understood"


@dataclass(frozen=True)
class Bar:
    name: str
    counts: dict[str, int]
    """The posts of each class."""
    is_remainder: bool = False

    @property
    def posts(self) -> int:
        return sum(self.counts.values())


@dataclass(frozen=True)
class Course:
    period: str
    bars: list[Bar]
    undated: int


@dataclass(frozen=True)
class Quality:
    metrics: Metrics
    calibration: list[dict[str, float]]
    """For each bin that has posts: its ends, posts, mean confidence and accuracy."""


def overall(predictions: pd.Series, classes: Sequence[str]) -> Bar:
    counts = predictions.value_counts()
    return Bar("", {name: int(counts.get(name, 0)) for name in classes})


def course(predictions: pd.Series, times: pd.Series, classes: Sequence[str]) -> Course:
    """By the shortest period that gives at most `MAX_PERIODS` bars. Empty periods are kept."""
    first, last = times.min(), times.max()
    has_hours = (times.dropna() != times.dropna().dt.normalize()).any()
    for name in list(PERIODS)[0 if has_hours else 1 :]:
        unit, pattern = PERIODS[name]
        if (last.to_period(unit) - first.to_period(unit)).n < MAX_PERIODS:
            break
    counts = _counts(times.dt.to_period(unit), predictions, classes)
    counts = counts.reindex(pd.period_range(first, last, freq=unit), fill_value=0)
    bars = [
        Bar(period.start_time.strftime(pattern).lstrip("0"), row.to_dict())
        for period, row in counts.iterrows()
    ]
    return Course(name, bars, int((times.isna() & predictions.notna()).sum()))


def by_group(predictions: pd.Series, cells: Sequence[str], classes: Sequence[str]) -> list[Bar]:
    """The largest groups, then the others as one, then the blanks. Case and spacing are ignored."""
    spellings: dict[str, str] = {}
    tidy = (" ".join(cell.split()) for cell in cells)
    names = pd.Series([spellings.setdefault(label_key(name), name) for name in tidy])
    counts = _counts(names, predictions, classes)
    named = counts.drop("", errors="ignore")
    named = named.loc[named.sum(axis=1).sort_values(ascending=False, kind="stable").index]
    shown = MAX_GROUPS if len(named) > MAX_GROUPS + 1 else len(named)
    bars = [Bar(str(name), row.to_dict()) for name, row in named.iloc[:shown].iterrows()]
    if len(others := named.iloc[shown:]):
        bars.append(Bar(f"{len(others):,} others", others.sum().to_dict(), is_remainder=True))
    if "" in counts.index:
        bars.append(Bar("blank", counts.loc[""].to_dict(), is_remainder=True))
    return bars


def problems(given: ReportPosts, results: pd.DataFrame) -> dict[str, list[int]]:
    """The posts that have each note, with the most common note first."""
    posts = defaultdict(list)
    for number, status in enumerate(results["status"].tolist()):
        for note in notes_in(status):
            posts[note].append(number)
    if given.times is not None:
        for number in np.flatnonzero(given.times.isna()).tolist():
            if given.time_cells[number].strip():
                posts[BAD_TIME].append(number)
    return dict(sorted(posts.items(), key=lambda item: -len(item[1]))[:MAX_NOTES])


def quality(truth: np.ndarray, results: pd.DataFrame, classes: Sequence[str]) -> Quality | None:
    """None if no post has both a label and a prediction."""
    scored = (truth >= 0) & results["prediction"].notna().to_numpy()
    if not scored.any():
        return None
    truth, shares = truth[scored], results[probability_columns(classes)].to_numpy()[scored]
    posts = pd.DataFrame({"confidence": shares.max(1), "accuracy": shares.argmax(1) == truth})
    calibration = [
        {"low": n / CALIBRATION_BINS, "high": (n + 1) / CALIBRATION_BINS, "posts": len(own)}
        | own.mean().to_dict()
        for n, own in posts.groupby(calibration_bins(shares.max(1)))
    ]
    return Quality(measure(truth, shares, classes), calibration)


def _counts(keys: pd.Series, predictions: pd.Series, classes: Sequence[str]) -> pd.DataFrame:
    """A row for each key, and a column for each class."""
    scored = predictions.dropna()
    marks = pd.DataFrame({name: (scored == name).astype(int) for name in classes})
    return marks.groupby(keys[scored.index]).sum()
