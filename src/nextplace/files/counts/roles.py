"""What the readers of counts, sites, zones and known events share: their tables, site names and times."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from nextplace.files.tables.account import Account, OtherData
from nextplace.files.tables.blocks import Table, tables_in
from nextplace.files.tables.cells import as_text, normalized, shows
from nextplace.files.tables.folders import usable_tables
from nextplace.files.tables.headers import Aliases, Columns, is_role_list, known_headers, listed_headers
from nextplace.files.tables.ids import read_ids
from nextplace.files.tables.opening import about
from nextplace.files.tables.times import is_time_of_day, paired_day

PathLike = str | os.PathLike[str]
T = TypeVar("T")

SITE_HEADERS = (
    *("site_id", "sensor", "sensor_id", "station", "station_id", "location_id", "counter", "counter_id", "antenna"),
    *("antenna_id", "cell", "cell_id", "square_id", "stop_id", "site_name", "sensor_name"),
    *("station_name", "counter_name", "location", "name", "address", "unit", "gate", "entrance", "detector", "id"),
)


def tables_with(
    path: PathLike,
    aliases: Aliases,
    columns: Columns | None,
    encoding: str | None,
    examine: Callable[[Table], T],
    account: Account,
) -> list[tuple[Table, T]]:
    """Each table of a file or folder with what `examine` makes of it."""
    known = known_headers(aliases, columns)
    with about(path):
        root = Path(path)
    return usable_tables(
        root, lambda file: tables_in(file, encoding, not is_role_list(columns), known), examine, account
    )


def require_roles(found: Mapping[str, Any], roles: list[str], headers: Any, setting: str | None) -> None:
    if missing := [role for role in roles if role not in found]:
        example = {role: role.upper() for role in roles}
        remedy = f"name them with the setting {setting} (in Python, columns={example})" if setting else "rename it"
        problem = f"no {missing[0]} column"
        raise OtherData(problem, f"found {problem} among the headers {listed_headers(headers)}; {remedy}.")


def site_labels(column: pd.Series) -> pd.Series:
    """Names as text, without the differences that cannot be seen: kinds of space, and ways to encode an accent."""
    codes, distinct = pd.factorize(column)
    names, is_none = read_ids(pd.Index(distinct), column.name)
    tidy = normalized(as_text(names), "NFC").str.replace("\u00a0", " ").where(~is_none)
    return pd.Series(tidy.array.take(codes, allow_fill=True), column.index, name=column.name)


def label_key(labels: Any) -> Any:
    """Names as they are matched between files, without what typing changes: case, width and a last full stop."""
    text = normalized(as_text(labels), "NFKC").str.strip(" .").str.casefold()
    # Spreadsheets drop the zeros in front of a code in one file, and keep them in a header of the other.
    return text.str.replace(r"^0+(\d+)$", r"\1", regex=True)


def dates_alone(column: pd.Series) -> bool:
    """Whether no value shows a time of day other than midnight."""
    if column.dtype.kind == "M":
        return bool((column == column.dt.normalize())[column.notna()].all())
    text = pd.Series(column.dropna().unique()).astype("str")
    return not (shows(text, r"\d:\d\d|^\d{9}") & ~shows(text, r"(?i)[ T](0?0:00(:00)?|12:00(:00)? ?am)\b")).any()


def clock_roles(frame: pd.DataFrame, found: Mapping[str, Any]) -> dict[str, Any]:
    """Of the headers found for `time`, `date` and `hour`, those that give each row's time, with any `timezone`."""
    time, date, hour = (found.get(role) for role in ("time", "date", "hour"))
    if time is not None and (date or hour) and is_time_of_day(frame[time]):
        time, hour = paired_day({"time": time, "date": date or hour}, frame), time
    if (time := next((name for name in (time, date, hour) if name is not None), None)) is None:
        return {}
    roles = {"date": time, "hour": hour} if hour not in (None, time) and dates_alone(frame[time]) else {"time": time}
    return roles | ({"timezone": found["timezone"]} if "timezone" in found else {})
