"""Percentile bootstrap intervals over people."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

LEVEL = 0.95
VALUES_PER_BATCH = 2_000_000


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        """The three columns that tables show as one."""
        return {name: self.estimate, f"{name}_low": self.low, f"{name}_high": self.high}


MISSING = Interval(np.nan, np.nan, np.nan)


def joint_interval(
    samples: list[ArrayLike], statistic: Callable[..., Any], resamples: int = 1000, seed: int = 0
) -> Interval:
    """The 95% interval of `statistic(*samples, axis=-1)`, resampling the people who have a value in every sample.

    One person gives an estimate but no interval.
    """
    values = np.array(samples, dtype=float)
    values = values[:, np.isfinite(values).all(axis=0)]
    n_people = values.shape[1]
    if n_people == 0:
        return MISSING
    values = values[:, np.lexsort(values)]  # The order of people must not matter.
    with np.errstate(divide="ignore", invalid="ignore"):
        estimate = float(statistic(*values, axis=-1))
        if n_people == 1:
            return Interval(estimate, np.nan, np.nan)
        draws = [statistic(*values[:, people], axis=-1) for people in _resampled_people(n_people, resamples, seed)]
    return summarised(np.concatenate([[estimate], *draws]))


def resampled_counts(n_people: int, resamples: int, seed: int) -> Iterator[NDArray[np.float64]]:
    """Batches of rows that say how often each person is drawn. The first row is the people as they are.

    A statistic that is made of sums then takes one product of matrices for any number of columns.
    """
    yield np.ones((1, n_people))
    for people in _resampled_people(n_people, resamples, seed):
        cells = people + n_people * np.arange(len(people))[:, None]
        yield np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(float)


def summarised(draws: NDArray[np.float64]) -> Interval:
    """From a statistic of the people as they are, followed by that of each resample."""
    resampled = draws[1:][np.isfinite(draws[1:])]
    if not np.isfinite(draws[0]) or len(resampled) == 0:
        return MISSING
    low, high = np.quantile(resampled, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Interval(float(draws[0]), float(low), float(high))


def _resampled_people(n_people: int, resamples: int, seed: int) -> Iterable[NDArray[np.int64]]:
    """Every cell of a table asks for the same draws, so they are kept unless they are many."""
    return (_kept_batches if n_people * resamples <= VALUES_PER_BATCH else _batches)(n_people, resamples, seed)


@lru_cache(2)
def _kept_batches(n_people: int, resamples: int, seed: int) -> list[NDArray[np.int64]]:
    return list(_batches(n_people, resamples, seed))


def _batches(n_people: int, resamples: int, seed: int) -> Iterator[NDArray[np.int64]]:
    rng, batch = np.random.default_rng(seed), max(VALUES_PER_BATCH // n_people, 1)
    for size in np.diff([*range(0, resamples, batch), resamples]):
        yield rng.integers(n_people, size=(size, n_people))


def interval(
    values: ArrayLike, statistic: Callable[..., Any] = np.mean, resamples: int = 1000, seed: int = 0
) -> Interval:
    """A statistic of one value a person, with its 95% percentile bootstrap interval.

    Parameters
    ----------
    values
        One number for each person. Missing ones are left out.
    statistic
        A function that takes `axis`, such as `numpy.median`.
    resamples, seed
        How often the people are drawn afresh, and the seed of the draws.

    Returns
    -------
    Interval
        A named tuple of `estimate`, `low` and `high`. One person gives an estimate but no interval. Its method
        `columns("x")` gives the three as a dictionary of `x`, `x_low` and `x_high`.

    Examples
    --------
    >>> nxp.statistics.interval([0.5, 0.75, 1.0])
    Interval(estimate=0.75, low=0.5, high=1.0)
    """
    return joint_interval([values], statistic, resamples, seed)


def paired_difference(first: ArrayLike, second: ArrayLike, resamples: int = 1000, seed: int = 0) -> Interval:
    """The mean of `first - second` over the people who have both, with its 95% interval.

    Parameters
    ----------
    first, second
        One number for each person, in the same order of people.
    resamples, seed
        As for `interval`.

    Returns
    -------
    Interval
        As for `interval`.

    Examples
    --------
    >>> nxp.statistics.paired_difference([0.5, 0.75, 1.0], [0.25, 0.5, 0.75])
    Interval(estimate=0.25, low=0.25, high=0.25)
    """
    return interval(np.asarray(first, dtype=float) - np.asarray(second, dtype=float), np.mean, resamples, seed)


def mean_across_configurations(
    tables: list[pd.DataFrame], statistic: Callable[..., Any] = np.mean, resamples: int = 1000, seed: int = 0
) -> Interval:
    """The mean over configurations of `statistic(*values, axis=-1)`, with its 95% interval.

    The tables have a row for each person and a column for each configuration, and their missing values are masked. The
    configurations are views of the same movement, so a resample draws each person for all of them at once.
    """
    samples = [np.ma.masked_invalid(table.to_numpy(float).T) for table in tables]

    def mean(people: np.ndarray, axis: int) -> Any:
        drawn = (values[:, people.astype(int)] for values in samples)
        return np.ma.filled(statistic(*drawn, axis=axis).mean(0), np.nan)

    return interval(np.arange(len(tables[0])), mean, resamples, seed)


def interval_table(
    frame: pd.DataFrame,
    by: str | list[str],
    columns: list[str],
    statistic: Callable[..., Any] = np.mean,
    resamples: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """A statistic of some columns in each group of people, with 95% intervals.

    Parameters
    ----------
    frame
        A row for each person in each group.
    by
        The column or columns that name the group.
    columns
        The columns to summarise.
    statistic, resamples, seed
        As for `interval`.

    Returns
    -------
    pandas.DataFrame
        Indexed by group, in order of first appearance, with `x`, `x_low` and `x_high` for each column `x`.

    Examples
    --------
    >>> people = pd.DataFrame({"town": ["a", "a", "b", "b"], "score": [0.2, 0.4, 0.6, 1.0]})
    >>> nxp.statistics.interval_table(people, "town", ["score"])
          score  score_low  score_high
    town
    a       0.3        0.2         0.4
    b       0.8        0.6         1.0
    """
    groups = frame.groupby(by, sort=False, observed=True)
    rows = [
        {
            name: value
            for column in columns
            for name, value in interval(group[column], statistic, resamples, seed).columns(column).items()
        }
        for _, group in groups
    ]
    names = [name for column in columns for name in MISSING.columns(column)]
    return pd.DataFrame(rows, index=groups.size().index, columns=names, dtype=float)


def wide(table: pd.DataFrame, rows: str, columns: str, value: str) -> pd.DataFrame:
    """Pivot a long table of estimates and their intervals, keeping the order in which the labels first appear.

    Parameters
    ----------
    table
        One row for each pair of labels, with the columns `value`, `value_low` and `value_high`.
    rows, columns
        The columns whose labels become the rows and the columns.
    value
        The name of the estimate.

    Returns
    -------
    pandas.DataFrame
        `x`, `x_low` and `x_high` for each label `x` of `columns`. The book's tables show such three as one.

    Examples
    --------
    >>> long = pd.DataFrame({"model": "ESR", "kind": ["bins"], "r2": 0.6, "r2_low": 0.5, "r2_high": 0.7})
    >>> nxp.statistics.wide(long, "model", "kind", "r2")
           bins  bins_low  bins_high
    model
    ESR     0.6       0.5        0.7
    """
    indexed = table.set_index(rows)
    cells = {
        f"{label}{end}": indexed.loc[indexed[columns] == label, value + end]
        for label in table[columns].unique()
        for end in ("", "_low", "_high")
    }
    return pd.DataFrame(cells, index=indexed.index.unique())


def quoted(row: pd.Series, value: str, spec: str = ".2f") -> str:
    """An estimate with its interval, as text for a sentence.

    Parameters
    ----------
    row
        A row with `value`, `value_low` and `value_high`.
    value
        The name of the estimate.
    spec
        The format of each number, such as ".0%" or "+.2f".

    Returns
    -------
    str
        The estimate and its interval in brackets; the estimate alone if it has no interval; or "(not computed)".

    Examples
    --------
    >>> nxp.statistics.quoted(pd.Series({"hits": 0.62, "hits_low": 0.55, "hits_high": 0.7}), "hits", ".0%")
    '62% [55%, 70%]'
    """
    if pd.isna(row[value]):
        return "(not computed)"
    spec = f"+z{spec[1:]}" if spec.startswith("+") else f"z{spec}"  # Never "−0.00".
    estimate, low, high = (format(row[value + end], spec).replace("-", "−") for end in ("", "_low", "_high"))
    return estimate if pd.isna(row[f"{value}_low"]) else f"{estimate} [{low}, {high}]"
