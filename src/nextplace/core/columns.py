"""The columns of each noun, and checked access to them and to the options that describe times and distances."""

from contextlib import suppress
from datetime import timedelta
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.labels import number_labels

Duration = str | timedelta | np.timedelta64

FIXES = ("user", "time", "lat", "lon")
RECORDS = ("user", "time", "place")  # Calls or check-ins, perhaps with lat and lon.
VISITS = ("user", "start", "end")  # Stays too; with a place, or lat and lon, or all three.
SEQUENCES = ("user", "place")  # Perhaps with time, lat and lon. A missing place is a gap.


def require_columns(frame: pd.DataFrame, *names: str) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a data frame with the columns {', '.join(names)}, not a {type(frame).__name__}.")
    if missing := [name for name in names if name not in frame.columns]:
        raise InputError(f"The table has no column {missing[0]!r}; it needs {', '.join(names)}.")


def are_visits(frame: pd.DataFrame) -> bool:
    """Whether the rows have a start and an end, as stays do, and not just a time."""
    require_columns(frame, "user")
    return set(VISITS) <= set(frame.columns)


def instants(frame: pd.DataFrame, name: str) -> pd.DatetimeIndex:
    """A column of times, in its own unit and zone. Time objects and ISO 8601 text, which cannot be misread, will do."""
    column = frame[name]
    if pd.api.types.infer_dtype(column) in ("string", "datetime", "date"):
        with suppress(ValueError):
            column = pd.to_datetime(column, format="ISO8601")
    if len(column) and column.dtype.kind != "M":
        raise InputError(
            f"Column {name!r} holds {column.dtype} values, not times of one zone; convert it with pandas.to_datetime."
        )
    return pd.DatetimeIndex(column, copy=False).rename(None)


def spans(frame: pd.DataFrame) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    """When each row starts and ends, in one unit and zone. A fix, a record or a visit with no end lasts an instant."""
    if not are_visits(frame):
        require_columns(frame, "user", "time")
        time = instants(frame, "time")
        return time, time
    start, end = instants(frame, "start"), instants(frame, "end")
    if (start.tz is None) != (end.tz is None):
        raise InputError("Only one of the columns 'start' and 'end' has a time zone; give both the same one.")
    unit = min(start.unit, end.unit, key=lambda name: pd.Timedelta(1, name))
    start, end = start.as_unit(unit), (end if end.tz is None else end.tz_convert(start.tz)).as_unit(unit)
    if n_backwards := int((end < start).sum()):
        raise InputError(f"Column 'end' is before column 'start' in {n_backwards:,} of the visits.")
    return start, end.where(end.notna(), start) if end.hasnans else end


def time_keys(seqs: pd.DataFrame, filled: bool = True) -> NDArray | None:
    """Numbers that put a person's rows in time order, if they have any. A row with no time follows the row before.

    Unless `filled`, a missing date may be left as the lowest number, which saves a pass.
    """
    name = next((name for name in ("time", "start") if name in seqs.columns), None)
    if name is None:
        return None
    column = seqs[name]
    if not filled and isinstance(column.array, pd.arrays.DatetimeArray):
        return column.array.asi8
    if column.dtype.kind not in "iufm":
        column = pd.Series(instants(seqs, name).array, seqs.index, copy=False)
    if column.hasnans:
        column = column.groupby(number_labels(seqs["user"])[0]).ffill().fillna(column.min())
    return column.array.asi8 if column.dtype.kind in "mM" else column.to_numpy(getattr(column.dtype, "type", None))


def degrees(frame: pd.DataFrame, name: str) -> NDArray[np.float64]:
    try:
        column = frame[name]
        return np.ascontiguousarray(column if column.dtype == np.float64 else column.astype(float))
    except (TypeError, ValueError):
        raise InputError(f"Column {name!r} holds values that are not numbers of degrees.") from None


def coordinates(frame: pd.DataFrame) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Latitudes and longitudes that are in range, with NaN where there is none."""
    lat, lon = degrees(frame, "lat"), degrees(frame, "lon")
    for name, values, limit in (("lat", lat, 90), ("lon", lon, 360)):
        largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        if largest > limit:
            cause = "it may hold projected metres" if largest > 360 else "latitude and longitude may be swapped"
            raise InputError(f"Column {name!r} has values beyond ±{limit} degrees; {cause}.")
    return lat, lon


def duration(value: Duration, name: str) -> pd.Timedelta:
    """A length of time of zero or more. A bare number is refused, since pandas would read it as nanoseconds."""
    problem = InputError(f"{name} must be a length of time with its unit, such as '10min' or '1h', not {value!r}.")
    has_unit = any(map(str.isalpha, value)) if isinstance(value, str) else isinstance(value, Duration | pd.offsets.Tick)
    try:
        length = pd.Timedelta(value)
    except (TypeError, ValueError, OverflowError):
        raise problem from None
    if not has_unit or not length >= pd.Timedelta(0):
        raise problem
    return length


def ticks(length: pd.Timedelta, times: pd.DatetimeIndex) -> int:
    """A length of time in the unit of `times`, rounded down."""
    return min(int(length.as_unit(times.unit).to_timedelta64().astype(np.int64)), np.iinfo(np.int64).max)


def metres(value: float, name: str) -> float:
    if not isinstance(value, Real) or not float(value) > 0:
        raise InputError(f"{name} must be a number of metres above zero, not {value!r}.")
    return float(value)
