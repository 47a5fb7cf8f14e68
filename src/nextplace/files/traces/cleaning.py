"""Putting whole people's rows in time order, without repeats, lone dates or impossible jumps."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.labels import Runs
from nextplace.core.timelines import timelines_of
from nextplace.files.tables.local_times import CLOCK_CHANGE, from_utc, in_zone, zone_name
from nextplace.files.traces.devices import LEFT_BEHIND, left_behind
from nextplace.files.traces.jumps import impossible_jumps
from nextplace.files.traces.rows import TIME_ROLES, Rows, drop, n_rows, select

LONE_GAP_YEARS = 15
LONE_SHARE = 0.02
COARSE_SHARE = 0.25


@dataclass(frozen=True)
class Rules:
    """What cleaning must know of the whole data set. `place_ranks` orders the codes of places by their labels."""

    tz: str | None
    max_speed_m_s: float | None
    lone_years: list[int]
    last_year: int
    place_ranks: NDArray[np.intp]


def lone_years(rows_by_year: Counter[int]) -> list[int]:
    """The years that hold very few rows and lie decades from the rest, as a reset clock leaves them."""
    if len(rows_by_year) < 2:
        return []
    years = np.array(sorted(rows_by_year), int)
    eras = np.split(years, np.flatnonzero(np.diff(years) >= LONE_GAP_YEARS) + 1)
    sizes = [sum(rows_by_year[year] for year in era) for era in eras]
    few = max(min(3, max(sizes) // 3), LONE_SHARE * max(sizes))
    return [int(year) for era, size in zip(eras, sizes, strict=True) if size <= few for year in era]


def clean(rows: Rows, rules: Rules, dropped: Counter[str]) -> Rows:
    """Order the rows by the user's code and by time, with times in UTC, and count in `dropped` those left out."""
    timed = [role for role in TIME_ROLES if role in rows]
    if not timed:
        return select(rows, np.argsort(rows["user"], kind="stable"))
    reasons = {}
    if rules.lone_years:
        years = rows[timed[0]].astype("datetime64[Y]").astype(int) + 1970
        reasons["dated decades from the rest"] = np.isin(years, rules.lone_years)
    if "end" in rows:  # Such as 9999-12-31, for a visit that is still open.
        reasons["ending years after the last start"] = rows["end"] >= np.datetime64(str(min(rules.last_year + 2, 9999)))
    rows, reasons = dict(drop(rows, reasons, dropped)), {}
    for role in timed:
        if (is_local := rows.pop(f"{role}_is_local")).any() and zone_name(rules.tz) != "UTC":
            local = in_zone(pd.Series(rows[role][is_local]), rules.tz, rows["user"][is_local])
            rows[role] = rows[role].copy()
            rows[role][is_local] = local.to_numpy("datetime64[us]")
            reasons[CLOCK_CHANGE] = np.isnat(rows[role]) | reasons.get(CLOCK_CHANGE, False)
    if "end" in rows:
        reasons["ending before they start"] = rows["end"] < rows["start"]
    rows = drop(rows, reasons, dropped)
    if "device" in rows:
        rows = drop(rows, {LEFT_BEHIND: left_behind(rows)}, dropped)
        del rows["device"]
    rows = _in_order(rows, timed[0], rules, dropped)
    if limit := rules.max_speed_m_s:
        rows = drop(rows, {f"reached faster than {limit:g} m/s": impossible_jumps(rows, limit)}, dropped)
    return rows


def to_frame(rows: Rows, tz: str | None, users: Any = None, places: Any = None) -> pd.DataFrame:
    """Clean rows as a frame with zoned times. Codes become labels where those are given."""
    columns: dict[str, Any] = {}
    for name in (name for name in ("user", *TIME_ROLES, "lat", "lon", "place") if name in rows):
        values, labels = rows[name], {"user": users, "place": places}.get(name)
        if name in TIME_ROLES:
            columns[name] = from_utc(values, zone_name(tz))
        elif name == "place" and (values < 0).any():
            known = pd.RangeIndex(values.max() + 1) if labels is None else labels
            known = known.astype("Int64") if known.dtype.kind == "i" else known  # Floats would merge large ids.
            columns[name] = known.array.take(values, allow_fill=True)
        else:
            columns[name] = values if labels is None else labels.array.take(values)
    return pd.DataFrame(columns, copy=False)


def _in_order(rows: Rows, time_role: str, rules: Rules, dropped: Counter[str]) -> Rows:
    user, time = rows["user"], rows[time_role].view(np.int64)
    same_user = user[1:] == user[:-1]
    order = None
    if (user[1:] < user[:-1]).any() or (same_user & (time[1:] < time[:-1])).any():
        people = Runs(user, np.broadcast_to(np.int64(1), len(user)), pd.RangeIndex(user.max() + 1))
        order = timelines_of(people, pd.DatetimeIndex(rows[time_role], copy=False)).rows
        rows = select(rows, order)
        user, time = rows["user"], rows[time_role].view(np.int64)
        same_user = user[1:] == user[:-1]
    ties = np.flatnonzero(same_user & (time[1:] == time[:-1]))
    return _settle_ties(rows, np.union1d(ties, ties + 1), order, time_role, rules, dropped) if len(ties) else rows


def _settle_ties(
    rows: Rows, tied: NDArray[np.intp], order: Any, time_role: str, rules: Rules, dropped: Counter[str]
) -> Rows:
    """Of a person's fixes with the same time, keep the first in the file, as `stay_points` does.

    Records and visits all stay, and are ordered by their values so that the order of the file does not matter. Where
    times are so coarse that many different places tie, the order of the file is all there is, and is kept.
    """
    ties = pd.DataFrame(select(rows, tied)).assign(read=tied if order is None else order[tied])
    values, moment = list(rows), ["user", time_role]
    if "place" in rows:
        ties["place"] = rules.place_ranks[ties["place"]]
        distinct = ties.drop_duplicates(values)
        n_clashes = np.bincount(distinct["user"][distinct.duplicated(moment)], minlength=rows["user"].max() + 1)
        n_distinct = np.bincount(rows["user"]) - np.bincount(ties["user"], ties.duplicated(values), len(n_clashes))
        is_coarse = n_clashes > COARSE_SHARE * n_distinct
        ties["kept_order"] = np.where(is_coarse[ties["user"]], ties["read"], 0)
    are_fixes = "place" not in rows and time_role == "time"
    by_value = [] if are_fixes else [*ties.columns.intersection(["kept_order"]), *values[2:]]
    ties = ties.sort_values([*moment, *by_value, "read"])
    positions = np.arange(n_rows(rows))
    positions[tied] = tied[ties.index]
    reasons = {"repeating another row": ties.duplicated(values).to_numpy()}
    if are_fixes:
        reasons["at the time of another fix of the same person"] = ties.duplicated(moment).to_numpy()
    kept = np.ones(n_rows(rows), bool)
    kept[tied] = False
    kept[drop({"user": tied}, reasons, dropped)["user"]] = True
    return select(rows, positions[kept])
