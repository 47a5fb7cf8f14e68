"""Reading times, however they are spelled. Traces, counts and known events all come through `read_times`."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.files.tables.account import Account
from nextplace.files.tables.cells import (
    as_text,
    first_of_each,
    first_text,
    parse_numbers,
    reject,
    shows,
    without_blanks,
)
from nextplace.files.tables.dates import (
    DATE_ORDERS,
    NUMERIC_DATE,
    check_not_half_converted,
    settle_order,
    with_named_months,
    year_first,
)
from nextplace.files.tables.digits import UNIX, read_digits
from nextplace.files.tables.headers import header_key
from nextplace.files.tables.local_times import from_utc, from_zones, zone_in_header, zone_name

# An order, or a function that looks beyond this column for one. It is called only if the order matters.
DateOrder = str | Callable[[], str | None] | None

MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# Date parsers fill in what is left out, so a time must show its year, month and day.
WHOLE_DATE = (
    r"(?i)\d{4}[-/.]\d\d?[-/.]\d|^\d{8}[ T]\d"
    rf"|\d(st|nd|rd|th)?\W*{MONTH}\W*(\d{{4}}|\d\d($|\s))|{MONTH}\W*\d\d?(st|nd|rd|th)?\W.*\d{{4}}"
)
TIME_OF_DAY = (
    r"^(?P<before>|[^:]*[\s\pZT_])(?P<hour>\d\d?):(?P<minute>\d\d?)(?::(?P<second>\d\d?(?:[.,]\d+)?))?"
    r"(?:[\s\pZ]*(?P<half>[AaPp])\.?[Mm]\.?)?(?P<after>$|[^\d:.].*)"
)
OFFSET = r"(?i)(\d:\d\d|\d[T ]\d{4}|[ap]m)[\d:.]*\s*(z\b|utc|gmt|[+-]\d[\d:]*($|\s))"
# Spellings that date parsers refuse or, worse, misread.
RESPELLINGS = (
    (r"(?i) ?(?:UTC|GMT) ?([+-])", r"\1"),  # They take GMT+2 for two hours west, as POSIX does.
    (r" ?(\(.*\)|\[.*/.*\])$", ""),  # The zone's name after its offset.
    (" UTC", "Z"),
    (", ", " "),
    (r"(\d)[ T_](\d\d?)[-.](\d\d)[-.](\d\d)(Z?)$", r"\1 \2:\3:\4\5"),
    (r"(\d)[ T_](\d\d?)[-.](\d\d)$", r"\1 \2:\3"),
    (r"(\dT\d\d)([Z+-])", r"\1:00\2"),
)
# A column of times of day alone: 7, 07:15, 7.15, 7:6:5.25, 7 pm or 7:00-7:59.
CLOCK_ALONE = (
    r"^(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d|\d\b))?(?::(?P<second>[\d.,]+))?[\s\pZ]*(?:(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?:\s*(?:[-–]|to)\s*(?P<last_hour>\d\d?)[\d:.]*\s*(?:(?P<last_half>[AaPp])\.?[Mm]\.?)?)?$"
)
CLOCK_OFFSET = r"^(?P<clock>\d\d:\d\d:\d\d[\d.]*) ?(?P<offset>Z|UTC|[+-][01]\d:?[034][05])$"
ZONE_ALIASES = (
    "timezone",
    "timezone_id",
    "tzid",
    "tz",
    "utc_offset",
    "timezone_offset",
    "tz_offset",
    "gmt_offset",
    "tz_name",
    "timezone_name",
)


def read_times(
    time: pd.Series,
    account: Account,
    tz: str | None = None,
    date_order: DateOrder = None,
    *,
    day: pd.Series | None = None,
    zone: pd.Series | str | None = None,
    groups: Any = None,
) -> pd.Series:
    """Each row's time, to the microsecond: with a zone if it is an instant, and without if it is local to `tz`.

    `in_zone` takes either. Blanks are NaT, and anything else that cannot be read for certain is an `InputError`.

    Parameters
    ----------
    time
        Times, text in any spelling, or Unix time in seconds or finer. The series' name is its header, which may state
        a zone. If it holds only times of day, `day` holds their dates.
    zone
        A column with each row's zone or offset, or the zone that the format implies. Offsets and headers come first.
    groups
        The person or site of each row, for `in_zone`.
    """
    if date_order not in (None, *DATE_ORDERS) and not callable(date_order):
        raise InputError(f"the date order must be one of {', '.join(DATE_ORDERS)}, not {date_order!r}.")
    stated = zone_in_header(time.name, tz)
    if day is not None and is_time_of_day(time):
        says_local = [bool(re.search("(?i)local", str(column.name))) for column in (day, time)]
        of_day = zone_in_header(day.name, tz)
        if stated != of_day and (any(says_local) or (stated and of_day)):
            raise InputError(f"columns {day.name!r} and {time.name!r} are in different zones; choose with --columns.")
        stated = stated or of_day
        if shows(time.iloc[:20].astype("str"), CLOCK_OFFSET).any():
            stated, zone = None, _parts(time.astype("str"), CLOCK_OFFSET)["offset"].rename(time.name)
        times, spelling = _on_days(day, time_of_day(time), account, date_order, tz)
    else:
        times, spelling = _parse(time, account, date_order, stated or (zone if isinstance(zone, str) else tz), groups)
    if times.array.tz is not None:
        clock = "" if spelling == UNIX else ", with their own offsets"
    elif (stated := stated or zone) is not None:
        times = from_zones(times, stated if isinstance(stated, str) else _filled(stated, tz), groups)
        clock = f", in {stated}" if isinstance(stated, str) else f", in the zones of column {stated.name!r}"
    else:
        clock = f", local to {zone_name(tz)}"
    if spelling + clock not in account.time_formats and not times.array.isna().all():
        account.time_formats.append(spelling + clock)
    return times


def _filled(zones: pd.Series, tz: str | None) -> pd.Series:
    return without_blanks(zones.astype("str")).fillna(zone_name(tz))


def _on_days(
    day: pd.Series, clock: pd.Series, account: Account, date_order: DateOrder, tz: str | None
) -> tuple[pd.Series, str]:
    """Local times from dates and times of day. Databases give a date a time of its own, such as midnight or noon."""
    codes, firsts = np.arange(len(day)), day
    if day.dtype.kind == "O":  # Many rows share a date, so only the first of them is read.
        codes, firsts = first_of_each(as_text(day))
        firsts = firsts.str.replace(r"[ T]00:00[0:.]*\s*(Z|UTC|[+-][\d:]+)?$", "", regex=True)
    dates, spelling = _parse(firsts, account, date_order)
    if dates.dt.tz is not None:
        is_midnight = (dates == dates.dt.normalize())[dates.notna()].all()
        dates = (dates if is_midnight else dates.dt.tz_convert(zone_name(tz))).dt.tz_localize(None)
    own = dates - dates.dt.normalize()
    if own.nunique() <= 1:
        return clock + (dates - own).to_numpy()[codes], spelling
    if (differs := (own.to_numpy()[codes] - clock).abs() > pd.Timedelta(hours=1)).any():
        reject(
            day,
            differs,
            "has another time of day than the column beside it; choose one with --columns time=HEADER,date=",
        )
    return pd.Series(dates.to_numpy()[codes], day.index), spelling


def paired_day(found: dict[str, Any], headers: Iterable[Any]) -> Any:
    """The header of the dates that go with `found["time"]`: beside `UTC TIME`, that is `UTC DATE`, whatever else is."""
    twin = header_key(found.get("time")).replace("time", "date")
    return next((name for name in headers if header_key(name) == twin and name != found.get("time")), found["date"])


def is_time_of_day(column: pd.Series) -> bool:
    """Whether a column's first values, words aside, are times of day with no real date."""
    first = _bare_clock(column.iloc[: np.argmax(column.notna()) + 20 if len(column) else 0].astype("str"))
    first = first[shows(first, r"\d")]
    return len(first) > 0 and bool((shows(first, CLOCK_ALONE) & ~shows(first, r"^\d+[-/.]\w+[-/.]\d")).all())


