"""A pass over the files of a trace, in batches of bounded size, with an account of what was read."""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.files.tables.account import Account
from nextplace.files.tables.blocks import Table, as_columns, as_frame, require_distinct
from nextplace.files.tables.dates import distinct_dates, settle_order
from nextplace.files.tables.delimited import Block
from nextplace.files.tables.headers import Columns
from nextplace.files.tables.local_times import zone_name
from nextplace.files.tables.opening import about, codec_name
from nextplace.files.tables.small_files import parsed_together
from nextplace.files.traces.conversion import Converter, Reasons, Stretch
from nextplace.files.traces.roles import asked_roles, columns_of, find_roles, with_people
from nextplace.files.traces.rows import TIME_ROLES, Rows, drop, n_rows, select
from nextplace.files.traces.survey import Source, survey
from nextplace.files.traces.unused import check_unused

# Some blocks of tables with the same columns, so that thousands of small files cost little more than one large.
Batch = list[tuple[Source, Block]]

FRAME_OWNER = "1"
BATCH_ROWS = 1 << 18
SAMPLE_ROWS = 50_000


@dataclass(frozen=True)
class Options:
    """The options of `read_traces`, checked."""

    tz: str | None = None
    columns: Columns | None = None
    date_order: str | None = None
    encoding: str | None = None
    max_accuracy_m: float | None = None
    max_speed_m_s: float | None = None

    def __post_init__(self) -> None:
        zone_name(self.tz)
        codec_name(self.encoding)
        for name in ("max_accuracy_m", "max_speed_m_s"):
            limit = getattr(self, name)
            if limit is not None and not (pd.api.types.is_number(limit) and limit > 0):
                raise InputError(f"{name} must be a number above zero, not {limit!r}.")


class TraceReader:
    """Iterate once for batches of `Rows`, at least one. The attributes then describe everything that was read."""

    def __init__(self, source: Any, options: Options) -> None:
        if isinstance(source, str | os.PathLike):
            self.source = Path(source).expanduser()
        elif isinstance(source, pd.DataFrame) or hasattr(source, "__arrow_c_stream__"):
            self.source = source
        else:
            raise InputError(f"Traces are read from a path or a data frame, not a {type(source).__name__}.")
        self.options, self.account = options, Account()
        self.rows_by_year: Counter[int] = Counter()
        self.columns: list[str] = []
        self._sources: list[Source] = []  # Filled in place, before any date is read.
        self._checked: set[tuple[Any, ...]] = set()
        date_order = options.date_order or cache(partial(_date_order, self._sources))
        self._converter = Converter(self.account, options.tz, options.max_accuracy_m, date_order)
        self.users, self.places = self._converter.users, self._converter.places

    def __iter__(self) -> Iterator[Rows]:
        if not isinstance(self.source, Path):
            yield self._read_frame(self.source)
            return
        self._sources += survey(self.source, self.options.columns, self.options.encoding, self.account)
        self._converter.has_devices = any("device" in it.roles or it.piece is not None for it in self._sources)
        if any("user" not in source.roles for source in self._sources):
            self.account.notes.append("No column gives ids, so people are named after their folders, files or sheets.")
        yield from map(self._read_batch, _read_ahead(_batches(self._sources)))

    def named_errors(self) -> Any:
        """A context in which errors start with the source's path."""
        return about(self.source) if isinstance(self.source, Path) else nullcontext()

    def _read_batch(self, batch: Batch) -> Rows:
        table, roles, *_ = batch[0][0]
        try:
            with about(table.path):
                stretches = [Stretch(source.owner, source.piece or 0, len(lines)) for source, (_, lines) in batch]
                rows, reasons = self._rows(as_columns([block for _, block in batch]), roles, stretches, table.crs)
                if tuple(table.headers) not in self._checked and n_rows(rows):
                    self._checked.add(tuple(table.headers))
                    filled, n_first = next((source.table, len(lines)) for source, (_, lines) in batch if len(lines))
                    unused = [name for name in table.headers if name not in roles.values()]
                    first = (as_columns([block]) for block in filled.blocks(unused) if len(block[0]))
                    self._check(next(first) if unused else {}, select(rows, slice(n_first)), roles)
                return self._usable(rows, reasons)
        except InputError:
            if table.path != batch[-1][0].table.path:  # Go through the files one by one, to name the one at fault.
                for piece in batch:
                    self._read_batch([piece])
            raise

    def _read_frame(self, frame: Any) -> Rows:
        if not isinstance(frame, pd.DataFrame):
            frame = as_frame([(pa.table(frame), pd.RangeIndex(len(frame), name="row"))])
        geometry = getattr(frame, "active_geometry_name", None)
        levels = [name for name in frame.index.names if name not in (None, "id", "row", *frame.columns)]
        frame = pd.DataFrame(frame).reset_index(levels).reset_index(drop=True)
        require_distinct(frame.columns)
        roles = find_roles(list(frame.columns), self.options.columns, geometry)
        roles = with_people(roles, frame.columns, asked_roles(self.options.columns), is_alone=True)
        self._converter.has_devices = "device" in roles
        crs = getattr(frame[roles["geometry"]].array, "crs", None) if "geometry" in roles else None
        rows, reasons = self._rows(frame, roles, [Stretch(FRAME_OWNER, 0, len(frame))], crs)
        self._check({name: frame[name] for name in frame if name not in roles.values()}, rows, roles)
        return self._usable(rows, reasons)

    def _rows(self, by_header: Any, roles: dict[str, Any], stretches: list[Stretch], crs: Any) -> tuple[Rows, Reasons]:
        self.columns = columns_of(roles)
        if self.options.max_speed_m_s and not {"time", "lat"} <= set(self.columns):
            raise InputError("max_speed_m_s needs rows with a time and coordinates.")
        return self._converter.rows({role: by_header[header] for role, header in roles.items()}, stretches, crs)

    def _check(self, unused: dict[Any, pd.Series], rows: Rows, roles: dict[str, Any]) -> None:
        self.account.use(roles, [name for name in unused if not str(name).startswith("(column ")])
        first = slice(min(n_rows(rows), SAMPLE_ROWS, *map(len, unused.values())))
        sample = {name: column.iloc[first] for name, column in unused.items()}
        alone = len({source.owner for source in self._sources}) <= 1
        if first.stop:
            check_unused(sample, select(rows, first), roles, asked_roles(self.options.columns), alone)

    def _usable(self, rows: Rows, reasons: Reasons) -> Rows:
        self.account.rows_read += n_rows(rows)
        rows = drop(rows, reasons, self.account.dropped)
        if (times := rows.get("time", rows.get("start"))) is not None and len(times):
            self.rows_by_year.update(_rows_by_year(times))
        return rows


