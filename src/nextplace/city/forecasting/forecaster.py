"""True forecasts: each value is made only from counts that had already arrived."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from nextplace.city import calendars
from nextplace.city.forecasting.correction import Band, Features, corrected, fit_correction
from nextplace.city.forecasting.history import City, History, KnownDays, Slots
from nextplace.city.forecasting.silence import goes_on
from nextplace.city.grid import Cells, Grid
from nextplace.core import parallel
from nextplace.core.counts import DAY
from nextplace.core.errors import InputError, NotEnoughData

Horizon: TypeAlias = int | str | pd.Timedelta

MIN_WEEKS = 3
MAX_HORIZON = 28 * DAY
REMEMBERED_WEEKS = 110  # Last year's holidays, and a year in which to learn what they were worth.
PANEL_SITES = 96  # The correction is learnt from this many, and the others are forecast in blocks of this many.
EXAMPLES = 10_000
BAND_EXAMPLES = 6000
BAND_WEEKS = 26
OPTIMISM_WEEKS = 1.5  # A new week errs more than those that were fitted, the more so the fewer they were.
CELLS_PER_BLOCK = 1 << 14
CELLS_FOR_PROCESSES = 10_000_000  # Fewer are forecast before other processes would have started.


class Learnt(NamedTuple):
    """What is learnt from the panel. `fits` has the correction's coefficients by the first slot that they serve."""

    city: City
    fits: dict[int, NDArray | None]
    band: Band | None = None


def _horizon(horizon: Horizon, interval: pd.Timedelta) -> pd.Timedelta:
    problem = InputError(
        f"The horizon must be a number of intervals, or a duration such as '24h' or '7D', from one interval "
        f"({interval}) to {MAX_HORIZON.days} days; {horizon!r} is not."
    )
    try:
        ahead = horizon * interval if isinstance(horizon, int | np.integer) else pd.Timedelta(horizon)
    except (ValueError, OverflowError):
        raise problem from None
    if not interval <= ahead <= MAX_HORIZON:
        raise problem
    return ahead


def _unit(grid: Grid) -> float:
    """What one person adds to a count: 1, unless the first week's counts are scaled, and so have no Poisson noise."""
    first = grid.values[:, grid.position < grid.position.min() + grid.per_week]
    first = first[first > 0]
    return float(first.mean() / 1000) if first.size and np.mean(first % 1 > 0) > 0.9 else 1.0


