"""Formats of traces that are not plain tables, each turned into one: GPX, GeoLife, Google's exports and YJMob100K."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa

from nextplace.core.errors import InputError
from nextplace.files.tables.account import Account
from nextplace.files.tables.blocks import SUFFIXES, Table, TextFormat, as_frame, tables_in
from nextplace.files.tables.cells import parse_numbers
from nextplace.files.tables.delimited import Block
from nextplace.files.tables.geographic import head_of
from nextplace.files.tables.headers import header_key
from nextplace.files.tables.layout import Layout
from nextplace.files.tables.opening import open_bytes, open_text, split_name

TRACE_SUFFIXES = (*SUFFIXES, ".gpx", ".plt")
FIX = ["time_utc", "lat", "lon"]
RECORD = [*FIX, "accuracy", "deviceTag"]
VISIT = ["start", "end", "place", "lat", "lon"]
GEOLIFE = Layout(["lat", "lon", "zero", "altitude_ft", "days", "date_utc", "time_utc"], skipped=6)
YJMOB = ["uid", "d", "t", "x", "y"]
YJMOB_DAY_0, YJMOB_MASKED = np.datetime64("2001-01-01", "us"), 999
NOT_A_VISIT = "of the Timeline that are journeys, or visits inside another visit"
# What a Google export begins with.
RECORDS = rb'"locations"\s*:\s*\['
TIMELINE = rb'"(semanticSegments|timelineObjects|rawSignals|topCandidate|timelinePath)"\s*:'


def trace_tables(
    path: Path, encoding: str | None, header: bool, known: Collection[str], account: Account
) -> list[Table]:
    """The tables of one file of traces. Entries that are no rows of them go into the account."""
    suffix = split_name(path)[1]
    if suffix == ".plt":
        return [TextFormat(encoding, ",", GEOLIFE, tidy=True).table(path)]
    if suffix == ".gpx":
        return [_whole(path, FIX, partial(_gpx, path, encoding), account)]
    if suffix == ".json":
        head = head_of(path).replace(b"\0", b"")
        if re.search(RECORDS, head[:100]):
            return [_whole(path, RECORD, partial(_google, path, encoding, _records), account)]
        if re.search(TIMELINE, head) and b"timelineEdits" not in head:
            return [_whole(path, VISIT, partial(_google, path, encoding, _visits), account)]
    tables = tables_in(path, encoding, header, known)
    return [_yjmob(it, account) if list(map(header_key, it.names)) == YJMOB else it for it in tables]


def _whole(
    path: Path, headers: list[str], load: Callable[[], tuple[list[Any], Counter[str]]], account: Account
) -> Table:
    """A table that is parsed in one go, when it is wanted. However often that is, what it leaves out counts once."""

    @cache
    def count(left_out: tuple[tuple[str, int], ...]) -> None:
        account.left_out.update(dict(left_out))

    def read(names: list[str]) -> Iterator[Block]:
        rows, left_out = load()
        count(tuple(left_out.items()))
        cells = [[None if row[i] is None else str(row[i]) for row in rows] for i in map(headers.index, names)]
        table = pa.table([pa.array(column, pa.large_string()) for column in cells], names)
        yield table, pd.RangeIndex(1, len(rows) + 1, name="entry")

    return Table(path, headers, read)


def _gpx(path: Path, encoding: str | None) -> tuple[list[Any], Counter[str]]:
    """The points of the tracks. Routes and waypoints are plans and bookmarks, not a trace."""
    try:
        with open_text(path, encoding) if encoding else open_bytes(path) as source:
            gpx = ElementTree.parse(source)
    except ElementTree.ParseError as error:
        raise InputError(f"this is not well-formed GPX ({error}).") from None
    except (ValueError, LookupError):  # An encoding that the XML parser lacks.
        raise UnicodeError from None
    points = gpx.findall("{*}trk/{*}trkseg/{*}trkpt")
    others = {"that are waypoints or routes, not a track": len(gpx.findall("{*}wpt") + gpx.findall("{*}rte/{*}rtept"))}
    times = (next((it.text for it in point if it.tag.rpartition("}")[2] == "time"), None) for point in points)
    return [(time, it.get("lat"), it.get("lon")) for time, it in zip(times, points, strict=True)], Counter(others)


def _google(path: Path, encoding: str | None, rows_of: Callable[[Any], list[Any]]) -> tuple[list[Any], Counter[str]]:
    try:
        with open_text(path, encoding) as source:
            rows = rows_of(json.load(source))
    except json.JSONDecodeError as error:
        raise InputError(f"this is not well-formed JSON ({error}).") from None
    except UnicodeError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError("this JSON is neither Google's Records.json nor a Timeline export; save it as CSV.") from None
    return list(filter(None, rows)), Counter({NOT_A_VISIT: rows.count(None)})


def _records(export: Any) -> list[Any]:
    return [
        (it.get("timestamp", it.get("timestampMs")), *_e7(it), it.get("accuracy"), it.get("deviceTag"))
        for it in export["locations"]
    ]


def _e7(entry: dict[str, Any]) -> list[float | None]:
    """Some exports hold negative coordinates as unsigned 32-bit numbers."""
    scaled = entry.get("latitudeE7"), entry.get("longitudeE7")
    return [None if e7 is None else ((int(e7) + 2**31) % 2**32 - 2**31) / 1e7 for e7 in scaled]


def _visits(export: Any) -> list[Any]:
    """From iOS, from Android, or from a month of Takeout's Semantic Location History."""
    if "timelineObjects" in export:
        return [_takeout_visit(it["placeVisit"]) if "placeVisit" in it else None for it in export["timelineObjects"]]
    return list(map(_visit, export if isinstance(export, list) else export["semanticSegments"]))


def _takeout_visit(visit: dict[str, Any]) -> tuple[Any, ...]:
    span, place = visit["duration"], visit.get("location", {})
    start, end = (span.get(f"{side}Timestamp", span.get(f"{side}TimestampMs")) for side in ("start", "end"))
    return start, end, place.get("placeId"), *_e7(place)


def _visit(segment: dict[str, Any]) -> tuple[Any, ...] | None:
    start, end, visit = segment["startTime"], segment["endTime"], segment.get("visit")
    if not visit or int(visit.get("hierarchyLevel", 0)) > 0:
        return None
    place = visit.get("topCandidate", {})
    position = place.get("placeLocation", ",")  # iOS: "geo:52.5,13.4". Android: {"latLng": "52.5°, 13.4°"}.
    lat, lon = (position["latLng"] if isinstance(position, dict) else position).removeprefix("geo:").split(",")
    return start, end, place.get("placeId", place.get("placeID")), lat, lon


def _yjmob(table: Table, account: Account) -> Table:
    """A person, a day, a half hour and a cell of a grid. The publisher withholds the dates and the grid's position."""
    account.notes.append("This is YJMob100K's layout, whose dates are withheld: day 0 is set to 2001-01-01.")

    def read(names: list[str]) -> Iterator[Block]:
        for block, lines in table.read(table.names):
            frame = as_frame([(block, lines)])
            day, half_hour, x, y = (parse_numbers(frame[name]) for name in table.names[1:])
            cell = x.astype("Int64").astype("str") + "," + y.astype("Int64").astype("str")
            time = YJMOB_DAY_0 + pd.to_timedelta(30 * (48 * day + half_hour), "min")
            columns = {"uid": block.column(0), "time": time, "place": cell.mask(x == YJMOB_MASKED)}
            yield pa.table(columns).select(names), lines

    return replace(table, names=["uid", "time", "place"], read=read, text=None)
