import pandas as pd
import pytest

from nextplace.core.errors import InputError
from nextplace.files.tables.account import Account
from nextplace.files.tables.local_times import in_zone
from nextplace.files.tables.times import read_times

NEW_YORK = "America/New_York"


def parse_times(column, tz=None, date_order=None, groups=None):
    return in_zone(read_times(column, Account(), tz, date_order, groups=groups), tz, groups)


def utc(texts, tz=NEW_YORK, **options):
    times = parse_times(pd.Series(texts, dtype="str", name="when"), tz, **options)
    assert str(times.dtype) == f"datetime64[us, {tz or 'UTC'}]"
    return times.dt.tz_convert("UTC").dt.strftime("%Y-%m-%d %H:%M").fillna("none").tolist()


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31 14:30:00",
        "2024-01-31T14:30",
        "2024-01-31T19:30:00Z",
        "2024-01-31 19:30:00 UTC",
        "2024-01-31T21:30:00.000000123+02:00",
        "2024-01-31 21:30:00 +0200",
        "2024-01-31 21:30:00+02",
        "2024-01-31 21:30 GMT+2",
        "2024-01-31 14:30:00,250",
        "2024/1/31 14:30",
        "31/01/2024 14:30",
        "31.01.24 14:30",
        "31-1-2024, 14:30",
        "1/31/2024 2:30 PM",
        "1/31/24 2:30:00\u202fpm",
        "14:30 31/01/2024",
        "31-Jan-24 14:30",
        "31JAN2024 14:30:00",
        "January 31st, 2024 2:30 pm",
        "Wed Jan 31 19:30:00 +0000 2024",
        "Wed, 31 Jan 2024 19:30:00 GMT",
        "Wed Jan 31 2024 20:30:00 GMT+0100 (Central European Standard Time)",
        "20240131T193000Z",
        "2024-01-31_14-30-00",
        "31.01.2024 14.30",
        "2024-02-01T01+05:30",
        "2024-01-31T20:30+01:00[Europe/Berlin]",
        "20240131143000",
        "202401311430",
        "1706729400",
        "1706729400,5",
        "1706729400000",
        "1706729400000000",
        "1706729400000000000",
    ],
)
def test_every_spelling_is_the_same_instant(text):
    assert utc([text, None, "NA"]) == ["2024-01-31 19:30", "none", "none"]
    assert utc([text]) == ["2024-01-31 19:30"]


def test_offsets_units_and_local_times_may_be_mixed():
    same = ["2024-01-31 19:30"] * 3
    assert utc(["2024-01-31T20:30:00+01:00", "2024-01-31T19:30:00Z", "2024-01-31 14:30"]) == same
    assert utc(["2024-01-31 14:30", "2024-01-31T20:30:00+01:00", "31 Jan 2024 14:30"]) == same
    assert utc(["1706729400", "1706729400000", "1706729400"]) == same


def test_fractions_of_unix_seconds_are_exact():
    assert parse_times(pd.Series(["1345197238.089"]))[0] == pd.Timestamp("2012-08-17 09:53:58.089Z")


def test_fractions_of_seconds_in_text_are_exact():
    times = parse_times(pd.Series(["31/01/2024 23:59:59.999999", "31/01/2024 10:00:00,07"]))
    assert times.dt.microsecond.tolist() == [999_999, 70_000]


def test_midnight_and_noon():
    texts = ["2024-01-31 24:00", "1/31/2024 12:00 AM", "1/31/2024 12:00 PM", "2024-01-31"]
    assert utc(texts, None) == ["2024-02-01 00:00", "2024-01-31 00:00", "2024-01-31 12:00", "2024-01-31 00:00"]


def test_the_whole_column_or_the_option_settles_the_date_order():
    assert utc(["01/02/2024", "13/02/2024"], None)[0] == "2024-02-01 00:00"
    assert utc(["01/02/2024", "02/13/2024"], None)[0] == "2024-01-02 00:00"
    assert utc(["01/02/2024"], None, date_order="mdy") == ["2024-01-02 00:00"]
    with pytest.raises(InputError, match="when read as mdy"):
        utc(["01/02/2024", "13/02/2024"], date_order="mdy")


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["01/02/2024 10:00", "03/04/2024 10:00"], "--date-order"),
        (["13/02/2024", "02/13/2024"], "mixes"),
        (["14:30"], "not a date"),
        (["March 2024"], "not a date"),
        (["31 Jan 14:30"], "not a date"),
        (["24-01-31 10:00"], "year-first or year-last"),
        (["2024-13-01 10:00"], "not a date"),
        (["2024-01-31 25:00"], "not a date"),
        (["2024-01-31 10:75"], "not a date"),
        (["1/31/2024 14:30 AM"], "not a date"),
        (["2024-02-30 10:00"], "not a date"),
        (["2024-01-31 10:00 EST"], "not a date"),
        (["2024-01-31 10:00", "soon"], "'soon' in column 'when'"),
        (["45322.5"], "neither a date nor Unix time"),
        (["1.70673E+09"], "rounded"),
    ],
)
def test_what_cannot_be_known_is_refused(texts, message):
    with pytest.raises(InputError, match=message):
        utc(texts)


@pytest.mark.parametrize("usual, odd", [("1706729400", "Total"), ("2024-01-31 14:30", "1706729400")])
def test_the_odd_cell_is_named_and_not_a_good_one(usual, odd):
    with pytest.raises(InputError, match=f"'{odd}' in column 'when', row 2"):
        utc([usual, usual, odd])


def test_of_two_short_numbers_the_one_that_changes_less_is_the_year():
    for dates in (["24-Mar-14", "24-Mar-15"], ["14-Mar-24", "15-Mar-24"], ["24/03/14", "24/03/15"]):
        assert utc(dates, None) == ["2024-03-14 00:00", "2024-03-15 00:00"]


def test_a_skipped_hour_is_missing():
    hours = [f"2019-10-06 0{hour}:00" for hour in (1, 2, 3)]
    assert utc(hours, "Australia/Melbourne") == ["2019-10-05 15:00", "none", "2019-10-05 16:00"]


@pytest.mark.parametrize("step", ["1h", "20min", "7min"])
@pytest.mark.parametrize(("zone", "night"), [(NEW_YORK, "2020-11-01 02:00Z"), ("Europe/Dublin", "2020-10-24 22:00Z")])
def test_row_order_settles_the_repeated_hour_for_each_person(step, zone, night):
    truth = pd.Series(pd.date_range(night, pd.Timestamp(night) + pd.Timedelta("8h"), freq=step).tz_convert(zone))
    people = pd.concat([truth.to_frame("time").assign(user="a"), truth[::-1].to_frame("time").assign(user="b")])
    people = people.iloc[people.groupby("user").cumcount().argsort(kind="stable")].reset_index(drop=True)
    read = parse_times(people["time"].dt.strftime("%Y-%m-%d %H:%M"), zone, groups=people["user"])
    assert read.tolist() == people["time"].tolist()


def test_a_shuffled_repeated_hour_is_not_guessed():
    clock = ["00:10", "00:20", "00:30", "01:50", "01:10", "01:40", "01:20", "02:10"]
    assert [time == "none" for time in utc([f"2020-11-01 {time}" for time in clock])] == [0, 0, 0, 1, 1, 1, 1, 0]


def test_an_unknown_zone_is_refused():
    with pytest.raises(InputError, match="'Mars/Olympus' is not a time zone"):
        utc(["2024-01-31"], "Mars/Olympus")
