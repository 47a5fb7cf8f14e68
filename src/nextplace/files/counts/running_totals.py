"""Counters that report everyone who has passed so far, as a turnstile's register does."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MIN_RISES = 20
SCREENED_ROWS = 64
MAX_RESET_SHARE = 0.07  # Of the readings. A reset each day is 4% of hourly ones.
NEVER_NOISE = 1000  # Counts of this many times their own steps would be far steadier than chance allows.
JUMP = (10_000, 30)  # A step beyond this count, and this many busy steps, is another register's reading.


def _daily(times: pd.DatetimeIndex) -> bool:
    """Whether these are a week or more of times, nearly all at one time of day."""
    return len(times) >= 7 and (60 * times.hour + times.minute).value_counts(normalize=True).iloc[0] >= 0.9


def _evidence(readings: pd.Series, declared: bool) -> int:
    """1 for a running total, -1 for counts, and 0 where too little moves to tell."""
    values = readings.to_numpy()
    rows = np.flatnonzero(~np.isnan(values))
    values = values[rows]
    steps = np.diff(values)
    rises, falls = steps[steps > 0], steps < 0
    if len(rises) and (steps == np.median(rises)).mean() > 0.8:  # A clock or a row number: people are never so even.
        return -1
    if falls.sum() <= len(rises) / 2 and len(rises):
        if declared or (len(rises) > 1 and np.median(values) > NEVER_NOISE * np.median(rises) * (1 + falls.sum())):
            return 1
        if len(rises) >= MIN_RISES and falls.sum() <= MAX_RESET_SHARE * np.count_nonzero(values):
            return 1 if falls.sum() <= len(rises) / 4 or _daily(readings.index[rows[1:][falls]]) else -1
    return -1 if min(len(rises), falls.sum()) >= max(len(rises), falls.sum(), 8) / 4 else 0


def find_running(readings: pd.DataFrame, declared: bool) -> NDArray[np.bool_]:
    """Which columns are running totals. Those that cannot tell follow the rest. `declared`: the header says so."""
    evidence = np.array([_evidence(column, declared) for _, column in readings.items()])
    return evidence >= (0 if evidence.sum() > 0 else 1)


def differences(readings: pd.DataFrame, running: NDArray[np.bool_]) -> pd.DataFrame:
    """The `running` columns as their rise since the row before: missing after a gap, a reset or a new register."""
    registers = pd.DataFrame(readings.to_numpy()[:, running])
    steps = registers.diff()
    signs = np.where((steps < 0).sum() > 4 * (steps > 0).sum(), -1, 1)  # Some registers count down.
    registers, steps = registers * signs, steps * signs
    busy, before = steps.where(steps > 0).quantile(0.9), registers.ffill().shift()
    fell, jumped = registers < before, steps > np.fmax(JUMP[0], JUMP[1] * busy)
    # A register that read too low for a while returns to where it was.
    before_fall = before.where(fell).ffill()
    returned = (registers.shift() < before_fall) & (registers >= before_fall) & (steps > 3 * busy)
    # If it starts again each day, the first reading is itself a count.
    is_daily = [_daily(pd.DatetimeIndex(readings.index[falls])) for falls in (steps < 0).to_numpy().T]
    counts = readings.to_numpy(copy=True)
    rises = np.where(is_daily, steps.mask(steps < 0, registers), steps.mask(fell | returned))
    counts[:, running] = np.where(jumped, np.nan, rises)
    return pd.DataFrame(counts, readings.index, readings.columns, copy=False)


def copies(counts: pd.DataFrame, running: NDArray[np.bool_]) -> Iterator[int]:
    """The `running` columns whose rises repeat a column of plain counts. A few rows rule out nearly every pair."""
    values = counts.to_numpy()
    rows, plain = np.random.default_rng(0).integers(len(values), size=SCREENED_ROWS), values[:, ~running]
    screened = plain[rows]
    for column in np.flatnonzero(running).tolist():
        likely = (screened == values[rows, column, None]).mean(axis=0) > 0.5
        if ((plain[:, likely] == values[:, [column]]).mean(axis=0) > 0.9).any():
            yield column