def _by_block(work: Callable[[Learnt | None, Cells], tuple[NDArray, Learnt]], cells: Cells) -> NDArray[np.float64]:
    """The forecasts of all the sites, made in blocks of evenly spaced ones, here or on a cluster.

    The first block is the panel, from which `work` learns the model that the others are given.
    """
    n_blocks = -(-len(cells) // PANEL_SITES)
    is_spread = parallel.scheduler_address.get() or cells.size >= CELLS_FOR_PROCESSES
    run = partial(parallel.map_tasks, description="Forecasting") if is_spread else map
    [(made, model)] = run(partial(work, None), [cells[::n_blocks]])
    result = np.empty((len(cells), *made.shape[1:]))
    result[::n_blocks] = made
    if others := [cells[first::n_blocks] for first in range(1, n_blocks)]:
        for first, (made, _) in enumerate(run(partial(work, model), others), 1):
            result[first::n_blocks] = made
    return result


def _draw(history: History, first: int, stop: int, size: int, rng: np.random.Generator) -> tuple[Slots, Slots, Cells]:
    """Sites and slots from `first` to `stop`, the latest and the busiest more often, with weights for the latter."""
    site = rng.integers(len(history.cells), size=3 * size)
    slot = stop - 1 - (rng.random(3 * size) ** 1.3 * (stop - first)).astype(int)
    chance = np.sqrt(history.expected[site, slot] + 1) * ~np.isnan(history.cells[site, slot])
    chance = np.minimum(chance * size / max(chance.sum(), 1), 1)
    kept = rng.random(3 * size) < chance
    return site[kept], slot[kept], 1 / chance[kept]


def _examples(history: History, site: Slots, origin: Slots, slot: Slots) -> tuple[NDArray, Cells, Features, Cells]:
    """Which of these have a count and a baseline, and their baselines, features and counts."""
    base, features = history.features(site, np.maximum(origin, 0), slot)
    counts = history.cells[site, slot]
    usable = (origin >= 0) & ~np.isnan(base + counts) & (features["silent days"] == 0)
    return usable, base[usable], {name: values[usable] for name, values in features.items()}, counts[usable]


def _learn(history: History, site: Slots, origin: Slots, slot: Slots, weights: Cells) -> NDArray | None:
    usable, base, features, counts = _examples(history, site, origin, slot)
    weights = weights[usable] * (features["busyness"] > 0)  # A site with no profile yet teaches nothing.
    n_days = len(np.unique(slot[usable][weights > 0] // history.per_day))
    return fit_correction(base, features, counts, weights, n_days) if n_days else None


def _blocks(n_sites: int, slots: Slots) -> Iterator[tuple[Slots, Slots]]:
    """Every site with every position in `slots`, in blocks that fit the processor's cache."""
    for first in range(0, n_sites * len(slots), CELLS_PER_BLOCK):
        yield np.divmod(np.arange(first, min(first + CELLS_PER_BLOCK, n_sites * len(slots))), len(slots))


def _origins(grid: Grid, horizon: pd.Timedelta) -> Slots:
    """For each slot, the last slot that began at least `horizon` earlier in true time, whatever the clock did."""
    rows = grid.first_rows()
    slots = np.flatnonzero(rows >= 0)
    times = grid.index[rows[slots]]
    origins = np.full(len(rows), -1)
    origins[slots] = np.r_[-1, slots][times.searchsorted(times - horizon, side="right")]
    return np.maximum.accumulate(origins)


@threadpool_limits.wrap(1, "blas")  # Threads slow products this small, and could change their rounding.
def _follow(days: KnownDays, origin: Slots, seed: int, model: Learnt | None, cells: Cells) -> tuple[NDArray, Learnt]:
    """Sites x slots: the forecast of each count from the slots up to its `origin`."""
    history, rng = History(cells, days, model.city if model else None), np.random.default_rng(seed)
    model, per_week = model or Learnt(history.city, {0: None}), 7 * history.per_day
    starts = [0, 2 * per_week]
    while starts[-1] < len(origin):
        starts.append(min(starts[-1] + per_week * min(max(starts[-1] // per_week // 4, 1), 13), len(origin)))
    result = np.empty(cells.shape)
    for start, stop in pairwise(starts):
        if start not in model.fits:
            first = max(origin[start] - REMEMBERED_WEEKS * per_week, 0)
            site, slot, weights = _draw(history, first, max(origin[start] + 1, 1), EXAMPLES, rng)
            model.fits[start] = _learn(history, site, origin[slot], slot, weights)
        for site, at in _blocks(len(cells), slots := np.arange(start, stop)):
            base, features = history.features(site, np.maximum(origin[slots[at]], 0), slots[at])
            made = np.where(features["stays silent"], 0, corrected(base, features, model.fits[start]))
            result[site, slots[at]] = np.where(origin[slots[at]] >= 0, made, np.nan)
    return result, model


def forecast(
    counts: pd.DataFrame, horizon: Horizon = 1, *, calendar: calendars.Calendar | None = None, seed: int = 0
) -> pd.DataFrame:
    """The forecast of each count from the rows stamped at least `horizon` before it, for judging the forecaster.

    The model is that of `forecast_ahead`. It is fitted again each week at first, and each quarter after a year.

    Parameters
    ----------
    counts
        From `read_counts`: three weeks or more.
    horizon
        A number of intervals, or a duration such as `"24h"`, up to 28 days.
    calendar
        From `city.calendar`; by default, that of the counts' time zone.
    seed
        For the draw of earlier counts to learn from.

    Returns
    -------
    DataFrame
        Like `counts`, and missing until a site has a history. Time is linear in the number of counts.

    Examples
    --------
    >>> counts = city.simulate_counts(3, 4).counts
    >>> bool(city.forecast(counts, "24h").iloc[-168:].notna().all(axis=None))
    True
    """
    grid = Grid.of(counts)
    grid.require_weeks(MIN_WEEKS, "A forecast")
    origin, unit = _origins(grid, _horizon(horizon, grid.interval)), _unit(grid)
    days = KnownDays(grid.days, calendar or calendars.calendar(counts))
    result = _by_block(partial(_follow, days, origin, seed), grid.cells() / unit)
    return grid.frame(result[:, grid.position] * unit)


def _coming(times: pd.DatetimeIndex, interval: pd.Timedelta, ahead: pd.Timedelta) -> pd.DatetimeIndex:
    """The times after the last, for `ahead`. Intervals of over an hour keep to the local clock when it changes."""
    steps = pd.TimedeltaIndex(np.arange(1, ahead // interval + 1) * interval).as_unit(times.unit)
    if interval <= DAY / 24 or times.tz is None:
        return times.max() + steps
    clock = times.max().tz_localize(None) + steps
    return clock.tz_localize(times.tz, ambiguous=np.ones(len(clock), bool), nonexistent="shift_forward")


def _model_ahead(history: History, now: int, last: int, coverage: float, seed: int) -> Learnt:
    """The correction and the band for forecasts from the slot `now` up to the slot `last`."""
    rng, per_day, per_week = np.random.default_rng(seed), history.per_day, 7 * history.per_day

    def like_now(slot: Slots) -> Slots:
        """For each earlier slot, an origin at this time of day. The first day matters most, so it is drawn most."""
        reach = max(7, min(-(-(last - now) // per_day), now // per_day - 14))
        days_before = rng.integers(reach, size=len(slot)) * (rng.random(len(slot)) > 0.25)
        return slot - 1 - (slot - 1 - now) % per_day - days_before * per_day

    site, slot, weights = _draw(history, 0, now + 1, EXAMPLES, rng)
    coefficients = _learn(history, site, like_now(slot), slot, weights)
    site = rng.integers(len(history.cells), size=BAND_EXAMPLES)
    slot = rng.integers(max(now - BAND_WEEKS * per_week, per_week), now + 1, BAND_EXAMPLES)
    _, base, features, seen = _examples(history, site, like_now(slot), slot)
    if not len(seen):
        raise NotEnoughData("A forecast needs sites that have been counting for over a week.")
    n_weeks = (now + 1) / per_week
    outside = (1 - coverage) * n_weeks / (n_weeks + OPTIMISM_WEEKS)
    band = Band.fit(corrected(base, features, coefficients), features, seen, 1 - outside, rng)
    return Learnt(history.city, {now: coefficients}, band)


@threadpool_limits.wrap(1, "blas")
def _ahead(
    days: KnownDays, now: int, slots: Slots, coverage: float, seed: int, model: Learnt | None, cells: Cells
) -> tuple[NDArray, Learnt]:
    """Sites x `slots` x the forecast and its band's ends, from the slots up to `now`."""
    history = History(cells, days, model.city if model else None)
    model = model or _model_ahead(history, now, slots.max(), coverage, seed)
    assert model.band is not None
    result = np.empty((len(cells), len(slots), 3))
    for site, at in _blocks(len(cells), slots):
        base, features = history.features(site, np.full_like(site, now), slots[at])
        mean = corrected(base, features, model.fits[now])
        # A silent site may come back at any time, or never, so its band holds both until it is taken as closed.
        silent = features["silent days"]
        is_zero = [features["stays silent"], silent > 0, goes_on(silent, np.inf)]
        result[site, at] = np.where(is_zero, 0, [mean, *model.band.around(mean, features)]).T
    return result, model


def forecast_ahead(
    counts: pd.DataFrame,
    horizon: Horizon = "7D",
    coverage: float = 0.8,
    *,
    calendar: calendars.Calendar | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Forecast every site's counts past the last row, with a band around each.

    The baseline is the latest week's level times the site's weekly profile, with public holidays taken as Sundays.
    A regression that all sites share corrects it from the latest hours, days and weeks, and from a year earlier.

    A run of zeros where counts were due, from a dead sensor or a closed site, is left out of that history. While it
    lasts, the forecast is 0 for as long again or, after three days, for good. Zeros that recur are opening hours.

    Parameters
    ----------
    counts
        From `read_counts`: three weeks or more. Only the last 110 weeks are used.
    horizon
        How far to go: a duration such as `"24h"`, or a number of intervals, up to 28 days.
    coverage
        The share of counts that the band should hold.
    calendar
        From `city.calendar`; by default, that of the counts' time zone.
    seed
        For the draw of earlier counts to learn from.

    Returns
    -------
    DataFrame
        `site`, `time`, `forecast`, `low` and `high`. At a quiet site the forecast is the mean count, such as 0.3, and
        the band's ends are whole numbers that belong to it. All three are missing for a site whose counts have been
        missing for 13 weeks.

    Examples
    --------
    >>> coming = city.forecast_ahead(city.simulate_counts(3, 4).counts, "2D")
    >>> coming.columns.tolist(), len(coming)
    (['site', 'time', 'forecast', 'low', 'high'], 144)
    """
    if not isinstance(coverage, float | np.floating) or not 0 < coverage < 1:
        raise InputError(f"The coverage must lie between 0 and 1, as 0.8 does; {coverage!r} does not.")
    past = Grid.of(counts)
    past.require_weeks(MIN_WEEKS, "A forecast")
    is_recent = past.position // past.per_week >= past.n_weeks - REMEMBERED_WEEKS
    past.require_weeks(MIN_WEEKS, f"Within the last {REMEMBERED_WEEKS} weeks, a forecast", is_recent)
    times, recent = _coming(past.index, past.interval, _horizon(horizon, past.interval)), counts[is_recent]
    grid = Grid.of(recent.reindex(recent.index.append(times)))
    now = grid.position[: len(recent)].max()
    slots = np.maximum(grid.position[len(recent) :], now + 1)  # The hour that the clocks repeat may come first.
    unit, days = _unit(grid), KnownDays(grid.days, calendar or calendars.calendar(counts))
    result = _by_block(partial(_ahead, days, now, slots, coverage, seed), grid.cells() / unit)
    table = pd.DataFrame((result * unit).reshape(-1, 3), columns=["forecast", "low", "high"])
    return pd.MultiIndex.from_product([grid.sites, times], names=["site", "time"]).to_frame(index=False).join(table)
