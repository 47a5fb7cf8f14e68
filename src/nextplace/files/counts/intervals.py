"""Putting readings on one regular interval, even where some of them were taken at a longer one."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.counts import DAY, MAX_SLOTS_PER_ROW, interval_of, stray_times
from nextplace.core.errors import InputError
from nextplace.core.labels import run_bounds

STRAY_GAP = 365 * DAY
MAX_MISALIGNED = 0.05
CHANCE = 1e-3  # That counts missing at random are taken for a longer interval, anywhere in a table.
FEW = 0.02  # Of the table. Readings at a longer interval that cover less are not worth coarsening the rest for.
STRAY = "dated more than a year from the rest"
BETWEEN = "between the regular intervals"
REMEDY = "sum the counts into equal intervals first"


def spelled(interval: pd.Timedelta) -> str:
    """`15 min`, `1 h` or `1 day`."""
    sizes = {"day": DAY, "h": DAY / 24, "min": DAY / 1440}
    unit = next((unit for unit, size in sizes.items() if not interval % size), None)
    number = interval / sizes[unit] if unit else interval.total_seconds()
    return f"{number:g} {unit or 's'}{'s' * (unit == 'day' and number > 1)}"


def _runs(values: NDArray) -> tuple[NDArray, NDArray[np.int64]]:
    """The value and the length of each run of equal values."""
    bounds = run_bounds(values)
    return values[bounds[:-1]], np.diff(bounds)


def _shortest_interval(times: pd.DatetimeIndex) -> pd.Timedelta:
    """The longest interval that divides the commonest step, and every step that is taken four times running."""
    clock = times.tz_localize(None).unique().sort_values().as_unit("us")
    steps, lengths = _runs(np.diff(clock.to_numpy()).astype(np.int64))
    return pd.Timedelta(math.gcd(interval_of(clock) // pd.Timedelta(1, "us"), *set(steps[lengths >= 4].tolist())), "us")


def _off_the_clock(times: pd.DatetimeIndex, interval: pd.Timedelta) -> NDArray[np.bool_]:
    """Which times break the interval that the rest keep, on the local clock or in true time."""
    phases = [pd.Series((clock - clock[0]) % interval) for clock in (times.tz_localize(None), times.tz_convert(None))]
    return min(((phase != phase.mode()[0]).to_numpy() for phase in phases), key=np.sum)


def _every(interval: pd.Timedelta, times: pd.DatetimeIndex, beyond: pd.Timedelta = DAY * 0) -> pd.DatetimeIndex:
    """The start of every interval from the first of `times` to `beyond` the last."""
    step = pd.offsets.Micro(interval // pd.Timedelta(1, "us"))
    full = pd.date_range(times[0], times[-1] + beyond, freq=step)
    if not times.isin(full).all():  # Daily counts, say, follow the local clock through its changes.
        clock = times.tz_localize(None)
        absent = pd.date_range(clock[0], clock[-1] + beyond, freq=step).difference(clock)
        full = absent.tz_localize(times.tz, "NaT", "NaT").dropna().union(times)
    return pd.DatetimeIndex(full, freq=None, name="time")


def regular(readings: pd.DataFrame, rows_at: pd.Series) -> tuple[pd.DataFrame, pd.Timedelta, dict[str, int]]:
    """The readings with a row for every interval, that interval, and how many of the file's rows fit none.

    `rows_at` is the number of the file's rows at each time of `readings`.
    """
    times = pd.DatetimeIndex(readings.index)
    stray = stray_times(times, readings.count(axis="columns").to_numpy(), STRAY_GAP)
    times, rows = times[~stray], rows_at[~stray]
    interval = _shortest_interval(times)
    off = _off_the_clock(times, interval)
    if rows[off].sum() > MAX_MISALIGNED * rows.sum():
        raise InputError(
            f"the times are not at one regular interval: most are {spelled(interval)} apart, but {times[off][0]} and "
            f"{off.sum() - 1} more fall between; {REMEDY}."
        )
    times = times[~off]
    if (times[-1] - times[0]) / interval > MAX_SLOTS_PER_ROW * len(times):
        raise InputError(f"the times are too few for intervals of {spelled(interval)}; {REMEDY}.")
    return readings.reindex(_every(interval, times)), interval, {STRAY: rows_at[stray].sum(), BETWEEN: rows[off].sum()}


def _slow_stretches(known: NDArray[np.bool_]) -> dict[int, tuple[list[int], list[int]]]:
    """For each number of rows that some readings stand apart too steadily for chance: their columns and rows."""
    found: dict[int, tuple[list[int], list[int]]] = {}
    for column in np.flatnonzero(~known.all(axis=0)):
        rows = np.flatnonzero(known[:, column])
        steps, lengths = _runs(np.diff(rows))
        likeliest = (1 - 1 / steps) ** (steps - 1) / steps  # The chance of this step, at the worst rate of loss.
        slow = likeliest**lengths * known.size < CHANCE
        for step, length, stop in zip(steps[slow], lengths[slow], lengths.cumsum()[slow], strict=True):
            columns, starts = found.setdefault(int(step), ([], []))
            columns.append(int(column))
            starts.extend(rows[stop - length : stop])
    return found


def _bins(clock: pd.DatetimeIndex, width: pd.Timedelta, edges: pd.DatetimeIndex) -> NDArray[np.int64]:
    """The first row of each span of `width` on the local clock, in step with most of `edges`."""
    phases = pd.Series((edges - edges.normalize()) % width)
    if (phases != phases.mode()[0]).mean() > MAX_MISALIGNED:
        raise InputError(f"counts that are {spelled(width)} apart are not taken at the same times of day; {REMEDY}.")
    number, within = divmod(clock - clock[0].normalize() - phases.mode()[0], width)
    return np.flatnonzero((within == pd.Timedelta(0)) | np.r_[True, np.diff(number) > 0])


def at_one_interval(
    readings: pd.DataFrame, interval: pd.Timedelta, running: NDArray[np.bool_]
) -> tuple[pd.DataFrame, list[str]]:
    """Sum regular readings to the longest interval that any column keeps, and say so.

    A sum that lacks one of its readings is missing. The columns that `running` marks are not summed but sampled.
    """
    if not (stretches := _slow_stretches(readings.notna().to_numpy())):
        return readings, []
    longest = math.lcm(*stretches) * interval
    columns, rows = stretches[max(stretches)]
    example = f"{readings.columns[columns[0]][0]!r} from {readings.index[rows[0]]:%Y-%m-%d}"
    change = (
        f"counts change their interval from {spelled(interval)} to {spelled(max(stretches) * interval)} ({example})"
    )
    if longest > DAY:
        raise InputError(f"{change}, which is too long to share out; leave those out, or write 0 for closed days.")
    times = _every(interval, pd.DatetimeIndex(readings.index), longest)
    clock, values = times.tz_localize(None), readings.reindex(times).to_numpy(copy=True)
    known = ~np.isnan(values)
    covered = known.astype(np.int32)  # The number of rows that each reading stands for.
    for step, (columns, rows) in sorted(stretches.items()):
        starts = _bins(clock, step * interval, clock[rows])
        for column in set(columns):
            held = np.add.reduceat(known[:, column], starts, dtype=np.int64)
            alone = pd.Series(known[starts, column] & (held == 1))[held > 0]
            # One such reading among short intervals has only lost its neighbours.
            slow = alone.index[alone & (alone.shift(1, fill_value=False) | alone.shift(-1, fill_value=False))]
            covered[starts[slow], column] = np.diff(starts, append=len(times))[slow]
    if covered[covered > 1].sum() < FEW * covered.sum():
        note = f"Some {change}. Those {(covered > 1).sum():,} counts were taken as missing."
        return readings.mask(covered[: len(readings)] > 1), [note]
    starts = _bins(clock, longest, clock[rows] if longest == max(stretches) * interval else clock[:1].normalize())
    whole = np.add.reduceat(covered, starts) == np.diff(starts, append=len(times))[:, None]
    summed = np.where(whole, np.add.reduceat(np.nan_to_num(values), starts), np.nan)
    result = pd.DataFrame(np.where(running, values[starts], summed), times[starts], readings.columns)
    note = f"Some {change}, so all were summed to {spelled(longest)}."
    return result.loc[result.first_valid_index() : result.last_valid_index()], [note]
