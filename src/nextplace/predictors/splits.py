"""Turns a frame of sequences into a task: which rows train, which are targets, and what may be known of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.columns import coordinates, instants, require_columns, time_keys
from nextplace.core.configuration import TIME_BINS, Configuration
from nextplace.core.errors import InputError
from nextplace.core.labels import ranges
from nextplace.core.population import Population, encode
from nextplace.predictors.base import BasePredictor
from nextplace.predictors.sharing import number_places
from nextplace.predictors.task import NO_PLACE, NO_TIME, Task, Validation
from nextplace.sequences.split import train_length

PARTS = ("train", "validation", "test")

Split = float | str | date | np.datetime64 | Callable[[NDArray[np.int64]], NDArray[np.int64]] | None


@dataclass(frozen=True)
class Bench:
    """A task, and the way back from its numbers to the frame's rows. No predictor sees this."""

    seqs: pd.DataFrame
    people: Population
    task: Task

    @cached_property
    def target_rows(self) -> pd.DataFrame:
        return self.seqs.iloc[self.people.rows[self.task.targets]]

    @cached_property
    def moments(self) -> NDArray | None:
        """Numbers that put everybody's rows in one order of time, if the frame tells any two rows' times apart."""
        keys = time_keys(self.seqs)
        return keys[self.people.rows] if keys is not None and keys.min() < keys.max() else None

    @cached_property
    def known_rows(self) -> NDArray[np.int64]:
        """The position in `seqs` of the first training row at each of the task's known places."""
        trained = np.flatnonzero(self.task.trains & self.task.first_visits)
        return self.people.rows[trained[np.unique(self.task.places[trained], return_index=True)[1]]]

    def rows_of(self, people: NDArray[np.int64], places: NDArray[np.int32], across_people: bool) -> NDArray[np.int64]:
        """The position in `seqs` of a row at each place answered for these people, or -1 if there is none for them."""
        task, people = self.task, np.broadcast_to(people, places.shape)
        visits = np.flatnonzero(task.first_visits)
        owners = np.repeat(task.people, self.people.n_places)
        numbers = (task.places if across_people else task.symbols)[visits]
        own = pd.Index(owners << 32 | numbers).get_indexer((people << 32 | places).ravel()).reshape(places.shape)
        rows = np.append(self.people.rows[visits], -1)[own]
        if across_people and task.shared:
            elsewhere = (own < 0) & (places != NO_PLACE) & (places < task.n_known)
            rows[elsewhere] = self.known_rows[places[elsewhere]]
        return rows


def prepare(
    seqs: pd.DataFrame,
    predictors: Sequence[BasePredictor],
    split: Split = train_length,
    targets: str | None = None,
    given_time: bool = False,
) -> Bench:
    """The task that `evaluate` describes, holding only what these predictors read.

    `split` may also be a function from people's lengths to their numbers of training rows, or None to train on all.
    """
    people, stated = encode(seqs), Configuration.of(seqs)
    n_rows, starts = len(people.symbols), people.offsets[:-1]
    if given_time and not has_clock(seqs):
        raise InputError("given_time needs a column 'time' of dates and times.")
    timed = has_clock(seqs) and any(predictor.uses_times for predictor in predictors)
    times, nowhere = np.broadcast_to(NO_TIME, n_rows), np.broadcast_to(np.nan, n_rows)
    if timed and n_rows:
        times = instants(seqs, "time").tz_localize(None).to_numpy("datetime64[s]")[people.rows]
    n_fit, n_train = _split_rows(seqs, people, split)
    validation = _marked(seqs, people, targets, ranges(starts + np.maximum(n_fit, 1), starts + n_train))
    task = Task(
        users=people.users,
        people=np.arange(len(people)),
        offsets=people.offsets,
        n_train=n_train,
        symbols=people.symbols,
        places=people.symbols,
        times=times,
        lat=nowhere,
        lon=nowhere,
        targets=_marked(seqs, people, targets, ranges(starts + np.maximum(n_train, 1), people.offsets[1:])),
        validation=Validation(n_fit, validation) if len(validation) else None,
    )
    binned = timed and stated.kind == TIME_BINS and (split is None or not _cut_to_arrivals(task, stated.width_s))
    repeats = stated.kind == TIME_BINS or bool(_repeats(task).any())
    task = replace(task, binned=binned, given_time=timed and (given_time or binned), repeats=repeats)
    if any(predictor.across_people for predictor in predictors):
        if "lat" in seqs and "lon" in seqs:
            lat, lon = coordinates(seqs)
            task = replace(task, lat=lat[people.rows], lon=lon[people.rows])
        task = number_places(task, seqs["place"].iloc[people.rows[task.first_visits]], stated.shared_places)
    return Bench(seqs, people, task)


