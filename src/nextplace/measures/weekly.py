"""Song et al.'s regularity: how often a person is at their usual place for that hour of the week."""

from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.columns import instants
from nextplace.core.errors import InputError
from nextplace.core.groups import Groups, Table
from nextplace.core.parallel import map_blocks
from nextplace.core.population import Population, encode
from nextplace.measures.records import local_hours, placed

WEEK_HOURS, WEEKDAY_HOURS = 168, 120
FIRST_MONDAY_HOURS = 96  # 1970 began on a Thursday.
Z_95 = 1.96
BLOCK_ROWS = 1 << 16
PARTS_OF_WEEK = {"": slice(None), "_weekday": slice(WEEKDAY_HOURS), "_weekend": slice(WEEKDAY_HOURS, None)}
CURVES = {"r": 1, "r_held_out": 1, "n_places": np.inf}  # Each with its greatest value.


class WeeklyRegularity(NamedTuple):
    """Regularity by person and by hour of the week."""

    people: pd.DataFrame
    hours: pd.DataFrame


def weekly_regularity(records: Table) -> WeeklyRegularity:
    """Score each record against the person's commonest place in that hour of the week.

    `r` is the share of records at that place, and `r_rand` is one over the number of places. A lone record is its own
    mode, so `r` is too high where weeks are few. `r_held_out` finds the commonest place in the other weeks alone,
    shares the credit among ties, and skips an hour that no other week has. Takes n log n time.

    Parameters
    ----------
    records
        Columns `user`, `time` and `place`, in any order of rows, in a frame or in `Groups`.

    Returns
    -------
    WeeklyRegularity
        Its `people`, indexed by user, has `r`, `r_held_out` and `r_rand`; the first two again with `_weekday` and
        `_weekend`; and `skipped`, the share of records that `r_held_out` cannot score. Its `hours`, indexed from 0 at
        midnight before Monday, has the means over people of `r`, `r_held_out` and `n_places`, each with a 95% interval
        in `_low` and `_high`.

    References
    ----------
    Song, Qu, Blumm and Barabási (2010), Science 327:1018.

    Examples
    --------
    >>> mondays = pd.date_range("2024-01-01 09:00", periods=4, freq="7D")
    >>> nxp.weekly_regularity(pd.DataFrame({"user": "a", "time": mondays, "place": list("WWWH")})).people["r"].tolist()
    [0.75]
    """
    people, sums = zip(*chain.from_iterable(Groups.of(records).map(_scored_blocks)), strict=True)
    n_people, total, squares = np.sum(sums, axis=0)
    means = _ratio(total, n_people)
    margins = Z_95 * np.sqrt(_ratio(np.maximum(squares - total * means, 0), n_people * (n_people - 1)))
    hours: dict[str, NDArray[np.float64]] = {}
    for (name, most), mean, margin in zip(CURVES.items(), means, margins, strict=True):
        low, high = np.maximum(mean - margin, 0), np.minimum(mean + margin, most)
        hours |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    return WeeklyRegularity(pd.concat(people), pd.DataFrame(hours).rename_axis("hour"))


def clock_hours(seqs: pd.DataFrame, people: Population) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Each symbol's hours on the local clock since midnight before a Monday, and whether each person has a clock.

    Numbers and lengths of time give an order but no clock. A row with no time takes that of the person's row before,
    or failing that, after.
    """
    name = "time" if "time" in seqs else "start"
    try:
        times = instants(seqs, name)[people.rows]
    except (KeyError, InputError):
        return np.zeros(len(people.symbols), np.int64), np.zeros(len(people), bool)
    hours = local_hours(pd.Series(times)) - FIRST_MONDAY_HOURS
    if not times.hasnans:
        return hours, people.lengths > 0
    person = np.arange(len(people)).repeat(people.lengths)
    filled = pd.Series(hours).where(times.notna()).groupby(person).ffill().groupby(person).bfill()
    # Where most times are missing, those filled in would pass for a clock that tells the order of the visits.
    return filled.fillna(0).to_numpy(np.int64), np.bincount(person, times.notna(), len(people)) > people.lengths / 2


def _scored_blocks(records: pd.DataFrame) -> list[tuple[pd.DataFrame, NDArray[np.float64]]]:
    """`_scores` of a block of people at a time, since a person's week may take far more room than their records."""
    records = placed(records)
    people = encode(records[["user", "place"]])
    week, slot = np.divmod(local_hours(records["time"])[people.rows] - FIRST_MONDAY_HOURS, WEEK_HOURS)

    def work(first: int, stop: int) -> tuple[pd.DataFrame, NDArray[np.float64]]:
        bounds, n_slots = people.offsets[first : stop + 1], WEEK_HOURS * (stop - first)
        own, mondays = slice(bounds[0], bounds[-1]), np.arange(0, n_slots, WEEK_HOURS).repeat(np.diff(bounds))
        tally = _tally(week[own], mondays + slot[own], people.symbols[own], n_slots) if n_slots else []
        n_places = pd.Series(people.n_places[first:stop], people.users[first:stop])
        return _scores(np.reshape(tally, (5, stop - first, WEEK_HOURS)), n_places)

    # With one size for the least and the most, the blocks and so the sums do not depend on the number of threads.
    return map_blocks(work, people.offsets + WEEK_HOURS * np.arange(len(people) + 1), BLOCK_ROWS, max_rows=BLOCK_ROWS)


