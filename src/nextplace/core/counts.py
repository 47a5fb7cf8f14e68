"""The validated frame of counts: a time index, a column for each site, and NaN where nothing was measured."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.errors import InputError, NotEnoughData
from nextplace.core.labels import run_bounds

DAY = pd.Timedelta(days=1)
MAX_SLOTS_PER_ROW = 200  # Beyond this the clock is nearly empty: the times are irregular, or one of them is stray.
STRAY_SHARE = 0.01


def interval_of(clock: pd.DatetimeIndex) -> pd.Timedelta:
    """The commonest step between the distinct times of a local clock."""
    times = clock.unique().sort_values()
    if len(times) < 2:
        raise NotEnoughData(
            f"Counts need at least two different times to have an interval, and these have {len(times)}."
        )
    return (times[1:] - times[:-1]).to_series().mode().iloc[0]


def stray_times(times: pd.DatetimeIndex, n_counts: NDArray[np.int64], gap: pd.Timedelta) -> NDArray[np.bool_]:
    """Of sorted times, a stretch over `gap` from the rest that is few, or brief and thin, as after a clock's reset."""
    era = np.r_[0, np.cumsum(times[1:] - times[:-1] > gap)]
    held, bounds = np.bincount(era, n_counts), run_bounds(era)
    first, last = times[bounds[:-1]], times[bounds[1:] - 1]
    is_brief = last - first < STRAY_SHARE * abs(first - first[held.argmax()])
    return ((np.bincount(era) < STRAY_SHARE * len(times)) | (is_brief & (held < STRAY_SHARE * held.sum())))[era]


def site_rows(counts: pd.DataFrame) -> NDArray[np.float64]:
    """The counts as a contiguous array of sites x rows, without a copy where the frame is stored that way."""
    if not isinstance(counts, pd.DataFrame) or not isinstance(counts.index, pd.DatetimeIndex):
        raise InputError("Counts must be a data frame with a time index and a column for each site; see read_counts.")
    if counts.columns.has_duplicates:
        raise InputError(f"The site {counts.columns[counts.columns.duplicated()][0]!r} has more than one column.")
    try:
        values = np.ascontiguousarray(counts.to_numpy(np.float64, na_value=np.nan).T)
    except (TypeError, ValueError) as error:
        raise InputError(f"Every column of the counts must hold numbers ({error}).") from error
    if values.size:
        wrong = (np.fmin.reduce(values, axis=1) < 0) | (np.fmax.reduce(values, axis=1) == np.inf)
        if wrong.any():
            raise InputError(
                f"The site {counts.columns[wrong][0]!r} has a negative or infinite count; use NaN for none."
            )
    return values
