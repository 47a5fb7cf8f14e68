"""Simulated people and their phones' GPS traces, with the true stays known."""

from collections.abc import Collection
from datetime import tzinfo
from numbers import Integral
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core import geo
from nextplace.core.clock import DAY_S
from nextplace.core.errors import InputError
from nextplace.core.timelines import raw
from nextplace.simulation.diaries import LIFESTYLES, Diary
from nextplace.simulation.phones import observe

CITY_CENTRE = (51.5, -0.1)
HABITS = ("trips", "spikes", "oscillation", "street")
FIRST_DAY = "2024-04-08"  # A Monday.
LIFESTYLE_WEIGHTS = {
    "18-29": (3, 5, 1.5, 0.5, 0.5),
    "30-49": (6, 0.3, 1.5, 1.5, 1),
    "50-64": (5, 0, 1, 1.5, 2.5),
    "65+": (1, 0, 0, 0.5, 8),
}


class SimulatedPeople(NamedTuple):
    """Simulated traces, and the truth behind them."""

    traces: pd.DataFrame
    stays: pd.DataFrame
    attributes: pd.DataFrame


class Lives(NamedTuple):
    """`visits` has each person's stays as spans in seconds, and spots on the plane."""

    visits: list[tuple[geo.Floats, NDArray[np.complex128]]]
    stays: pd.DataFrame
    attributes: pd.DataFrame


def simulate_people(
    n_people: int = 60,
    days: int = 42,
    seed: int = 0,
    tz: str | None = None,
    noise_m: float = 15,
    habits: str | Collection[str] = (),
) -> SimulatedPeople:
    """Simulate people with a home, work, weekly habits, outings and weekends away, and the GPS traces that they leave.

    How far people range is fat-tailed. Phones differ in how often and how well they take a fix, and fall silent at
    times; about one in twelve is silent so much, or stops so early, that `coverage` leaves its owner out. A person is
    the same whatever `n_people` is, and has the same true stays whatever `noise_m` is.

    Parameters
    ----------
    n_people, days, seed
        How many people are followed, for how long, and which ones.
    tz
        The zone whose clock the people keep; UTC by default.
    noise_m
        The standard deviation, along each axis, of the median phone's ordinary error. Rare fixes are far worse.
    habits
        Faults of real traces. With "trips", phones log every few seconds but only while travelling: they take a while
        over their first fix, lose the signal on some journeys, and are left at home for days. With "spikes", one fix
        in twenty jumps 0.5 to 3 km. With "oscillation", a still phone spends a fifth of its fixes at a mast. With
        "street", all of a person's places lie close together along one street, which changes the true stays.

    Returns
    -------
    SimulatedPeople
        Its `traces` has user, time, lat and lon. Its `stays` is the truth: user, start, end, lat, lon and place (0 is
        home). Its `attributes` is indexed by user: lifestyle shapes movement, age group shapes lifestyle, and gender
        shapes nothing.

    Examples
    --------
    >>> nxp.simulate_people(2, days=3).traces.columns.tolist()
    ['user', 'time', 'lat', 'lon']
    """
    if not noise_m >= 0:
        raise InputError(f"noise_m must be zero or more metres, not {noise_m!r}.")
    habits = {habits} if isinstance(habits, str) else set(habits)
    if unknown := habits - set(HABITS):
        raise InputError(f"There is no habit {unknown.pop()!r}: choose from {', '.join(HABITS)}.")
    lives, fixes = simulate_lives(n_people, days, seed, tz, "street" in habits), []
    for person, visits in enumerate(lives.visits):
        times_s, seen = observe(*visits, noise_m, habits, np.random.default_rng([seed, person]))
        fixes.append((times_s, *_coordinates(seen)))
    traces = _table(lives.attributes.index, fixes, ["time", "lat", "lon"], lives.stays["start"].dt.tz)
    return SimulatedPeople(traces, lives.stays, lives.attributes)


def simulate_lives(n_people: int, days: int, seed: int, tz: str | None, on_one_street: bool = False) -> Lives:
    """What the people of `simulate_people` do, before any phone has seen it."""
    for name, value, least in (("n_people", n_people, 1), ("days", days, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    try:
        # Noon exists once on every day in every zone, which midnight does not.
        noons = pd.date_range(f"{FIRST_DAY} 12:00", periods=days + 1, unit="s").tz_localize(tz or "UTC")
    except (KeyError, ValueError):
        raise InputError(f"{tz!r} is not a time zone; use a name such as 'Europe/London'.") from None
    midnights_s = (raw(noons) - DAY_S // 2).tolist()

    traits, visits, stays = [], [], []
    for person in range(n_people):
        random = Random(f"{seed} {person}")
        age_group = random.choices(list(LIFESTYLE_WEIGHTS), (3, 4, 2, 1))[0]
        lifestyle = random.choices(LIFESTYLES, LIFESTYLE_WEIGHTS[age_group])[0]
        traits.append((age_group, random.choice(["female", "male"]), lifestyle))
        diary = Diary(random, lifestyle, on_one_street)
        diary.live(midnights_s[:-1])
        spans = np.clip([diary.arrivals, diary.departures], midnights_s[0], midnights_s[-1]).round().T
        lived = spans[:, 0] < spans[:, 1]
        visited = np.array(diary.visited)[lived]
        spans, spots = spans[lived], np.array(diary.places)[visited]
        stays.append((*spans.T, *_coordinates(spots), pd.factorize(visited)[0].astype(np.int32)))
        visits.append((spans, spots))

    users = pd.Index([f"sim{person:04d}" for person in range(n_people)], name="user")
    return Lives(
        visits,
        _table(users, stays, ["start", "end", "lat", "lon", "place"], noons.tz),
        pd.DataFrame(traits, users, ["age_group", "gender", "lifestyle"]),
    )


def _coordinates(spots: NDArray[np.complex128]) -> tuple[geo.Floats, geo.Floats]:
    return geo.from_plane(spots.real, spots.imag, *CITY_CENTRE)


def _table(users: pd.Index, people: list[tuple], names: list[str], tz: tzinfo | None) -> pd.DataFrame:
    seconds = pd.DatetimeTZDtype("s", tz)
    columns = {"user": users.repeat([len(arrays[0]) for arrays in people])}
    for name, parts in zip(names, zip(*people, strict=True), strict=True):
        columns[name] = np.concatenate(parts)
        if name in ("time", "start", "end"):
            columns[name] = pd.DatetimeIndex(columns[name].astype(np.int64), dtype=seconds).as_unit("us")
    return pd.DataFrame(columns, copy=False)
