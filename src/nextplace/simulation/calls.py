"""Call records of the simulated people: bursts of calls, each placed at the nearest tower."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from nextplace.core import geo
from nextplace.core.timelines import raw, timelines
from nextplace.simulation.diaries import HOUR_S
from nextplace.simulation.people import CITY_CENTRE, simulate_lives

CENTRAL_SPACING_M, SPACING_GROWTH, REACH_M = 700, 1 / 20, 1_500_000
MEDIAN_CALLS_AN_HOUR, RATE_SPREAD = 0.95, 0.45
WAIT_SHAPE = 0.4  # Of a Weibull distribution: below 1, short waits cluster and long silences lie between them.
# How readily people use their phones in each hour of the day.
ACTIVITY = np.array([3, 1.5, 1, 0.5, 0.5, 1, 2, 5, 8, 10, 11, 11, 12, 12, 11, 11, 12, 13, 14, 14, 13, 11, 8, 5])


class SimulatedCalls(NamedTuple):
    """Simulated call records, and the truth behind them."""

    records: pd.DataFrame
    hourly: pd.DataFrame
    towers: pd.DataFrame
    attributes: pd.DataFrame


def simulate_calls(n_people: int = 60, days: int = 91, seed: int = 0, tz: str | None = None) -> SimulatedCalls:
    """Observe the people of `simulate_people` as a phone company would.

    Calls come in bursts and seldom at night, so that about 70% of a typical person's hours have none. Towers are about
    700 m apart in the centre and thin out from there. A call always goes to the nearest, also on a journey, whereas
    real phones switch between neighbouring towers without moving. A person is the same whatever `n_people` is.

    Parameters
    ----------
    n_people, days, seed, tz
        As in `simulate_people`.

    Returns
    -------
    SimulatedCalls
        Its `records` has user, time, lat, lon and place, which is the tower. Its `hourly` is the truth that the calls
        sample: one record at a random moment of every hour. Its `towers` has each place's lat and lon, and its
        `attributes` is indexed by user.

    Examples
    --------
    >>> len(nxp.simulate_calls(1, days=2).hourly)
    48
    """
    from scipy.spatial import KDTree

    _, stays, attributes = simulate_lives(n_people, days, seed, tz)
    sites = _tower_sites(np.random.default_rng(seed))
    lat, lon = geo.from_plane(sites[:, 0], sites[:, 1], *CITY_CENTRE)
    towers = pd.DataFrame({"lat": lat, "lon": lon})
    spots = np.column_stack(geo.to_plane(stays["lat"], stays["lon"], *CITY_CENTRE))
    start = stays["start"].min()
    hours = pd.date_range(start, stays["end"].max().tz_convert("UTC").ceil("h").tz_convert(start.tz), freq="h")
    activity_clock = np.concatenate([[0], np.cumsum(ACTIVITY[hours.hour[:-1]] / ACTIVITY.mean())])
    spans_s = np.column_stack([raw(pd.DatetimeIndex(stays[end]).as_unit("s")) for end in ("start", "end")])

    hours_s, people = raw(hours.as_unit("s")), timelines(stays["user"])
    calls: list[list[np.ndarray]] = []
    checks: list[list[np.ndarray]] = []
    for person, own in enumerate(np.split(people.rows, people.offsets[1:-1])):
        rng = np.random.default_rng([seed, person, 1])
        calls_s = np.unique(np.interp(_call_moments(activity_clock[-1], rng), activity_clock, hours_s).astype(np.int64))
        checks_s = hours_s[:-1] + rng.integers(HOUR_S, size=len(hours) - 1)
        for times_s, found in ((calls_s, calls), (checks_s, checks)):
            found.append(
                [times_s, *(np.interp(times_s, spans_s[own].ravel(), axis.repeat(2)) for axis in spots[own].T)]
            )

    def at_towers(found: list[list[np.ndarray]]) -> pd.DataFrame:
        times_s, east_m, north_m = (np.concatenate(parts) for parts in zip(*found, strict=True))
        moved = (np.diff(east_m, prepend=np.nan) != 0) | (np.diff(north_m, prepend=np.nan) != 0)
        nearest = KDTree(sites).query(np.column_stack([east_m[moved], north_m[moved]]))[1]
        place = nearest.astype(np.int32)[moved.cumsum() - 1]
        user = people.users.repeat([len(own[0]) for own in found])
        time = pd.to_datetime(times_s, unit="s", utc=True).tz_convert(start.tz).as_unit("us")
        return pd.DataFrame({"user": user, "time": time, **towers.iloc[place].reset_index(drop=True), "place": place})

    return SimulatedCalls(at_towers(calls), at_towers(checks), towers.rename_axis("place"), attributes)


def _tower_sites(rng: Generator) -> geo.Floats:
    """Metres east and north of the centre: a sunflower's spiral that widens outwards, shaken a little."""
    radii_m = np.geomspace(1, REACH_M, 4000)
    towers_within = np.cumsum(
        np.pi * np.diff(radii_m**2, prepend=0) / (CENTRAL_SPACING_M + SPACING_GROWTH * radii_m) ** 2
    )
    rank = np.arange(0.5, towers_within[-1])
    radius_m, angle = np.interp(rank, towers_within, radii_m)[:, None], rank * np.pi * (3 - np.sqrt(5))
    shake_m = 0.25 * (CENTRAL_SPACING_M + SPACING_GROWTH * radius_m) * rng.standard_normal((len(rank), 2))
    return radius_m * np.column_stack([np.cos(angle), np.sin(angle)]) + shake_m


def _call_moments(span_hours: float, rng: Generator) -> geo.Floats:
    """When one person calls, on a clock that runs fast in the hours when phones are busy."""
    n_calls = max(round(span_hours * MEDIAN_CALLS_AN_HOUR * rng.lognormal(0, RATE_SPREAD)), 1)
    moments = np.cumsum(rng.weibull(WAIT_SHAPE, n_calls + 1))
    return span_hours * moments[:-1] / moments[-1]
