"""A true forecast: each value is made only from counts that had already arrived."""

from collections import deque

import numpy as np
import pandas as pd

from nextplace.city import calendars
from nextplace.city.grid import DAY, Cells, Grid
from nextplace.city.history import LOG_LIMIT, History
from nextplace.city.network import Corrector
from nextplace.errors import InputError

MIN_WEEKS = 3
MAX_HORIZON = 6 * DAY
EXAMPLES_PER_WEEK = 12_000
REMEMBERED = 400_000
FEATURE_SCALE = 4  # Departures are about a quarter in logarithms; networks learn best from inputs near 1.
STEPS = 1200  # Of training after the first week; later weeks bring less that is new, and get fewer.


class _Experience:
    """Earlier forecasts and their outcomes. They wait in a queue until the forecaster may know of them."""

    def __init__(self, n_features: int, rng: np.random.Generator) -> None:
        self.rng, self.drawn, self.weeks, self.admitted_to = rng, 0, 0, 0
        self.features, self.targets = np.empty((REMEMBERED, n_features), np.float32), np.empty(REMEMBERED, np.float32)
        self.waiting: deque[tuple[int, Cells, Cells, Cells]] = deque(maxlen=2)

    def queue(self, first_slot: int, features: Cells, targets: Cells, counts: Cells) -> None:
        self.waiting.append((first_slot, features, targets, np.where(np.isnan(targets), 0, counts)))

    def admit(self, last_slot: int) -> bool:
        """Draw from the slots up to `last_slot`, in proportion to their counts as the score does. Were there any?"""
        before = self.drawn
        for first_slot, features, targets, counts in self.waiting:
            start, stop = max(self.admitted_to - first_slot, 0), max(last_slot + 1 - first_slot, 0)
            fresh = counts[:, start:stop]
            if fresh.any():
                size = min(2 * fresh.size, EXAMPLES_PER_WEEK * fresh.size // counts.size + 1)
                cumulative = fresh.cumsum(dtype=np.float64)
                chosen = cumulative.searchsorted((np.arange(size) + self.rng.random()) / size * cumulative[-1])
                sites, slots = np.unravel_index(chosen, fresh.shape)
                places = (self.drawn + np.arange(size)) % REMEMBERED
                self.features[places] = features[:, sites, start + slots].T
                self.targets[places] = targets[sites, start + slots]
                self.drawn += size
        self.admitted_to = last_slot + 1
        self.weeks += self.drawn > before
        return self.drawn > before

    def examples(self) -> tuple[Cells, Cells]:
        return self.features[: self.drawn], self.targets[: self.drawn]


def _horizon(horizon: int | str | pd.Timedelta, grid: Grid) -> pd.Timedelta:
    try:
        ahead = horizon * grid.interval if isinstance(horizon, int | np.integer) else pd.Timedelta(horizon)
    except ValueError as error:
        raise InputError(
            f"The horizon must be a number of steps or a duration such as '24h', not {horizon!r}."
        ) from error
    if not grid.interval <= ahead <= MAX_HORIZON:
        raise InputError(f"The horizon must lie between one interval ({grid.interval}) and 6 days, not {ahead}.")
    return ahead


def forecast(
    counts: pd.DataFrame,
    horizon: int | str | pd.Timedelta = 1,
    *,
    calendar: calendars.Calendar | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The forecast of each count, from the rows stamped at least `horizon` before it.

    The baseline is a trimmed mean of the same slot in the last 14 weeks, with public holidays taken as Sundays.
    A small network corrects it from the latest counts at the site and across the city. The network is shared by all
    sites, and is trained further at the start of each week on the weeks before.

    Parameters
    ----------
    horizon
        A number of intervals, or a duration such as `"24h"`, up to 6 days.
    calendar
        From `city.calendar`; by default, that of the counts' time zone.

    Returns
    -------
    A frame like `counts`, missing until a site has a history. To forecast beyond the data, add rows of missing counts.
    Time is linear in the number of counts.
    """
    grid = Grid.of(counts)
    grid.require_weeks(MIN_WEEKS, "A forecast")
    ahead = _horizon(horizon, grid)
    history = History(grid, ahead, calendar or calendars.calendar(counts))
    rng = np.random.default_rng(seed)
    # Until it has learnt better: part of the latest departure lasts, and less of it the further ahead.
    start = {"step": 0.6 * 0.8 ** (ahead / pd.Timedelta("1h")), "day": 0.15, "week": 0.25}
    result = np.empty(grid.values.shape)
    for week in range(grid.n_weeks):
        first = week * grid.per_week
        base, offset, named = history.week(week)
        features = np.empty((len(named), *base.shape), np.float32)
        for feature, values in zip(features, named.values(), strict=True):
            np.multiply(values, FEATURE_SCALE, out=feature, casting="unsafe")
            feature[~np.isfinite(feature)] = 0
        if week == 0:
            network = Corrector(np.array([start.get(name, 0) / FEATURE_SCALE for name in named], np.float32), rng)
            experience = _Experience(len(named), rng)
        elif experience.admit(history.origin[first]):
            network.learn(*experience.examples(), steps=int(STEPS * experience.weeks**-0.6))
        correction = network.predict(features.reshape(len(named), -1).T).reshape(base.shape)
        predicted = np.maximum((base + offset) * np.exp(np.clip(correction, -2 * LOG_LIMIT, 2 * LOG_LIMIT)) - offset, 0)
        rows = np.flatnonzero(grid.position // grid.per_week == week)
        result[:, rows] = predicted[:, grid.position[rows] - first]
        arrived = history.cells[:, first : first + grid.per_week]
        experience.queue(first, features, np.log((arrived + offset) / (base + offset)), arrived)
    return grid.frame(result)
