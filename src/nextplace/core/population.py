"""A population's sequences as flat arrays, the form that every kernel takes."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray
from pandas.api.internals import create_dataframe_from_blocks

from nextplace.core import _labels, _timelines
from nextplace.core.columns import time_keys
from nextplace.core.errors import InputError
from nextplace.core.labels import Column, Runs, as_array, label_runs, small_codes
from nextplace.core.parallel import map_blocks

GAP = -1
CHUNK_ROWS = 1 << 18  # Places are numbered this many rows at a time, so that temporaries stay small and in cache.
MIN_ROWS = 1 << 16  # Fewer are read sooner than a thread wakes.


@dataclass(frozen=True)
class Population:
    """Person `i` is `users[i]` and owns `symbols[offsets[i]:offsets[i + 1]]`.

    Each person's places are numbered from 0 in order of first appearance, so a training sequence uses only the lowest
    numbers. A gap is `GAP`; `n_gaps` counts each person's gaps, whether they were kept or dropped. If the time
    goes up by the same amount from each of a person's rows to their next, for everyone, that is the `step`.
    """

    users: pd.Index
    offsets: NDArray[np.int64]
    symbols: NDArray[np.int32]
    n_places: NDArray[np.int32]
    n_gaps: NDArray[np.int64]
    find_rows: Callable[[], NDArray[np.int64]] = field(repr=False)
    step: float | None = None

    def __len__(self) -> int:
        return len(self.users)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """Each symbol's position in the frame that it came from."""
        return self.find_rows()

    def sequence(self, person: int) -> NDArray[np.int32]:
        return self.symbols[self.offsets[person] : self.offsets[person + 1]]

    def table(self, columns: Mapping[str, np.ndarray | ExtensionArray]) -> pd.DataFrame:
        """A row for each person. It takes over the arrays, and skips the inference that would outlast a short call."""
        blocks = [
            (values[None] if isinstance(values, np.ndarray) else values, np.array([i]))
            for i, values in enumerate(columns.values())
        ]
        return create_dataframe_from_blocks(blocks, self.users, _names(*columns).view())

    def emptied(self, people: NDArray[np.bool_]) -> "Population":
        """The same population, in which the marked people have no symbols, such as those over a method's limit."""
        if not people.any():
            return self
        kept, offsets = (~people).repeat(self.lengths), np.append(0, (self.lengths * ~people).cumsum())
        n_places, n_gaps = self.n_places * ~people, self.n_gaps * ~people
        return Population(self.users, offsets, self.symbols[kept], n_places, n_gaps, lambda: self.rows[kept])


def encode(seqs: pd.DataFrame, keep_gaps: bool = False) -> Population:
    """Number the places of a frame with `user` and `place` columns. People keep their order of first appearance.

    Each person's rows are put in the order of `time` or `start`, if there is one. Time is linear. The result takes 4
    bytes a row, 8 if people are interleaved, or 12 if times are out of order.
    """
    user, place = _column(seqs, "user"), _column(seqs, "place")
    people = label_runs(user)
    if people.codes.min(initial=0) < 0:
        raise InputError("Some rows of the sequences have no user.")
    bounds, places = people.offsets(), as_array(place)
    rows, step = _time_order(seqs, people, bounds)
    if rows is not None or len(people.codes) > len(people.labels):
        codes, n_codes = small_codes(places)
        codes = codes.astype(np.min_scalar_type(-1 - n_codes), copy=False)  # Narrow codes are moved within the cache.
        codes = people.rows(bounds, codes) if rows is None else codes[rows]
        places = pd.Categorical.from_codes(codes, pd.RangeIndex(n_codes), validate=False)
    find_rows = partial(_rows, people if rows is None else rows, place, keep_gaps)
    return Population(people.labels.rename("user"), *_number(places, bounds, keep_gaps), find_rows, step)


def encode_sequence(seq: Iterable[Hashable]) -> NDArray[np.int32]:
    """Number the symbols of one string, list or array as `encode` numbers a person's places, keeping gaps."""
    labels = sequence_labels(seq)
    return _number(labels, np.array([0, len(labels)], np.int64), keep_gaps=True)[1]


