"""Columns whose header is not known, but whose values show that ignoring them would change the meaning."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from nextplace.core.errors import InputError
from nextplace.core.geo import distance_m
from nextplace.files.tables.cells import as_text, shows
from nextplace.files.tables.headers import find_columns, header_key
from nextplace.files.tables.positions import check_no_hemispheres
from nextplace.files.traces.roles import ALIASES, DEVICE_IDS, LIKE_A_PERSON
from nextplace.files.traces.rows import Rows, n_rows

LIKE_AN_ID = re.compile(rf"{LIKE_A_PERSON.pattern}|device|^vehicle$|^agent$|id$")
LIKE_A_ZONE = r"^(?:[A-Z][a-z]+/[A-Z]\w+|(?:UTC|GMT)?[+-]\d\d:\d\d)$"
LIKE_AN_ORDER = re.compile(r"time|date|hour|step|order")
CLOCK = r"\d\d?:\d\d"
LIKE_A_TIME = rf"{CLOCK}|\d[-/.]\w+[-/.]\d|^1\d{{9}}"
MIN_ROWS = 6
MAX_SPEED_M_S, MIN_JUMP_M = 70, 1000
MUDDLED_SHARE = 0.2
ONE_PERSON = "if the rows are one person's give --columns user= (in Python, columns={'user': None})"


def check_unused(
    unused: dict[Any, pd.Series], rows: Rows, roles: dict[str, Any], asked: Collection[str], alone: bool
) -> None:
    """Stop unless the first `rows` of a table mean the same without its `unused` columns.

    `asked` are the roles that the user settled, and `alone` says that no other table has another owner.
    """
    times = rows.get("time", rows.get("start"))
    is_called_id = "user" not in asked and header_key(roles.get("user")) == "id"
    if is_called_id and MIN_ROWS <= len(rows["user"]) == len(np.unique(rows["user"])):
        raise InputError(
            f"column {roles['user']!r} differs in every row, so it seems to number rows; name the column of people's "
            f"ids with --columns user=HEADER, or {ONE_PERSON}."
        )
    if {"time", "place", "lat"} <= set(rows) and "place" not in asked:
        _check_names_places(rows, roles["place"])
    if not unused:
        return
    if "lat" in roles and not {"north_south", "east_west"} <= {*roles, *asked}:
        check_no_hemispheres(unused)
    spans = find_columns(unused, {role: ALIASES[role] for role in ("start", "end")})
    if len(spans) == 2 and "time" not in asked and unused[spans["start"]].nunique() > n_rows(rows) / 2:
        raise InputError(
            f"the rows could be visits or moments; choose with --columns start={spans['start']} or --columns "
            f"time={roles.get('time')}."
        )
    is_untimed = times is None and "time" not in asked
    has_bare_dates = "time" in rows and "date" not in roles and np.all(times == rows["time"].astype("datetime64[D]"))
    is_local = any(rows[name].any() for name in rows if name.endswith("_is_local"))
    is_upload_time = header_key(roles.get("time")) == "createdat" and "time" not in asked
    for header, column in unused.items():
        if is_local and "timezone" not in asked and _mostly(column, LIKE_A_ZONE):
            raise InputError(
                f"column {header!r} seems to give the times' zone; say so with --columns timezone={header}, or ignore "
                "it with --columns timezone=."
            )
        is_minute = header_key(header).startswith("min") and "hour" in header_key(roles.get("time"))
        if times is not None and (is_minute or (_mostly(column, "^[AaPp][Mm]$") and _lacks_afternoons(times))):
            raise InputError(f"column {header!r} holds a part of the time; write each time of day whole, like 14:30.")
        if is_upload_time and "update" not in header_key(header) and _mostly(column, LIKE_A_TIME):
            raise InputError(f"{roles['time']!r} or {header!r} could be the time; choose with --columns time=HEADER.")
        if is_untimed and (LIKE_AN_ORDER.search(header_key(header)) or _mostly(column, LIKE_A_TIME)):
            raise InputError(
                f"no header names the time, but column {header!r} seems to; say so with --columns time={header}, or "
                "to take the places in row order give --columns time= (in Python, columns={'time': None})."
            )
        if has_bare_dates and ("hour" in header_key(header) or _mostly(column, f"^{CLOCK}")):
            raise InputError(
                f"column {roles['time']!r} has no time of day, but {header!r} seems to; say so with --columns "
                f"date={roles['time']},time={header}."
            )
    if not {"user", "device"} & set(asked):
        _check_one_each(unused, rows, roles, alone)


def nobody_named(header: object) -> str:
    advice = f"say so with --columns user={header}, or {ONE_PERSON}"
    return f"no header names the people, but column {header!r} seems to; {advice}."


def _check_one_each(unused: dict[Any, pd.Series], rows: Rows, roles: dict[str, Any], alone: bool) -> None:
    """A column tells people apart if its header suggests so, or if only its groups of rows make sensible journeys."""
    has_ids = "user" in roles
    is_device = header_key(roles.get("user")) in map(header_key, DEVICE_IDS.split())
    like_an_id = LIKE_A_PERSON if is_device or "device" in roles else LIKE_AN_ID
    known = pd.factorize(rows["user"].astype(np.int64) << 32 | (rows.get("device", -1) + 1))[0]
    muddle = _muddle(rows, known, has_ids)
    for header, column in unused.items():
        groups, values = pd.factorize(as_text(column))
        pairs, n_people = known * (len(values) + 1) + groups, len(np.unique(rows["user"]))
        if not n_people < len(np.unique(rows["user"] * np.int64(len(values) + 1) + groups)) <= len(column) / 3:
            continue
        if (is_device or (alone and not has_ids)) and like_an_id.search(header_key(header)):
            raise InputError(nobody_named(header))
        if muddle > MUDDLED_SHARE and _muddle(rows, pairs, has_ids) < muddle / 10:
            raise InputError(
                f"the rows of one id jump between the values of column {header!r}; if these are different people give "
                f"--columns study={header}, and if one person's devices, --columns device={header}."
                if has_ids
                else nobody_named(header)
            )


def _muddle(rows: Rows, groups: Any, has_ids: bool) -> float:
    """The share of steps within groups that are impossibly fast or, with no ids, that go against the rows' order."""
    if len(groups) < MIN_ROWS or (times := rows.get("time", rows.get("start"))) is None:
        return 0
    shares = [0.0]
    if "lat" in rows:
        order = np.lexsort((times, groups))
        lat, lon, seconds = rows["lat"][order], rows["lon"][order], times[order].view(np.int64) / 1e6
        reach_m = np.maximum(MAX_SPEED_M_S * np.diff(seconds), MIN_JUMP_M)
        shares.append(
            np.mean((distance_m(lat[:-1], lon[:-1], lat[1:], lon[1:]) > reach_m) & (np.diff(groups[order]) == 0))
        )
    if not has_ids:
        grouped = (time := pd.Series(times)).groupby(groups)
        behind, ahead = (
            time <= grouped.cummax().groupby(groups).shift(),
            time >= grouped.cummin().groupby(groups).shift(),
        )
        shares.append(min(behind.mean(), ahead.mean()))
    return max(shares)


def _check_names_places(rows: Rows, header: object) -> None:
    """A tower or a venue keeps its position. A `cell_id` beside GPS fixes does not, and is no place."""
    if header_key(header) in ("place", "placeid", "locationid"):
        return
    seen = (
        pd.DataFrame({name: rows[name] for name in ("place", "lat", "lon")})
        .query("place >= 0")
        .dropna()
        .drop_duplicates()
    )
    if len(seen) > max(MIN_ROWS, 3 * seen["place"].nunique()):
        raise InputError(
            f"column {header!r} could name places, but each of its values has many positions; use it with "
            f"--columns place={header}, or find places from the coordinates with --columns place= "
            "(in Python, columns={'place': None})."
        )


def _lacks_afternoons(times: Any) -> bool:
    return bool(pd.DatetimeIndex(times).hour.max() <= 12)


def _mostly(column: pd.Series, pattern: str) -> bool:
    return shows(as_text(column.dropna().iloc[:100]), pattern).mean() > 0.5
