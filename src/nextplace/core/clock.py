"""Time bins on the local clock, over the days on which a population was observed."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.columns import Duration, duration, spans, ticks
from nextplace.core.errors import InputError
from nextplace.core.groups import Groups, Table
from nextplace.core.labels import run_bounds
from nextplace.core.timelines import Timelines, raw

DAY_S = 86_400
QUARTER_S = 900  # Every zone's offset, and every change to it, is a whole number of quarter hours.
MAX_CLOCK_STEPS = 50_000_000


@dataclass(frozen=True)
class Clock:
    """Bin `i` is the half-open span from `starts[i]` to `ends[i]` (as `raw` times) on the local day `days[i]`."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    days: NDArray[np.int64]

    def extents(
        self, people: Timelines, start: NDArray[np.int64], end: NDArray[np.int64], whole_days: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each person's first bin and the bin after their last; both are 0 for someone with no rows."""
        first, stop = np.zeros((2, len(people.users)), np.int64)
        present = np.diff(people.offsets) > 0
        if not len(self.starts) or not present.any():
            return first, stop
        heads = people.offsets[:-1][present]
        latest = start[people.rows[people.offsets[1:][present] - 1]] + 1
        if not np.array_equal(start, end):  # An earlier span may end later.
            latest = np.maximum(latest, np.maximum.reduceat(end[people.rows], heads))
        first[present] = np.searchsorted(self.ends, start[people.rows[heads]], side="right")
        stop[present] = np.searchsorted(self.starts, latest)
        if whole_days:
            seen = first < stop
            first[seen] = np.searchsorted(self.days, self.days[first[seen]])
            stop[seen] = np.searchsorted(self.days, self.days[stop[seen] - 1], side="right")
        return first, stop


def active_days(frame: Table) -> pd.DatetimeIndex:
    """The local dates on which anyone was observed.

    Parameters
    ----------
    frame
        Fixes, records or visits, in a frame or in `Groups`.

    Returns
    -------
    DatetimeIndex
        The dates, in order. Those of a population that is processed in parts are the union of its parts' dates.

    Examples
    --------
    >>> len(nxp.active_days(nxp.simulate_people(2, days=3).traces))
    3
    """
    days = np.unique(np.concatenate([_days_touched(*spans(own)) for own in Groups.of(frame)]))
    return pd.DatetimeIndex(days.astype("datetime64[D]"), name="day")


def local_clock(start: pd.DatetimeIndex, end: pd.DatetimeIndex, width: Duration, days: Iterable | None) -> Clock:
    """The bins of `days`, by default those that the spans touch, in the unit and zone of `start`.

    A bin opens whenever the local clock shows or skips a multiple of `width`, so a day of 25 hours has 25 hourly bins.
    """
    seconds = duration(width, "width").total_seconds()
    if seconds < 1 or seconds % 1 or DAY_S % seconds:
        raise InputError(
            f"width must divide a day into equal whole seconds, as '30min' and '1h' do; {width!r} does not."
        )
    width_s = int(seconds)
    wanted = _days_touched(start, end) if days is None else _day_numbers(days)
    step_s = int(np.gcd(width_s, QUARTER_S))
    if len(wanted) * DAY_S // step_s > MAX_CLOCK_STEPS:
        raise InputError(f"The data span {len(wanted):,} days, too many for bins of {width!r}; check for a stray date.")
    utc_days = np.unique([wanted - 1, wanted, wanted + 1])
    steps = (utc_days[:, None] * DAY_S + np.arange(0, DAY_S, step_s)).ravel()
    wall = _wall_seconds(steps, start)
    opens = wall % width_s == 0
    opens[1:] |= wall[1:] // width_s != wall[:-1] // width_s
    edges, day = steps[opens] * ticks(pd.Timedelta(1, "s"), start), wall[opens][:-1] // DAY_S
    kept = np.isin(day, wanted)
    return Clock(edges[:-1][kept], edges[1:][kept], day[kept])


def _day_numbers(days: Iterable) -> NDArray[np.int64]:
    try:
        dates = pd.DatetimeIndex(list(days)).tz_localize(None).dropna()
    except (TypeError, ValueError):
        raise InputError("days must be a collection of dates, such as active_days returns.") from None
    return np.unique(dates.to_numpy().astype("datetime64[D]").astype(np.int64))


def _wall_seconds(utc_seconds: NDArray[np.int64], like: pd.DatetimeIndex) -> NDArray[np.int64]:
    utc = pd.DatetimeIndex(utc_seconds.view("datetime64[s]"), tz="UTC")
    return raw(utc.tz_convert(like.tz).tz_localize(None))


def _days_touched(start: pd.DatetimeIndex, end: pd.DatetimeIndex) -> NDArray[np.int64]:
    """Local days as numbers. Converting zones is slow, so it is done once for each quarter hour that occurs."""
    quarter = ticks(pd.Timedelta(QUARTER_S, "s"), start)
    known = start.notna() if start.hasnans else slice(None)
    first = raw(start)[known] // quarter
    if end is start:
        return np.unique(_wall_seconds(pd.unique(first[run_bounds(first)[:-1]]) * QUARTER_S, start) // DAY_S)
    last = np.maximum(first, (raw(end)[known] - 1) // quarter)
    codes, quarters = pd.factorize(np.concatenate([first, last]))
    if not len(quarters):
        return quarters
    day = _wall_seconds(quarters * QUARTER_S, start) // DAY_S
    first_day, last_day = (day - day.min())[codes].reshape(2, -1)
    size = np.ptp(day) + 2
    n_open = np.cumsum(np.bincount(first_day, minlength=size) - np.bincount(last_day + 1, minlength=size))
    return np.flatnonzero(n_open) + day.min()