def time_of_day(column: pd.Series) -> pd.Series:
    """The time since midnight, from such as 7, 07:15, 7 pm or 7:00-7:59. Up to 24:00 is allowed."""
    if column.dtype.kind == "f":
        column = (pd.Timestamp(0) + pd.to_timedelta(column, "h")).dt.strftime("%T").mask(column == 24, "24:00")
    if re.fullmatch(r"\d\d:\d\d[\d:.]*", first_text(text := as_text(column))):
        with suppress(pa.ArrowInvalid):
            on_day_zero = pc.binary_replace_slice(pa.array(text.array), 0, 0, "1970-01-01 ")
            return pd.Series(_from_iso(on_day_zero, None).view("timedelta64[us]"), column.index, copy=False)
    codes, distinct = pd.factorize(text, use_na_sentinel=False)
    text = _bare_clock(without_blanks(pd.Series(distinct, dtype="str")))
    parts = _parts(text, CLOCK_ALONE)
    # In 7:30-9:30 pm the start is in the half of the day that the end names, unless noon or midnight lies between.
    hour, last_hour = (pd.to_numeric(parts[name], errors="coerce") for name in ("hour", "last_hour"))
    is_pm = (parts["last_half"].str.lower() == "p") != (hour % 12 > last_hour % 12)
    inherits = (parts["half"] == "") & (parts["last_half"] != "") & (hour <= 12)
    parts["half"] = parts["half"].mask(inherits, is_pm.map({True: "p", False: "a"}))
    is_clear = parts["hour"].notna() & ~shows(text, r"^\d+\.[1-9]$")  # 7.5 could be half past seven.
    since_midnight = pd.Series(_since_midnight(parts)).where(is_clear)
    if (wrong := (text.notna() & since_midnight.isna()).to_numpy()).any():
        reject(column, wrong[codes], "is not a time of day")
    return pd.Series(since_midnight.to_numpy()[codes], column.index)


