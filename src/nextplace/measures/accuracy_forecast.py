"""Each person's accuracy to come, from a back-test inside their past."""

from dataclasses import replace
from functools import partial
from itertools import pairwise
from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.labels import ranges
from nextplace.core.population import GAP, encode
from nextplace.predictors.base import BasePredictor
from nextplace.predictors.budget import Budget
from nextplace.predictors.catalogue import Entry, resolve
from nextplace.predictors.judging import Cache, judge, with_reasons
from nextplace.predictors.outside import RankedAnswers
from nextplace.predictors.splits import prepare
from nextplace.sequences.split import WINDOW, train_length
from nextplace.statistics.projection import project

ORIGINS = (1 / 8, 1 / 4, 1 / 2, 3 / 4)
FIRST_ORIGIN = 12  # Guesses from fewer rows say little about later ones.
MIN_PAST = 24


def forecast_accuracy(
    seqs: pd.DataFrame,
    predictor: str | BasePredictor = "pattern_learning",
    horizon: int | None = None,
    coverage: float = 0.9,
    preset: str | Budget = "quick",
    seed: int = 0,
    cache: Cache = None,
) -> pd.DataFrame:
    """How often a predictor will be right about each person's next rows, which have yet to happen.

    Every row of `seqs` is the past. The predictor is trained on its first eighth, quarter, half and three quarters,
    and scored each time on the rows up to the next of these. The hits are weighted towards the recent ones, drawn
    towards the population's mean, and corrected for what a longer history adds. All three steps are estimated from
    these people, so pass them together. That costs about two runs of `accuracy`.

    Parameters
    ----------
    seqs, preset, seed, cache
        As for `accuracy`.
    predictor
        A name or an object, as for `accuracy`. The default is quick, and scores much as `ranker` does.
    horizon
        The number of known rows to come. By default it is that of the test which `accuracy` would put after this past,
        about a quarter of its length. Habits drift, so the interval is too narrow for a much longer one.
    coverage
        The share of people whose accuracy should fall within their interval.

    Returns
    -------
    pandas.DataFrame
        Indexed by user: `forecast`, with `forecast_low` and `forecast_high`; the `horizon`; and `backtest`, the plain
        share of hits in the past. Someone with under 24 known rows has missing values.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": list("HWHWHWHG" * 25)})
    >>> nxp.forecast_accuracy(seqs, "markov1").loc["ann"].round(2).to_dict()
    {'forecast': 0.87, 'forecast_low': 0.77, 'forecast_high': 0.96, 'horizon': 48.0, 'backtest': 0.87}
    """
    if horizon is not None and not (isinstance(horizon, Integral) and horizon > 0):
        raise InputError(f"The horizon must be a whole number of rows, of 1 or more, not {horizon!r}.")
    if not (isinstance(coverage, Real) and 0 < coverage < 1):
        raise InputError(f"The coverage must be a share between 0 and 1, not {coverage!r}.")
    entries = resolve([predictor], preset)
    if isinstance(entries[0].predictor, RankedAnswers):
        raise InputError("Answers made elsewhere cannot be tried on the past: give a predictor.")
    task = prepare(seqs, [entries[0].predictor], None).task
    outcomes = _back_test(seqs, entries, len(task.symbols), seed, cache)
    n_asked = np.diff(np.flatnonzero(np.isfinite(outcomes)).searchsorted(task.offsets))
    table = pd.DataFrame(np.nan, task.users, ["forecast", "forecast_low", "forecast_high", "horizon", "backtest"])
    if (tried := n_asked > 0).any():
        hits, lengths, n_rows = outcomes[np.isfinite(outcomes)], n_asked[tried], task.lengths[tried]
        horizons = np.full(len(n_rows), horizon) if horizon else -(-(n_rows - WINDOW) // 4)
        shares = np.add.reduceat(hits, lengths.cumsum() - lengths) / lengths
        table.loc[tried] = np.column_stack([*project(hits, lengths, n_rows, horizons, coverage), horizons, shares])
    everyone = replace(task, targets=task.offsets[1:][task.lengths >= MIN_PAST] - 1)
    return with_reasons(table, everyone, entries)


def training_rows(seqs: pd.DataFrame) -> pd.DataFrame:
    """The rows that train in `accuracy` and `similarity`: each person's sequence as it stood when their test began.

    Parameters
    ----------
    seqs
        A frame with `user` and `place`, in the order of `time` if it has one.

    Returns
    -------
    pandas.DataFrame
        Those rows of `seqs`, with the gaps among them. A sequence of under 30 symbols is all training.

    Examples
    --------
    >>> len(nxp.training_rows(pd.DataFrame({"user": "ann", "place": list("HW" * 55)})))
    90
    """
    people = encode(seqs, keep_gaps=True)
    known_before = np.append(0, np.cumsum(people.symbols != GAP))
    starts = known_before[people.offsets]
    trains = known_before[:-1] < np.repeat(starts[:-1] + train_length(np.diff(starts)), people.lengths)
    return seqs.iloc[np.sort(people.rows[trains])]


def _back_test(seqs: pd.DataFrame, entries: list[Entry], n_rows: int, seed: int, cache: Cache) -> NDArray[np.float64]:
    """For each known row, person by person: 1 for a hit, 0 for a miss, and missing if it was not asked."""

    def origin(share: float, lengths: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.where(lengths >= MIN_PAST, np.maximum(share * lengths, FIRST_ORIGIN), lengths).astype(np.int64)

    outcomes = np.full(n_rows, np.nan)
    for start, stop in pairwise([*ORIGINS, 1]):
        bench = prepare(seqs, [entries[0].predictor], partial(origin, start))
        task, firsts = bench.task, bench.task.offsets[:-1]
        task = replace(task, targets=ranges(firsts + task.n_train, firsts + origin(stop, task.lengths)))
        [(_, outcome)] = judge(replace(bench, task=task), entries, 1, seed, cache)
        outcomes[task.targets] = np.where(outcome.asked, outcome.rank == 1, np.nan)
    return outcomes