def _rows_by_year(times: NDArray[np.datetime64]) -> dict[int, int]:
    ticks = times.view(np.int64)
    first, last = np.array([ticks.min(), ticks.max()]).astype(times.dtype).astype("datetime64[Y]")
    years = np.arange(first, last + 1)
    if len(years) == 1:
        return {int(first.astype(int)) + 1970: len(times)}
    counts = np.bincount(np.searchsorted(years.astype(times.dtype).view(np.int64), ticks, side="right") - 1)
    return {int(year) + 1970: int(n) for year, n in zip(years.astype(int), counts, strict=True) if n}


def _with_tables(sources: list[Source]) -> Iterator[tuple[Source, Table]]:
    return zip(sources, parsed_together([source.table for source in sources]), strict=True)


def _batches(sources: list[Source]) -> Iterator[tuple[Batch, bool]]:
    """Each batch, and whether more follow."""
    batch: Batch = []
    size, layout = 0, None
    for source, table in _with_tables(sources):
        with about(table.path):
            for block in table.blocks(dict.fromkeys(source.roles.values())):
                own = table.headers, table.crs, block[0].schema
                if batch and (size >= BATCH_ROWS or own != layout):
                    yield batch, True
                    batch, size = [], 0
                batch.append((source, block))
                size, layout = size + len(block[0]), own
    yield batch, False


def _read_ahead(batches: Iterator[tuple[Batch, bool]]) -> Iterator[Batch]:
    """Fetch each batch while the one before is being worked on. Arrow reads without the GIL."""
    batch, has_more = next(batches)
    with ThreadPoolExecutor(1) as pool:
        while has_more:
            coming = pool.submit(next, batches)
            yield batch
            batch, has_more = coming.result()
    yield batch


def _date_order(sources: list[Source]) -> str | None:
    """The one order that the dates of all the files allow. It takes a pass of its own."""
    dates = []
    for (_, roles, *_), table in _with_tables(sources):
        headers = [roles[role] for role in (*TIME_ROLES, "date", "end_date") if role in roles]
        name = f"{table.path} {table.sheet or ''}".strip() if len(sources) > 1 else ""
        with about(table.path):
            for block in table.blocks(dict.fromkeys(headers)):
                dates += [(name, distinct_dates(column)) for column in as_columns([block]).values()]
    return settle_order(dates) if dates else None
