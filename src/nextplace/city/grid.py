"""Lays the rows of a frame of counts on the local clock in whole weeks from a Monday."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from nextplace.core.counts import DAY, MAX_SLOTS_PER_ROW, interval_of, site_rows, stray_times
from nextplace.core.errors import InputError, NotEnoughData
from nextplace.core.parallel import map_blocks

STRAY_GAP_YEARS = 5  # A shorter gap costs little, and may be a sensor that has just come back.

Cells = NDArray[np.float32]  # Sites x slots of the local clock; NaN is a missing count.


def over_sites(work: Callable[[slice], object], shape: tuple[int, ...]) -> None:
    """Call `work` on slices of the sites of an array of this shape, on several threads."""
    offsets = np.arange(shape[0] + 1) * math.prod(shape[1:])
    map_blocks(lambda first, stop: work(slice(first, stop)), offsets, min_rows=200_000)


@dataclass(frozen=True)
class Grid:
    """Where each row of a frame falls on the local clock.

    Every day has `per_day` slots. The hour that daylight saving skips has slots with no row, and the hour that it
    repeats has slots with two.
    """

    index: pd.DatetimeIndex
    sites: pd.Index
    values: NDArray[np.float64]  # Sites x rows.
    interval: pd.Timedelta
    monday: pd.Timestamp
    per_day: int
    position: NDArray[np.int64]  # The slot of each row, counted from `monday`.

    @classmethod
    def of(cls, counts: pd.DataFrame) -> "Grid":
        values = site_rows(counts)
        index = pd.DatetimeIndex(counts.index)
        if index.hasnans or index.has_duplicates:
            raise InputError(
                "The time index of the counts has missing or repeated times: drop them, or give it a zone."
            )
        if not len(values):
            raise NotEnoughData("The counts have no sites.")
        clock = index.tz_localize(None)
        interval = interval_of(clock)
        if interval > DAY:
            raise InputError(f"Counts are {interval} apart, but a weekly rhythm needs at least one a day.")
        days = clock.normalize()
        n_rows = days.value_counts().sort_index()
        if (stray := stray_times(pd.DatetimeIndex(n_rows.index), n_rows.to_numpy(), STRAY_GAP_YEARS * 365 * DAY)).any():
            raise InputError(
                f"The counts have a stray date, {n_rows.index[stray][0].date()}, over {STRAY_GAP_YEARS} years from the "
                "rest; drop those rows, as read_counts does."
            )
        monday = days.min() - days.min().day_of_week * DAY
        per_day = -(-DAY // interval)
        position = np.asarray((days - monday) // DAY * per_day + (clock - days) // interval, np.int64)
        if np.ptp(position) > MAX_SLOTS_PER_ROW * len(index):
            raise InputError(
                f"{len(index)} times between {days.min():%Y-%m-%d} and {days.max():%Y-%m-%d} do not make a regular "
                f"series at intervals of {interval}; look for a stray date, or resample the counts."
            )
        return cls(index, counts.columns, values, interval, monday, per_day, position)

    @property
    def per_week(self) -> int:
        return 7 * self.per_day

    @property
    def n_weeks(self) -> int:
        return int(self.position.max()) // self.per_week + 1

    @property
    def days(self) -> pd.DatetimeIndex:
        """The local date of every day of the grid."""
        return pd.date_range(self.monday, periods=7 * self.n_weeks)

    def require_weeks(self, weeks: int, purpose: str, rows: NDArray[np.bool_] | slice = np.s_[:]) -> None:
        days = len(np.unique(self.position[rows] // self.per_day))
        if days < 7 * weeks:
            raise NotEnoughData(
                f"{purpose} needs at least {weeks} weeks ({7 * weeks} days) of counts, not {days} days."
            )

    def first_rows(self) -> NDArray[np.int64]:
        """The earliest row in each slot, or -1."""
        by_time = self.index.argsort()
        slots, first = np.unique(self.position[by_time], return_index=True)
        rows = np.full(self.n_weeks * self.per_week, -1)
        rows[slots] = by_time[first]
        return rows

    def start_times(self, slots: ArrayLike) -> pd.DatetimeIndex:
        """The time of the first row from each slot on."""
        rows = self.first_rows()
        return self.index[rows[rows >= 0][np.flatnonzero(rows >= 0).searchsorted(slots)]]

    def end_times(self, slots: ArrayLike) -> pd.DatetimeIndex:
        """The end of the last row before each slot."""
        rows = self.first_rows()
        return self.index[rows[rows >= 0][np.flatnonzero(rows >= 0).searchsorted(slots) - 1]] + self.interval

    def cells(self) -> Cells:
        """Sites x slots. A repeated hour gives its first reading, so that no slot holds anything from later on."""
        rows = self.first_rows()
        cells = np.empty((len(self.values), len(rows)), np.float32)
        for site, values in enumerate(self.values):
            cells[site] = values[rows]
        cells[:, rows < 0] = np.nan
        return cells

    def frame(self, values: NDArray) -> pd.DataFrame:
        """An array of sites x rows, labelled like the counts."""
        return pd.DataFrame(values.T, index=self.index, columns=self.sites, copy=False)
