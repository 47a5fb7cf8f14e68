"""Calls, check-ins and other sparse records: who has enough of them, how they bunch and how far they range."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core import geo
from nextplace.core.clock import DAY_S, active_days
from nextplace.core.columns import RECORDS, instants, require_columns, ticks
from nextplace.core.errors import InputError
from nextplace.core.groups import Groups, Table
from nextplace.core.labels import number_labels
from nextplace.core.population import encode
from nextplace.core.timelines import raw, timelines
from nextplace.stays.coverage import coverage

HOUR_S = 3600


def placed(records: pd.DataFrame) -> pd.DataFrame:
    """The records that have both a time and a place."""
    require_columns(records, *RECORDS)
    return records.assign(time=instants(records, "time")).dropna(subset=["time", "place"])


def local_hours(times: pd.Series) -> NDArray[np.int64]:
    """The hours of the local clock since the start of 1970."""
    return raw(pd.DatetimeIndex(times).tz_localize(None).as_unit("s")) // HOUR_S


def select_callers(
    records: Table,
    min_places: int = 3,
    min_rate: float = 0.5,
    max_q: float = 0.8,
    min_days: int = 14,
    min_hours: int = 100,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Apply Song et al.'s criteria, and two more that keep out someone with a few records in one afternoon.

    Parameters
    ----------
    records
        Columns `user`, `time` and `place`, in a frame or in `Groups`. Rows that lack a time or a place are skipped.
    min_places, min_rate, max_q
        The paper's criteria: places, records an hour, and the share of hours with no record.
    min_days, min_hours
        The days from first to last, and the hours that have a record.

    Returns
    -------
    people : DataFrame
        Indexed by user: `n_records`, `n_places`, `days`, `observed_hours`, `rate`, `q`, `kept`, and `reason`, which
        names the first criterion that the person fails.
    criteria : DataFrame
        A row for each criterion, with the people who `pass` it and those `left` after it and all before it.

    References
    ----------
    Song, Qu, Blumm and Barabási (2010), Science 327:1018.

    Examples
    --------
    >>> records = pd.DataFrame({"user": "a", "time": pd.date_range("2024-01-01", periods=9, freq="h"), "place": 1})
    >>> people, criteria = nxp.select_callers(records)
    >>> people["reason"].tolist()
    ['needs at least 14 days']
    """
    groups = Groups.of(records).map(placed)
    people = groups.map(_calling, active_days(groups)).whole()
    passes = {
        f"at least {min_days} days": people["days"] >= min_days,
        f"at least {min_hours} hours with a record": people["observed_hours"] >= min_hours,
        f"at least {min_places} places": people["n_places"] >= min_places,
        **({f"at least {min_rate:g} records an hour": people["rate"] >= min_rate} if min_rate else {}),
        f"q below {max_q:g}": people["q"] < max_q,
    }
    verdicts = pd.DataFrame(passes).rename_axis(columns="criterion")
    reasons = np.select([~verdict for verdict in passes.values()], [f"needs {name}" for name in passes], "")
    criteria = pd.DataFrame({"pass": verdicts.sum(), "left": verdicts.cummin(axis=1).sum()})
    return people.assign(kept=verdicts.all(axis=1), reason=reasons), criteria


def _calling(records: pd.DataFrame, days: Iterable) -> pd.DataFrame:
    people = coverage(records[["user", "time"]], days=days).rename(columns={"n_fixes": "n_records"})
    people = people[["n_records", "days", "q"]]
    by_person = records[["user", "place"]].assign(hour=local_hours(records["time"])).groupby("user", observed=True)
    people.insert(1, "n_places", by_person["place"].nunique())
    people.insert(3, "observed_hours", by_person["hour"].nunique())
    people.insert(4, "rate", people["n_records"] / (24 * people["days"]))
    return people


def inter_event_hours(records: Table) -> geo.Floats:
    """The waits between each person's consecutive records, in hours, pooled over people. Takes linear time.

    Parameters
    ----------
    records
        Columns `user`, `time` and `place`, in a frame or in `Groups`.

    Returns
    -------
    numpy.ndarray
        The waits. One across a day on which nobody has a record is left out, since the collection had paused.

    Examples
    --------
    >>> time = pd.to_datetime(["2024-01-01 08:00", "2024-01-01 08:30", "2024-01-01 11:30"])
    >>> nxp.inter_event_hours(pd.DataFrame({"user": "a", "time": time, "place": 1})).tolist()
    [0.5, 3.0]
    """
    groups = Groups.of(records).map(placed)
    days = raw(active_days(groups).as_unit("s")) // DAY_S
    return np.concatenate([*groups.map(_waits_h, days)])


def _waits_h(records: pd.DataFrame, days: NDArray[np.int64]) -> geo.Floats:
    times = pd.DatetimeIndex(records["time"])
    people = timelines(records["user"], times)
    day = local_hours(records["time"])[people.rows] // 24
    counts = np.diff(day) == np.diff(days.searchsorted(day))
    counts[people.offsets[1:-1] - 1] = False
    return np.diff(raw(times)[people.rows])[counts] / ticks(pd.Timedelta(hours=1), times)


def radius_of_gyration(records: pd.DataFrame) -> pd.Series:
    """Each person's root mean square great-circle distance from the centre of their records. Takes linear time.

    Parameters
    ----------
    records
        Columns `user`, `lat` and `lon`. Rows without coordinates are skipped.

    Returns
    -------
    Series
        Kilometres, indexed by user; NaN for someone with no coordinates.

    References
    ----------
    Song, Qu, Blumm and Barabási (2010), Science 327:1018.

    Examples
    --------
    >>> nxp.radius_of_gyration(pd.DataFrame({"user": "a", "lat": [50, 50.2], "lon": 8})).round(1).tolist()
    [11.1]
    """
    require_columns(records, "user")
    person, users = number_labels(records["user"], sort=True)
    if person.min(initial=0) < 0:
        raise InputError("Column 'user' is empty in some of the rows.")
    lat, lon = records.reindex(columns=["lat", "lon"]).to_numpy(float, na_value=np.nan).T
    located = ~np.isnan(lat + lon)
    person, lat, lon = person[located], lat[located], lon[located]
    centre_lat, centre_lon = geo.spherical_mean(lat, lon, person)
    squares_m2 = pd.Series(geo.distance_m(lat, lon, centre_lat[person], centre_lon[person]) ** 2)
    radius_km = squares_m2.groupby(person).mean().reindex(range(len(users))) ** 0.5 / 1000
    return radius_km.set_axis(pd.Index(users, name="user")).rename("radius_km")


def top_shares(seqs: pd.DataFrame, max_n: int = 100) -> pd.DataFrame:
    """The share of each person's known symbols that their commonest places hold.

    Parameters
    ----------
    seqs
        Columns `user` and `place`. Gaps are skipped.
    max_n
        The most places to count.

    Returns
    -------
    DataFrame
        Indexed by user, with a column for each number of places from 1.

    Examples
    --------
    >>> nxp.top_shares(pd.DataFrame({"user": "a", "place": list("HHHWWS")}), 2).round(2).loc["a"].tolist()
    [0.5, 0.83]
    """
    population = encode(seqs)
    shares = np.full((len(population), max_n), np.nan)
    for person in np.flatnonzero(population.lengths).tolist():
        held = np.cumsum(np.sort(np.bincount(population.sequence(person)))[::-1])
        shares[person] = held.take(np.arange(max_n), mode="clip") / held[-1]
    return pd.DataFrame(shares, population.users, pd.RangeIndex(1, max_n + 1, name="n"))
