"""The hours, days, weeks, months or years that a report's posts fall into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cogsent_models.app.report.facets import Facet

UNITS = {  # pandas' name for each, how its start is written, and the most that one is chosen for
    "hour": ("h", "%d %b %Y, %H:00", 48),
    "day": ("D", "%d %b %Y", 21),
    "week": ("W", "%d %b %Y", 30),
    "month": ("M", "%b %Y", 48),
    "year": ("Y", "%Y", 300),
}
MOST_PERIODS = 400
FEW = 0.02
"""At most this share of the dates may be left out at each end, or for being vague."""
LEAST_GAP = pd.Timedelta(days=180)
MONTH = re.compile(r"\d{4}[-/.]\d\d?|\d\d?[-/.]\d{4}|[A-Za-z]+[-.,/ ]+\d{4}")
UNREAD, STRAY, VAGUE = "time not understood", "date far from all others", "date without a day"


@dataclass(frozen=True)
class Periods:
    facets: dict[str, Facet]
    """By the units that a reader can choose. Empty periods are kept."""
    usual: str
    written: list[str]
    """Each post's time, as exactly as it was given."""
    notes: np.ndarray
    """For each post, "" or why its time is left out."""

    @classmethod
    def of(cls, times: pd.Series, cells: Sequence[str]) -> "Periods":
        """`times` has at least one, and NaT for a cell that is blank or was not understood."""
        cell = pd.Series(cells).str.strip()
        given = np.select(
            [cell.str.fullmatch(r"\d{4}"), cell.str.fullmatch(MONTH.pattern)], [4, 3], 1
        )
        finest = int(np.quantile(given[times.notna()], 1 - FEW, method="higher"))
        causes = [times.isna() & (cell != ""), _strays(times), times.notna() & (given > finest)]
        notes = np.select(causes, [UNREAD, STRAY, VAGUE], "")
        kept = times.where(notes == "")
        if finest == 1 and (kept.dropna() != kept.dropna().dt.normalize()).any():
            finest = 0
        sizes = {name: _count(kept, name) for name in [*UNITS][finest:]}
        usual = next(name for name, size in sizes.items() if size <= UNITS[name][2])
        offered = [n for n, size in sizes.items() if n == usual or 1 < size <= MOST_PERIODS]
        exact = np.datetime_as_string(kept.to_numpy(), "mDDMY"[finest])  # type: ignore[call-overload]
        written = cell.where(kept.isna(), np.char.replace(exact, "T", " ")).tolist()
        return cls({name: _facet(kept, name) for name in offered}, usual, written, notes)


def _strays(times: pd.Series) -> pd.Series:
    """A mistyped year lies further from the bulk than that is long."""
    ordered = times.dropna().sort_values()
    ends = max(int(FEW * len(ordered)), 1) if len(ordered) >= 10 else 0
    first, last = ordered.iloc[ends], ordered.iloc[-1 - ends]
    reach = max(last - first, LEAST_GAP)
    return (times < first - reach) | (times > last + reach)


def _count(times: pd.Series, name: str) -> int:
    unit = UNITS[name][0]
    return (times.max().to_period(unit) - times.min().to_period(unit)).n + 1


def _facet(times: pd.Series, name: str) -> Facet:
    unit, pattern, _ = UNITS[name]
    periods = pd.period_range(times.min(), times.max(), freq=unit)
    names = (start.lstrip("0") for start in periods.start_time.strftime(pattern))
    codes = periods.get_indexer(pd.PeriodIndex(times.dt.to_period(unit)))
    return Facet.of_codes("Week of" if name == "week" else name.capitalize(), names, codes)