def _bare_clock(text: pd.Series) -> pd.Series:
    """Without an offset, or the day zero that spreadsheets and databases put before a time of day."""
    text = text.str.replace(r"^(1899-12-3[01]|(1900|1904|1970)-01-01|12/30/1899|30[/.]12[/.]1899)[ T]", "", regex=True)
    return text.str.replace(CLOCK_OFFSET, r"\1", regex=True)


def _parse(
    column: pd.Series, account: Account, date_order: DateOrder, tz: str | None = None, groups: Any = None
) -> tuple[pd.Series, str]:
    """The times, and the name of their spelling. `tz` serves the local times of a column that also has offsets."""
    if isinstance(column.dtype, pd.ArrowDtype):
        column = pa.array(column).to_pandas(date_as_object=False).set_axis(column.index).rename(column.name)
    if column.dtype.kind == "M":
        return (column if column.dt.unit == "us" else column.dt.as_unit("us")), "stored as times"
    if column.dtype.kind in "iuf":
        times, spelling = read_digits(column, UNIX in account.time_formats, isinstance(date_order, str))
        return (times, spelling) if times.dtype.kind == "M" else _from_text(times, date_order, tz, groups)
    first = first_text(text := as_text(column))
    if re.match(r"\d{4}-", first) or (not first and text.isna().all()):
        with suppress(pa.ArrowInvalid):
            zone = "UTC" if re.search(OFFSET, first) else None
            times = _from_iso(pa.array(text.array), zone)
            return pd.Series(from_utc(times, zone) if zone else times, column.index, copy=False), "ISO 8601"
    text = text if first.isdecimal() and text.str.isdecimal().all() else without_blanks(text)
    is_number = text.dropna().str.fullmatch(r"-?\d+([.,]\d*)?([eE]\+?\d+)?")
    if 2 * is_number.sum() >= len(is_number):  # Among numbers, it is the odd word that the error must name.
        if (rounded := text.str.fullmatch(r"\d[.,]\d{0,7}[eE]\+?\d+")).any():
            reject(column, rounded, "was rounded by a spreadsheet; export the times again with all their digits")
        return _parse(parse_numbers(text), account, date_order)
    return _from_text(text.mask(text.str.startswith("0000-00-00")), date_order, tz, groups)


