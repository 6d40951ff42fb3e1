from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pandas as pd
import pytest
from affect_cues import InputError
from cogsent_models.app.report.times import read_times
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    "cell",
    [
        " 2024-03-15 14:30 ",
        "2024-03-15T14:30:00.000Z",
        "2024-03-15T23:30:00+09:00",
        "2024-03-15 14:30:00 UTC",
        "2024/03/15 14:30",
        "2024.03.15 14:30",
        "Fri Mar 15 14:30:00 +0000 2024",
        "Fri, 15 Mar 2024 09:30:00 -0500",
        "Fri Mar 15 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "2024-03-15 16:30 UTC+2",
        "March 15th, 2024 at 10:30am EDT",
        "2:30 PM · Mar 15, 2024",
        "15-Mar-24 14:30",
        "15/03/2024 14:30",
        "15/03/2024, 14:30:00",
        "15.03.2024 14:30",
        "15. 3. 2024 14:30",
        "3/15/24 2:30 PM",
        "14:30 15/03/2024",
        "1710513000",
        "1710513000.0",
        "1710513000000",
        "1710513000000000000",
        "1.710513e+18",
        "20240315143000",
        "45366.6041666667",
        "45366,6041666667",
        "15/03/2024 14.30",
        "15.03.2024 14.30.00",
        "2024-03-15 14.30",
    ],
)
def test_one_moment_in_many_spellings(cell):
    assert read_times([cell]).item() == datetime(2024, 3, 15, 14, 30)


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "n/a",
        "0",
        "12",
        "14:30",
        "15 March",
        "31/02/2024",
        "2024-03-15 14:30 IST",
        "9" * 9999,
        "1970-01-01T00:00:00Z",
    ],
)
def test_what_is_no_time_is_never_guessed(cell):
    assert read_times([cell, "2024-03-15"]).isna().tolist() == [True, False]


def test_one_clear_date_settles_the_order_of_all():
    assert read_times(["03/04/2024", "13/04/2024"])[0] == datetime(2024, 4, 3)
    assert read_times(["03/04/2024", "04/13/2024"])[0] == datetime(2024, 3, 4)
    assert read_times(["04/04/2024"])[0] == datetime(2024, 4, 4)


def test_an_open_order_is_refused_with_the_option_that_settles_it():
    with pytest.raises(InputError, match=r"3 April 2024 \(--date-order dmy\) or 4 March 2024"):
        read_times(["03/04/2024", "2024-12-31"])
    with pytest.raises(InputError, match="--date-order ymd"):
        read_times(["24-03-15"])
    with pytest.raises(InputError, match="13/04/2024 and 04/13/2024 have"):
        read_times(["03/04/2024", "13/04/2024", "04/13/2024"])
    assert read_times(["24-03-15"], "ymd").item() == datetime(2024, 3, 15)
    times = read_times(["03/04/2024", "13/04/2024"], "mdy")
    assert times.tolist() == [datetime(2024, 3, 4), pd.NaT]


def test_times_are_shown_on_the_clocks_of_the_named_zone():
    times = read_times(["2024-03-15T20:00Z", "2024-03-15 20:00"], zone="Asia/Tokyo")
    assert times.tolist() == [datetime(2024, 3, 16, 5), datetime(2024, 3, 15, 20)]
    with pytest.raises(InputError, match="--time-zone"):
        read_times(["2024-03-15"], zone="Tokyo")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(10**9, 3 * 10**9), st.integers(-48, 56), st.text("0123/-.: TZ+Mar()", max_size=20)
)
def test_spellings_agree_whatever_stands_beside_them(seconds, quarters, junk):
    time = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=15 * quarters)))
    cells = [str(seconds), time.isoformat(), format_datetime(time), f"{time:%d/%m/%Y %H:%M:%S%z}"]
    times = read_times([*cells, junk], "dmy")
    assert times[:4].tolist() == [time.astimezone(UTC).replace(tzinfo=None)] * 4
