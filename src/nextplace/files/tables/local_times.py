"""Turning what local clocks showed into instants, across daylight-saving changes."""

import re
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from nextplace.core.errors import InputError
from nextplace.files.tables.cells import reject

CLOCK_CHANGE = "at a local time that the clocks skipped, or repeated in unknown order"
FIXED_OFFSET = r"(?i)(?:(?:utc|gmt|zulu|z) ?)?(?:([+−-]) ?([01]?\d)(?::?(00|30|45))?(?::00)?)?"
UTC_OR_OFFSET = (
    r"(?:(?<![A-Za-z])|(?<=time|date|tamp)|(?<=[a-z])(?=[UG]))(?i:(utc|gmt)( ?[+−-] ?\d[\d:]*)?|zulu)"
    r"|[+−-]\d\d:\d\d|(?<=[(\[])Z(?=[)\]])"
)
ABBREVIATION = r"(?<![a-z])([ecmp][sd]t|[cew]es?t|a[ecw][sd]t|nz[sd]t|[bijk]st|msk|hkt|sgt)(?![a-z])"


def zone_name(tz: str | None) -> str:
    """Check a time zone's name. None is UTC."""
    try:
        return ZoneInfo(str(tz or "UTC")).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"{tz!r} is not a time zone; give a name such as Europe/Warsaw or America/New_York.") from None


def from_utc(utc: NDArray[np.datetime64], tz: str) -> ExtensionArray:
    """Microseconds in UTC as the times of a zone, without a copy."""
    return pd.DatetimeIndex(utc.view(np.int64), dtype=pd.DatetimeTZDtype("us", tz), copy=False).array


def zone_in_header(header: object, tz: str | None) -> str | None:
    """The zone that a header states, as in `time_utc`, `Time (GMT-05:00)` or `time [Europe/Rome]`."""
    text = str(header)
    if stated := re.search(UTC_OR_OFFSET, text):
        return stated[0].upper()
    if stated := re.search(r"(Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US)/[\w/-]+", text):
        return zone_name(stated[0])
    if stated := re.search(ABBREVIATION, text.lower()):  # One may stand for several zones, so it cannot settle any.
        seasons = pd.DatetimeIndex(["2020-01-01", "2020-07-01"], tz=zone_name(tz))
        if stated[0].upper() not in seasons.strftime("%Z"):
            raise InputError(
                f"the header {text!r} names a zone that {zone_name(tz)} does not use; give that zone as --tz, or "
                "put its offset in the header, as in 'time (UTC-05:00)'."
            )
    return None


def from_zones(times: pd.Series, zones: pd.Series | str, groups: Any = None) -> pd.Series:
    """Instants in UTC, from local times and their zone, or each row's: a name, or an offset such as UTC+2 or -05:00."""
    if isinstance(zones, str):
        if not (fixed := re.fullmatch(FIXED_OFFSET, zones)):
            return in_zone(times, zones, groups).dt.tz_convert("UTC")
        minutes = (60 * int(fixed[2] or 0) + int(fixed[3] or 0)) * (1 if fixed[1] == "+" else -1)
        return (times - pd.Timedelta(minutes=minutes) if minutes else times).dt.tz_localize("UTC")
    names = zones.astype("str")
    # A bare number could be hours, minutes or seconds, east or west.
    if (unclear := times.notna() & ~names.str.contains(r"/|(?i:utc|gmt)|^Z$|^[+−-]\d\d:?\d\d")).any():
        reject(
            zones, unclear, "is no zone, such as Europe/Rome or +01:00; to ignore the column give --columns timezone="
        )
    instants = times.dt.tz_localize("UTC")
    for name, rows in names.groupby(names).indices.items():
        instants.iloc[rows] = from_zones(times.iloc[rows], name, None if groups is None else np.asarray(groups)[rows])
    return instants


def in_zone(times: pd.Series, tz: str | None, groups: Any = None) -> pd.Series:
    """Convert zoned times to `tz`, and read times without a zone as its local times.

    A time that the clocks skipped becomes NaT. In the hour that they repeat, the order of the rows of each of
    `groups` (people or sites; newest first is fine) tells the first pass from the second, and shuffled rows are NaT.
    """
    zone = zone_name(tz)
    if times.dt.tz is not None:
        return times.dt.tz_convert(zone)
    zoned = times.dt.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    wall = times.to_numpy()
    unclear = np.flatnonzero(zoned.isna().to_numpy() & ~np.isnat(wall))
    if not len(unclear):
        return zoned
    earlier, later = (
        pd.DatetimeIndex(wall[unclear]).tz_localize(zone, ambiguous=np.full(len(unclear), summer), nonexistent="NaT")
        for summer in (True, False)
    )
    group = np.zeros(len(wall), np.int64) if groups is None else pd.factorize(groups, use_na_sentinel=False)[0]
    steps = pd.Series(wall).groupby(group).diff().dt.total_seconds()
    newest_first = np.bincount(group, np.sign(steps.fillna(0))) < 0
    passes = np.zeros(len(unclear), np.int8)
    nights = pd.DataFrame({"group": group[unclear], "night": earlier.tz_convert(None).to_period("M")})
    for rows in nights.groupby(["group", "night"]).indices.values():
        rows = rows[::-1] if newest_first[group[unclear[rows[0]]]] else rows
        passes[rows] = _passes(wall[unclear[rows]])
    zoned.iloc[unclear] = earlier.where(passes == 1, later).where(passes > 0)
    return zoned


def _passes(wall: NDArray[np.datetime64]) -> NDArray[np.int8]:
    """For readings of a repeated hour, oldest first: 1 in the first pass, 2 in the second, 0 if it cannot be told."""
    (steps_back,) = np.nonzero(wall[1:] < wall[:-1])
    if len(steps_back) == 1:
        return np.where(np.arange(len(wall)) <= steps_back[0], 1, 2).astype(np.int8)
    if len(steps_back) == 0:
        return np.where(pd.Index(wall).duplicated(), 2, 1).astype(np.int8)
    return np.zeros(len(wall), np.int8)
