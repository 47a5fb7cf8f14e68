"""Where a sequence of time bins is interrupted, by empty bins or by rows that are absent."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.clock import DAY_S, active_days
from nextplace.core.columns import SEQUENCES, instants, require_columns, ticks, time_keys
from nextplace.core.configuration import NEXT_PLACE, Configuration
from nextplace.core.errors import InputError
from nextplace.core.labels import number_labels
from nextplace.core.population import encode
from nextplace.core.timelines import Timelines, raw, timelines

SECOND = pd.Timedelta(1, "s")


def follows_context(seqs: pd.DataFrame) -> pd.Series:
    """Whether each bin's place is known, and so is the person's place in the bin just before it.

    With gaps closed, any other target comes longer after its context than the width of a bin.
    """
    known, after_gaps = _known_bins(seqs)
    follows = np.zeros(len(seqs), bool)
    follows[known.rows[1:]] = _has_same_person_before(known)
    follows[known.rows[after_gaps]] = False
    return pd.Series(follows, seqs.index, name="follows_context")


def moves_across_gaps(seqs: pd.DataFrame) -> pd.DataFrame:
    """How many of each person's moves are seen only because the gap between two known bins is closed.

    Parameters
    ----------
    seqs
        Time bins, from `bin_sequences`.

    Returns
    -------
    DataFrame
        For each user, the `moves` between known bins, and how many of them are `across_gaps`.

    Examples
    --------
    >>> times = pd.to_datetime(["2024-01-31 08:30", "2024-01-31 09:30", "2024-01-31 14:30"], utc=True)
    >>> records = pd.DataFrame({"user": "ann", "time": times, "place": ["home", "work", "gym"]})
    >>> nxp.moves_across_gaps(nxp.bin_sequences(records, "1h")).loc["ann"].to_dict()
    {'moves': 2, 'across_gaps': 1}
    """
    known, after_gaps = _known_bins(seqs)
    place = number_labels(seqs["place"])[0][known.rows]
    moves = np.flatnonzero(_has_same_person_before(known) & (place[1:] != place[:-1])) + 1
    found = {"moves": moves, "across_gaps": after_gaps[place[after_gaps] != place[after_gaps - 1]]}
    return pd.DataFrame({name: np.diff(at.searchsorted(known.offsets)) for name, at in found.items()}, known.users)


def _known_bins(seqs: pd.DataFrame) -> tuple[Timelines, NDArray[np.int64]]:
    """Each person's bins that have a place, and the positions among them that follow a gap."""
    require_columns(seqs, *SEQUENCES)
    width_s = Configuration.of(seqs).width_s
    if width_s is None or "time" not in seqs.columns:
        raise InputError("Only time bins have a bin before them: make the sequences with bin_sequences.")
    times = instants(seqs, "time")
    known = timelines(seqs["user"], times).only(seqs["place"].notna().to_numpy())
    return known, _late(known, times, width_s)[0]


def lacks_rows(seqs: pd.DataFrame, step: float | None = None) -> bool:
    """Whether timed rows skip some bins, as records do. A day may be absent for everyone, as in `bin_sequences`.

    Rows that state no kind and never repeat a place are next places, and have no bins to skip. The `step` of the
    frame's `Population` spares most frames a sort.
    """
    stated = Configuration.of(seqs)
    if "time" not in seqs.columns or stated.kind == NEXT_PLACE or (step and not stated.width_s):
        return False
    times = instants(seqs, "time") if stated.width_s or seqs["time"].dtype.kind not in "iufm" else None
    if step and times is not None and stated.width_s == step / ticks(SECOND, times):
        return False
    people, width_s = timelines(seqs["user"], times), stated.width_s
    if times is None:  # `timelines` sorts by a clock alone.
        by_number = encode(seqs, keep_gaps=True)
        people = Timelines(by_number.users, by_number.offsets, by_number.rows)
    if width_s is None:
        place, is_inner = number_labels(seqs["place"])[0][people.rows], _has_same_person_before(people)
        steps = np.diff(np.asarray(time_keys(seqs))[people.rows])[is_inner]
        if not (is_inner & (place[1:] == place[:-1])).any() or not steps.any():
            return False
        shortest = np.quantile(steps[steps > 0], 0.05, method="lower")
        if times is None:
            return bool(steps.max() > 1.5 * shortest)
        width_s = int(np.ceil(shortest / ticks(SECOND, times)))
    _, before_s, after_s = _late(people, times, width_s)
    skips_days = ((before_s + width_s) % DAY_S < width_s) & (after_s % DAY_S < width_s) & (width_s < DAY_S)
    if not skips_days.all() or not len(skips_days):
        return not skips_days.all()
    days = raw(active_days(seqs[["user", "time"]]).as_unit("s")) // DAY_S
    return bool((days.searchsorted(after_s // DAY_S) - days.searchsorted(before_s // DAY_S) > 1).any())


def _has_same_person_before(people: Timelines) -> NDArray[np.bool_]:
    """For each position but the first."""
    is_inner = np.ones(len(people.rows) + 1, bool)
    is_inner[people.offsets] = False
    return is_inner[1:-1]


def _late(people: Timelines, times: pd.DatetimeIndex, width_s: int) -> tuple[NDArray[np.int64], ...]:
    """The positions that come more than a bin after the person's previous one, and the local clock at both, in seconds.

    When the clocks change, a bin keeps its length by the local clock or by the true one, so both must agree.
    """
    is_late = np.diff(raw(times)[people.rows]) > width_s * ticks(SECOND, times)
    late = np.flatnonzero(is_late & _has_same_person_before(people)) + 1
    before_s, after_s = (raw(times[people.rows[at]].tz_localize(None).as_unit("s")) for at in (late - 1, late))
    agree = after_s - before_s > width_s
    return late[agree], before_s[agree], after_s[agree]