def _scores(tally: NDArray[np.float64], all_places: pd.Series) -> tuple[pd.DataFrame, NDArray[np.float64]]:
    """These people's rows, and for each of `CURVES` and each hour: the people, their sum and their sum of squares."""
    n_records, hits, n_scored, held_out_hits, n_places = tally
    people = {}
    for suffix, part in PARTS_OF_WEEK.items():
        people[f"r{suffix}"] = _ratio(hits[:, part].sum(axis=1), n_records[:, part].sum(axis=1))
        people[f"r_held_out{suffix}"] = _ratio(held_out_hits[:, part].sum(axis=1), n_scored[:, part].sum(axis=1))
    people["r_rand"] = 1 / all_places.to_numpy()
    people["skipped"] = 1 - n_scored.sum(axis=1) / n_records.sum(axis=1)
    known = np.array([n_records, n_scored, n_records]) > 0
    curves = np.array([hits / np.maximum(n_records, 1), held_out_hits / np.maximum(n_scored, 1), n_places])
    return pd.DataFrame(people, all_places.index), np.array([terms.sum(axis=1) for terms in (known, curves, curves**2)])


def _tally(week: NDArray[np.int64], slot: NDArray[np.int64], place: NDArray[np.int32], n_slots: int) -> list[NDArray]:
    """For each person's hour of the week: the records, their hits, those scored held out, their hits, the places."""
    # A pair is a place in an hour of the week. Numbered by hour and then by falling count, they form a ranking.
    pairs, pair, totals = np.unique(slot * len(place) + place, return_inverse=True, return_counts=True)
    ranking = np.lexsort((-totals, pairs // len(place)))
    pair, totals, pair_slot = np.argsort(ranking)[pair], totals[ranking], pairs[ranking] // len(place)
    n_places = np.bincount(pair_slot, minlength=n_slots)
    top = np.cumsum(n_places) - n_places
    level = np.cumsum((np.diff(totals, prepend=0) != 0) | (np.diff(pair_slot, prepend=-1) != 0))  # Of tied pairs.

    # A cell is a pair in one week. The cells of one hour of one week lie together, in the order of the ranking.
    cells, counts = np.unique(week * len(pairs) + pair, return_counts=True)
    week, pair = np.divmod(cells, len(pairs))
    _, heads, hour = np.unique(week * n_slots + pair_slot[pair], return_index=True, return_inverse=True)
    slot = pair_slot[pair[heads]]
    # The other weeks' mode is among this week's places, or is the best ranked of those absent from it.
    n_leading = np.add.reduceat(pair - top[slot][hour] == np.arange(len(cells)) - heads[hour], heads, dtype=np.int64)
    absent = np.minimum(top[slot] + n_leading, len(pairs) - 1)
    absent_total = np.where(n_leading < n_places[slot], totals[absent], 0)
    n_tied_absent = np.bincount(level)[level[absent]] - np.bincount(hour, level[pair] == level[absent][hour])
    others = totals[pair] - counts
    most = np.maximum(np.maximum.reduceat(others, heads), absent_total)
    is_mode = others == most[hour]
    n_modes = np.bincount(hour, is_mode) + np.where((absent_total == most) & (most > 0), n_tied_absent, 0)
    held_out_hits = (most > 0) * np.bincount(hour, counts * is_mode) / n_modes
    n_records, hits = np.bincount(hour, counts), np.where(n_places > 0, totals.take(top, mode="clip"), 0)
    by_slot = [np.bincount(slot, values, n_slots) for values in (n_records, (most > 0) * n_records, held_out_hits)]
    return [by_slot[0], hits, *by_slot[1:], n_places]


def _ratio(part: NDArray[np.float64], whole: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)