def _from_iso(text: pa.Array, zone: str | None) -> NDArray[np.datetime64]:
    """Arrow reads uniform ISO text many times faster than pandas does, and raises `ArrowInvalid` for any other."""
    pc.cast(text[:1], pa.timestamp("us", zone))  # It would go through every value before it failed.
    return pc.cast(text, pa.timestamp("us", zone)).to_numpy(zero_copy_only=False)


def _from_text(column: pd.Series, date_order: DateOrder, tz: str | None, groups: Any) -> tuple[pd.Series, str]:
    """Date parsers are slow, so they get each distinct date once, with the time of day set aside."""
    parts = _parts(column, TIME_OF_DAY)
    at_midnight = (parts["before"] + "00:00" + parts["after"]).fillna(column)
    codes, distinct = pd.factorize(at_midnight, use_na_sentinel=False)
    text = pd.Series(distinct, name=column.name).str.replace("[\\s\u00a0\u202f]+", " ", regex=True).str.strip(" '")
    spelling, reading = "dates with a named month" if shows(text, f"(?i){MONTH}").any() else "year/month/day", ""
    text = with_named_months(text, date_order == "ymd")
    if shows(text, NUMERIC_DATE).any():
        check_not_half_converted(text)
        order = str((date_order() if callable(date_order) else date_order) or settle_order([("", column)]))
        spelling = "/".join({"d": "day", "m": "month", "y": "year"}[letter] for letter in order)
        text, reading = year_first(text, order), f" when read as {order}"
    for odd, plain in RESPELLINGS:
        text = text.str.replace(odd, plain, regex=True)
    # With the year first, pandas reads 2024-13-01 as 13 January.
    text = text.where(shows(text, WHOLE_DATE) & ~shows(text, r"\d{4}[-/.](1[3-9]|[2-9]\d)[-/.]"))
    dates = pd.to_datetime(text, format="mixed", utc=True, errors="coerce").to_numpy("datetime64[us]")
    times = pd.Series(dates[codes] + _since_midnight(parts), column.index)
    if (bad := times.isna() & column.notna()).any():
        reject(column, bad, f"is not a date and time{reading}; write it like 2024-01-31 14:30:00+01:00")
    has_offset = shows(text, OFFSET).to_numpy()[codes]
    if not has_offset.any():
        return times, spelling
    local = from_zones(times.mask(has_offset), tz or "UTC", groups)
    return times.dt.tz_localize("UTC").where(has_offset, local), spelling


def _parts(text: pd.Series, pattern: str) -> pd.DataFrame:
    """As `text.str.extract`, many times faster."""
    found = pc.extract_regex(pa.array(text), pattern)
    return pd.DataFrame({it.name: pc.struct_field(found, it.name).to_pandas() for it in found.type}).set_axis(
        text.index
    )


def _since_midnight(parts: pd.DataFrame) -> NDArray[np.timedelta64]:
    """Zero where there is no time of day, and NaT for an impossible one."""
    hour, minute, second = (
        parse_numbers(parts[name].mask(parts[name] == "")).fillna(0).to_numpy() for name in ("hour", "minute", "second")
    )
    half = parts["half"].str.lower()
    is_am, is_pm = (half == "a").to_numpy(), (half == "p").to_numpy()
    seconds = np.where(is_am | is_pm, hour % 12 + 12 * is_pm, hour) * 3600 + minute * 60 + second
    seconds[(seconds > 86_400) | (minute > 59) | (second >= 61) | (is_am & (hour > 12)) | (hour > 24)] = np.nan
    return np.floor(seconds * 1e6 + 0.01).astype("timedelta64[us]")
