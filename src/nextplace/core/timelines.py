"""Each person's rows in time order, found without moving the frame."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core import _timelines
from nextplace.core.errors import InputError
from nextplace.core.labels import Runs, label_runs
from nextplace.core.parallel import map_blocks

PERSON_SPAN_S = 2**39  # Over 17,000 years.


@dataclass(frozen=True)
class Timelines:
    """Person `i` is `users[i]` and owns the frame's rows at the positions `rows[offsets[i]:offsets[i + 1]]`."""

    users: pd.Index
    offsets: NDArray[np.int64]
    rows: NDArray[np.int64]

    def person_at(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        """Who owns these positions in `rows`."""
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def only(self, wanted: NDArray[np.bool_]) -> "Timelines":
        """The same people with the `wanted` rows of the frame alone."""
        if wanted.all():
            return self
        kept = np.flatnonzero(wanted[self.rows])
        return Timelines(self.users, np.searchsorted(kept, self.offsets), self.rows[kept])


def raw(times: pd.DatetimeIndex) -> NDArray[np.int64]:
    """Times as the kernels take them: whole numbers of their unit since 1970 in UTC."""
    return np.ascontiguousarray(times.asi8)


def timelines(user: pd.Series, times: pd.DatetimeIndex | None = None) -> Timelines:
    """Order people by id, and their rows by time if it is given, so that the order of the frame does not matter.

    Rows with equal times keep their order, and rows with no time are left out. Takes linear time.
    """
    runs = label_runs(user, sort=True)
    if runs.codes.min(initial=0) < 0:
        raise InputError(f"Column 'user' is empty in {user.isna().sum():,} of the rows.")
    return timelines_of(runs, times)


def timelines_of(runs: Runs, times: pd.DatetimeIndex | None) -> Timelines:
    """`timelines` of people who are numbered already, in order of their numbers."""
    offsets = runs.offsets()
    rows = runs.rows(offsets)
    people = Timelines(runs.labels.rename("user"), offsets, rows)
    if times is None:
        return people
    time = raw(times)
    map_blocks(lambda first, stop: _timelines.sort_by_time(offsets[first : stop + 1], rows, time), offsets)
    return people.only(times.notna()) if times.hasnans else people


def end_to_end(person: NDArray[np.int64], times: pd.Series) -> NDArray[np.int64]:
    """Seconds on one axis that holds the people's timelines one after another, so that one search serves them all."""
    return person.astype(np.int64) * PERSON_SPAN_S + raw(pd.DatetimeIndex(times).as_unit("s"))