def sequence_labels(seq: Iterable[Hashable]) -> Column:
    """The symbols of one sequence, given as a string, a list or an array."""
    if isinstance(seq, str):
        return np.frombuffer(seq.encode("utf-32-le", "surrogatepass"), "<i4")
    if isinstance(seq, Set | Mapping) or not isinstance(seq, Iterable) or getattr(seq, "ndim", 1) != 1:
        raise InputError(f"A sequence must be a string, a list or a flat array, not this {type(seq).__name__}.")
    if isinstance(seq, np.ndarray):
        return seq.astype(seq.dtype.newbyteorder("="), copy=False)
    return as_array(seq) if isinstance(seq, Column) else np.fromiter(seq, object)


@cache
def _names(*names: str) -> pd.Index:
    return pd.Index(names, dtype="str")


def _column(seqs: pd.DataFrame, name: str) -> pd.Series:
    if not isinstance(seqs, pd.DataFrame):
        raise InputError(f"The sequences must be a data frame with user and place columns, not {type(seqs).__name__}.")
    if name not in seqs.columns or (column := seqs[name]).ndim > 1:
        raise InputError(f"The sequences have {'more than one' if name in seqs.columns else 'no'} column {name!r}.")
    return column


def _number(
    places: Column, bounds: NDArray[np.int64], keep_gaps: bool
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """Offsets, symbols, and counts of places and gaps, where person `i` owns `places[bounds[i]:bounds[i + 1]]`."""
    symbols = np.empty(len(places), np.int32)
    n_places, n_gaps = np.empty(len(bounds) - 1, np.int32), np.empty(len(bounds) - 1, np.int64)

    def work(first: int, stop: int) -> None:
        rows, own = slice(bounds[first], bounds[stop]), slice(first, stop)
        _labels.renumber(*small_codes(places[rows]), bounds[first:], symbols[rows], n_places[own], n_gaps[own])

    map_blocks(work, bounds, MIN_ROWS, max_rows=CHUNK_ROWS)
    if keep_gaps or not n_gaps.any():
        return bounds, symbols, n_places, n_gaps
    return bounds - np.append(0, n_gaps.cumsum()), _labels.close_gaps(symbols), n_places, n_gaps


def _time_order(
    seqs: pd.DataFrame, people: Runs, bounds: NDArray[np.int64]
) -> tuple[NDArray[np.int64] | None, float | None]:
    """The row numbers person by person and in time order, unless each person's come in that order; and the `step`."""
    try:
        time = time_keys(seqs, filled=False)
    except InputError:  # Text that is no certain time says nothing of the order.
        time = None
    if time is None:
        return None, None
    keys = np.ascontiguousarray(time, np.float64 if time.dtype.kind == "f" else np.int64)
    last_rows = np.full(len(people.labels), -1, np.int64)

    def check(first: int, stop: int) -> tuple[float, ...] | None:
        return _labels.step_range(
            keys[bounds[first] :], people.codes[first:stop], people.lengths[first:stop], last_rows
        )

    n_runs = len(people.codes)
    ranges = map_blocks(check, bounds, 4 * MIN_ROWS) if n_runs == len(people.labels) else [check(0, n_runs)]
    if None not in ranges:  # Any missing times come first, where they would stay.
        steps = {step for extremes in ranges for step in extremes or ()}
        return None, steps.pop() if len(steps) == 1 else None
    time, rows = np.asarray(time_keys(seqs)), people.rows(bounds)
    ticks = np.ascontiguousarray(np.unique(time, return_inverse=True)[1] if time.dtype.kind == "f" else time, np.int64)
    map_blocks(lambda first, stop: _timelines.sort_by_time(bounds[first : stop + 1], rows, ticks), bounds)
    return rows, None


def _rows(order: Runs | NDArray[np.int64], place: pd.Series, keep_gaps: bool) -> NDArray[np.int64]:
    rows = order.rows(order.offsets()) if isinstance(order, Runs) else order
    return rows if keep_gaps or not place.hasnans else rows[place.notna().to_numpy()[rows]]