def has_clock(seqs: pd.DataFrame) -> bool:
    """Times that are plain numbers or lengths of time give an order but no clock."""
    return "time" in seqs and seqs["time"].dtype.kind not in "biufm"


def _split_rows(seqs: pd.DataFrame, people: Population, split: Split) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """How many of each person's rows come before their validation rows, and before their test rows."""
    if split is None or callable(split):
        n_train = people.lengths if split is None else split(people.lengths)
    elif isinstance(split, Real) and 0 < float(split) < 1:
        n_train = np.floor(people.lengths * float(split) + 1e-9).astype(np.int64)
    elif isinstance(split, str) and split in seqs:
        return _split_by_column(seqs[split].iloc[people.rows], people)
    else:
        n_train = _rows_before(people, _from_date(seqs, split)[people.rows])
    return n_train, n_train


def _split_by_column(column: pd.Series, people: Population) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    part = pd.Index(PARTS).get_indexer(column)
    if (part < 0).any():
        stray = column.to_numpy(object)[part.argmin()]
        raise InputError(f"Column {column.name!r} may hold only train, validation and test, not {stray!r}.")
    if np.setdiff1d(np.flatnonzero(np.diff(part) < 0) + 1, people.offsets).size:
        raise InputError(
            f"Column {column.name!r} must run through train, validation and test in that order for each person, "
            "or a predictor would learn from their future."
        )
    return _rows_before(people, part >= 1), _rows_before(people, part == 2)


def _from_date(seqs: pd.DataFrame, split: object) -> NDArray[np.bool_]:
    """Which rows are at or after the date. One without a zone is on the rows' own clock."""
    start = pd.NaT
    if isinstance(split, str | date | np.datetime64):
        start = pd.to_datetime(split, format="ISO8601", errors="coerce")
    if pd.isna(start):
        raise InputError(
            "The split must be a share between 0 and 1, a date such as '2024-03-01' or a column's name, "
            f"not {_shown(split)}."
        )
    require_columns(seqs, "time")
    times = instants(seqs, "time")
    return (times.tz_localize(None) >= start.tz_localize(None)) if None in (times.tz, start.tz) else times >= start


def _rows_before(people: Population, flags: NDArray[np.bool_]) -> NDArray[np.int64]:
    """How many of each person's rows come before their first flagged one."""
    flagged, starts = np.append(np.flatnonzero(flags), len(flags)), people.offsets[:-1]
    return np.minimum(flagged[np.searchsorted(flagged, starts)] - starts, people.lengths)


def _marked(seqs: pd.DataFrame, people: Population, column: str | None, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    if column is None:
        return rows
    if not isinstance(column, str) or column not in seqs:
        raise InputError(f"`targets` must name a column of the sequences, not {_shown(column)}.")
    marks = seqs[column].iloc[people.rows[rows]]
    if not set(marks.dropna().unique()) <= {True, False}:
        raise InputError(f"Column {column!r} must hold true or false for each row.")
    return rows[marks.to_numpy(bool, na_value=False)]


def _shown(value: object) -> str:
    return repr(value) if np.isscalar(value) else f"a {type(value).__name__}"


def _training_steps(task: Task) -> NDArray[np.bool_]:
    """For each row after the task's first: whether it trains, and follows a row of the same person."""
    steps = task.trains
    steps[task.offsets[:-1][task.lengths > 0]] = False
    return steps[1:]


def _repeats(task: Task) -> NDArray[np.bool_]:
    return _training_steps(task) & (task.symbols[1:] == task.symbols[:-1])


def _cut_to_arrivals(task: Task, width_s: int | None) -> bool:
    """Bins whose repeats were dropped still say that they are bins, but their times would give away each arrival."""
    skips = np.diff(task.times) > np.timedelta64(width_s or 0, "s")
    return bool(width_s and not (_repeats(task) & ~skips).any() and (_training_steps(task) & skips).any())
