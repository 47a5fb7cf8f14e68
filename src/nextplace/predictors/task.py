"""What predictors are asked and what they answer, as flat arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.labels import ranges

MOVES = ("stay", "return", "new")
NO_PLACE = -1
NO_TIME = np.datetime64("NaT", "s")
LONGEST_LIST = 1000
ROW_FIELDS = ("symbols", "places", "times", "lat", "lon")


class Answers(NamedTuple):
    """A row of `places` for each target, likeliest first and padded with `NO_PLACE`.

    A predictor that has them adds the places' `probabilities`, or one place `drawn` at random by its probability.
    """

    places: NDArray[np.int32]
    probabilities: NDArray[np.float32] | None = None
    drawn: NDArray[np.int32] | None = None


class Validation(NamedTuple):
    """The end of each person's training rows that is set aside for tuning: all after the first `n_fit`."""

    n_fit: NDArray[np.int64]
    targets: NDArray[np.int64]


@dataclass(frozen=True)
class Task:
    """Gap-free sequences, and the rows of them to predict.

    Person `i` owns rows `offsets[i]:offsets[i + 1]`, of which the first `n_train[i]` train. The answer for a target
    may rest on the training rows and on that person's earlier rows, and on nothing else.

    Attributes
    ----------
    users, people
        Each person's label, and their index among those who trained.
    symbols
        Each person's places, numbered from 0 in order of first appearance.
    places
        One numbering for everybody, if a predictor needs it. The `n_known` places of the training rows come first.
        Each person numbers their other places on from there, so that no number depends on anyone's later rows.
    times, lat, lon
        Each row's time on the local clock and its position, missing where unknown or not needed.
    targets
        The rows to predict, in order. None is a person's first.
    binned, given_time
        Whether rows are time bins, and whether a target's own time may be read, as that of a bin always may.
    shared
        Whether different people can be at one place. If not, their `places` have no known place in common.
    repeats
        Whether a row can repeat the place before it.
    """

    users: pd.Index
    people: NDArray[np.int64]
    offsets: NDArray[np.int64]
    n_train: NDArray[np.int64]
    symbols: NDArray[np.int32]
    places: NDArray[np.int32]
    times: NDArray[np.datetime64]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    targets: NDArray[np.int64]
    validation: Validation | None = None
    n_known: int = 0
    binned: bool = False
    given_time: bool = False
    shared: bool = False
    repeats: bool = True

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def target_offsets(self) -> NDArray[np.int64]:
        """Person `i` owns items `target_offsets[i]:target_offsets[i + 1]` of `targets`, and of any answers."""
        return np.searchsorted(self.targets, self.offsets)

    @cached_property
    def n_targets(self) -> NDArray[np.int64]:
        return np.diff(self.target_offsets)

    @property
    def trains(self) -> NDArray[np.bool_]:
        """Which rows train."""
        sizes = np.column_stack([self.n_train, self.lengths - self.n_train]).ravel()
        return np.tile([True, False], len(self.users)).repeat(sizes)

    @cached_property
    def first_visits(self) -> NDArray[np.bool_]:
        """Which rows are a person's first visit to a place."""
        # Places are numbered as they appear, so with people stacked above one another a first visit sets a record.
        highest = np.maximum.accumulate(self.symbols + np.repeat(self.offsets[:-1], self.lengths))
        return np.diff(highest, prepend=-1) > 0

    @cached_property
    def moves(self) -> NDArray[np.int8]:
        """Each target's index in `MOVES`. A new place is one that is nowhere in the person's past."""
        moved = self.symbols[self.targets] != self.symbols[self.targets - 1]
        return moved.astype(np.int8) + self.first_visits[self.targets]

    def count(self, flags: NDArray[np.bool_]) -> NDArray[np.int64]:
        """How many of each person's targets are flagged."""
        return np.diff(np.searchsorted(np.flatnonzero(flags), self.target_offsets))

    def blank_answers(self, depth: int) -> NDArray[np.int32]:
        """Room to list up to `depth` of a person's own places for each target."""
        return np.full((len(self.targets), min(depth, self.symbols.max(initial=0) + 1)), NO_PLACE, np.int32)

    def block(self, first: int, stop: int) -> "Task":
        """The task of people `first` to `stop - 1`."""
        start, end = self.offsets[first], self.offsets[stop]
        return replace(
            self,
            users=self.users[first:stop],
            people=self.people[first:stop],
            offsets=self.offsets[first : stop + 1] - start,
            n_train=self.n_train[first:stop],
            targets=self.targets[self.target_offsets[first] : self.target_offsets[stop]] - start,
            validation=None,
            **{name: getattr(self, name)[start:end] for name in ROW_FIELDS},
        )

    def training(self) -> "Task":
        """The training rows alone, as a task whose targets are the validation rows, or else the last fifth of each."""
        rows, offsets = np.flatnonzero(self.trains), np.append(0, np.cumsum(self.n_train))
        if self.validation is None:
            n_train = self.n_train - self.n_train // 5
            targets = ranges(offsets[:-1] + n_train, offsets[1:])
        else:
            n_train, targets = self.validation.n_fit, np.searchsorted(rows, self.validation.targets)
        return replace(self._of_rows(rows), offsets=offsets, n_train=n_train, targets=targets, validation=None)

    def without_targets_of(self, people: list[int]) -> "Task":
        own = ranges(self.target_offsets[:-1][people], self.target_offsets[1:][people])
        return replace(self, targets=np.delete(self.targets, own)) if people else self

    def with_next(self, at: NDArray[np.datetime64] | None = None) -> "Task":
        """The task of predicting one more row of everyone who has any, if given at each person's time `at`."""
        has_rows = self.lengths > 0
        ends = self.offsets[1:][has_rows]
        longer = self._of_rows(np.insert(np.arange(self.offsets[-1]), ends, ends - 1))
        offsets = self.offsets + np.concatenate([[0], np.cumsum(has_rows)])
        targets, times = offsets[1:][has_rows] - 1, longer.times.copy()
        times[targets] = NO_TIME if at is None else np.broadcast_to(at, len(has_rows))[has_rows]
        return replace(
            longer, offsets=offsets, times=times, targets=targets, validation=None, given_time=at is not None
        )

    def _of_rows(self, rows: NDArray[np.int64]) -> "Task":
        """A column that is one missing value, broadcast, stays one."""
        columns = {name: getattr(self, name) for name in ROW_FIELDS}
        taken = {
            name: np.broadcast_to(column[0], len(rows)) if len(column) and not column.strides[0] else column[rows]
            for name, column in columns.items()
        }
        return replace(self, **taken)  # type: ignore[arg-type]
