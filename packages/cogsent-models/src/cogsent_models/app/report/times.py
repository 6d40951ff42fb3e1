"""Dates and times as people and programs spell them."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pandas as pd
from affect_cues import InputError
from dateutil import parser

ORDERS = ("dmy", "mdy", "ymd")
YEARS = range(1900, 2200)
PLACEHOLDERS = {date(1900, 1, 1), date(1970, 1, 1)}  # what programs write for a missing date
MAX_LENGTH = 100
NUMBER = re.compile(r"\d+([.,]\d+)?([eE]\+?\d\d?)?")
UNCLEAR_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])\.?")
# JavaScript adds a zone's name in brackets, and X a dot. dateutil reads GMT+2 as GMT-2.
NOISE = re.compile(r"\(.*\)$|·|(GMT|UTC) ?(?=[+-]\d)")
DOTTED_TIME = re.compile(r"(?<=[\d,] )\d\d?\.\d\d(\.\d\d)?(?![\d.])")
TWITTER = "%a %b %d %H:%M:%S %z %Y"
EXCEL_EPOCH, UNIX_EPOCH = datetime(1899, 12, 30), datetime(1970, 1, 1, tzinfo=UTC)
ZONE_HOURS = {  # CST, IST and BST each name several zones
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11},
}


def read_times(cells: Sequence[str], order: str | None = None, zone: str = "UTC") -> pd.Series:
    """The time of each cell on the clocks of `zone`, or NaT if it has none.

    Args:
        order: One of `ORDERS`, for dates such as 03/04/2024. The default is the one that fits.
        zone: An IANA name. A time that states no zone is taken to be in this one.
    """
    if order not in (None, *ORDERS):
        raise InputError(f"The date order {order!r} is not one of {', '.join(ORDERS)}.")
    try:
        clock = ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(
            f"The time zone {zone!r} is unknown. Give --time-zone a name such as Europe/Paris."
        ) from error
    distinct = [cell for cell in dict.fromkeys(cells) if len(cell) <= MAX_LENGTH]
    order = order or _settle_order(distinct)
    times = {cell: _local_time(cell.strip(), order, clock) for cell in distinct}
    return pd.Series([times.get(cell) for cell in cells], dtype="datetime64[us]")


def _settle_order(cells: Collection[str]) -> str:
    """The order that reads every date that any order reads, if that leaves no doubt."""
    dates = {found[0]: found for found in map(UNCLEAR_DATE.search, cells) if found}
    readings = {
        text: own
        for text, found in dates.items()
        if (own := {order: day for order in ORDERS if (day := _date(found, order))})
    }
    fitting = [order for order in ORDERS if all(order in own for own in readings.values())]
    if not fitting:
        first = min(readings, key=lambda text: len(readings[text]))
        other = next(text for text in readings if next(iter(readings[first])) not in readings[text])
        raise InputError(
            f"The dates {first} and {other} have their day and month in different orders. Write "
            "them as 2024-12-31, or name one order with --date-order, which leaves out the others."
        )
    for text, own in readings.items():
        if len({own[order] for order in fitting}) > 1:
            choices = " or ".join(
                f"{own[order].day} {own[order]:%B %Y} (--date-order {order})" for order in fitting
            )
            raise InputError(f"The date {text} can be {choices}, and no other date tells which.")
    return fitting[0]


def _date(found: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, found.group(1, 3, 4), strict=True))
    pattern = "%Y %m %d" if len(parts["y"]) == 4 else "%y %m %d"
    with suppress(ValueError):
        return datetime.strptime("{y} {m} {d}".format(**parts), pattern).date()
    return None


def _local_time(cell: str, order: str, clock: tzinfo) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = _parse(cell, order)
        if time.year in YEARS and time.date() not in PLACEHOLDERS:
            return time.astimezone(clock).replace(tzinfo=None) if time.tzinfo else time
    return None


def _parse(cell: str, order: str) -> datetime:
    if NUMBER.fullmatch(cell):
        return _from_number(float(cell.replace(",", ".")))
    if found := UNCLEAR_DATE.search(cell):
        if (day := _date(found, order)) is None:
            raise ValueError(cell)
        cell = f"{day}{cell[found.end() :]} {cell[: found.start()]}".strip()
    cell = DOTTED_TIME.sub(lambda time: time[0].replace(".", ":"), cell)
    with suppress(ValueError):  # this and the next are over ten times as fast as dateutil
        return datetime.fromisoformat(cell)
    with suppress(ValueError):
        return datetime.strptime(cell, TWITTER)
    # A cell without a year gets the year 1, which is not among `YEARS`.
    return parser.parse(NOISE.sub("", cell), default=datetime(1, 1, 1), tzinfos=_offset)


def _from_number(number: float) -> datetime:
    """The count of digits tells the kinds apart, for all times from 2002 to 2173."""
    match len(whole := str(int(number))):
        case 4 if number.is_integer():
            return datetime(int(whole), 1, 1)
        case 5:
            return EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
        case 8 | 14:
            return datetime.strptime(whole.ljust(14, "0"), "%Y%m%d%H%M%S")
        case 9 | 10 | 13 | 16 | 19 as digits:  # seconds to nanoseconds
            return UNIX_EPOCH + timedelta(seconds=number / 10 ** max(digits - 10, 0))
    raise ValueError(whole)


def _offset(name: str | None, seconds: int | None) -> int | None:
    if seconds is not None or name is None:
        return seconds
    if name not in ZONE_HOURS:
        raise ValueError(name)
    return ZONE_HOURS[name] * 3600
