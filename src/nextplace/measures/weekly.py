"""Song et al.'s regularity: how often a person is at their usual place for that hour of the week."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.columns import instants
from nextplace.core.errors import InputError
from nextplace.core.groups import Groups, Table
from nextplace.core.population import Population, encode
from nextplace.measures.records import local_hours, placed

WEEK_HOURS, WEEKDAY_HOURS = 168, 120
FIRST_MONDAY_HOURS = 96  # 1970 began on a Thursday.
Z_95 = 1.96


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
    own_places, tallies = zip(*Groups.of(records).map(_tallies), strict=True)
    all_places = pd.concat(own_places)
    n_records, hits, n_scored, held_out_hits, n_places = np.concatenate(tallies, axis=1)

    people = {}
    for suffix, part in (
        ("", slice(None)),
        ("_weekday", slice(WEEKDAY_HOURS)),
        ("_weekend", slice(WEEKDAY_HOURS, None)),
    ):
        people[f"r{suffix}"] = _ratio(hits[:, part].sum(axis=1), n_records[:, part].sum(axis=1))
        people[f"r_held_out{suffix}"] = _ratio(held_out_hits[:, part].sum(axis=1), n_scored[:, part].sum(axis=1))
    people["r_rand"] = 1 / all_places.to_numpy()
    people["skipped"] = 1 - n_scored.sum(axis=1) / n_records.sum(axis=1)

    hours: dict[str, pd.Series] = {}
    curves = _ratio(hits, n_records), _ratio(held_out_hits, n_scored), np.where(n_records > 0, n_places, np.nan)
    for name, values in zip(("r", "r_held_out", "n_places"), map(pd.DataFrame, curves), strict=True):
        mean, margin = values.mean(), Z_95 * values.sem()
        low, high = (mean - margin).clip(lower=0), (mean + margin).clip(upper=None if name == "n_places" else 1)
        hours |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    return WeeklyRegularity(pd.DataFrame(people, all_places.index), pd.DataFrame(hours).rename_axis("hour"))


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


def _tallies(records: pd.DataFrame) -> tuple[pd.Series, NDArray[np.float64]]:
    """Each person's number of places, and their `_tally`."""
    records = placed(records)
    population = encode(records[["user", "place"]])
    week, slot = np.divmod(local_hours(records["time"])[population.rows] - FIRST_MONDAY_HOURS, WEEK_HOURS)
    tallies = np.zeros((5, len(population), WEEK_HOURS), np.float64)
    for person in range(len(population)):
        own = slice(*population.offsets[person : person + 2])
        tallies[:, person] = _tally(week[own], slot[own], population.symbols[own])
    return pd.Series(population.n_places, population.users), tallies


def _tally(week: NDArray[np.int64], slot: NDArray[np.int64], place: NDArray[np.int32]) -> list[NDArray]:
    """For each hour of the week: the records, their hits, those scored held out, their hits, and the places."""
    # A pair is a place in an hour of the week. Numbered by hour and then by falling count, they form a ranking.
    pairs, pair, totals = np.unique(slot * len(place) + place, return_inverse=True, return_counts=True)
    ranking = np.lexsort((-totals, pairs // len(place)))
    pair, totals, pair_slot = np.argsort(ranking)[pair], totals[ranking], pairs[ranking] // len(place)
    n_places = np.bincount(pair_slot, minlength=WEEK_HOURS)
    top = np.cumsum(n_places) - n_places
    level = np.cumsum((np.diff(totals, prepend=0) != 0) | (np.diff(pair_slot, prepend=-1) != 0))  # Of tied pairs.

    # A cell is a pair in one week. The cells of one hour of one week lie together, in the order of the ranking.
    cells, counts = np.unique(week * len(pairs) + pair, return_counts=True)
    week, pair = np.divmod(cells, len(pairs))
    _, heads, hour = np.unique(week * WEEK_HOURS + pair_slot[pair], return_index=True, return_inverse=True)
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
    by_slot = [np.bincount(slot, values, WEEK_HOURS) for values in (n_records, (most > 0) * n_records, held_out_hits)]
    return [by_slot[0], hits, *by_slot[1:], n_places]


def _ratio(part: NDArray[np.float64], whole: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)
