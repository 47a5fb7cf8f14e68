"""Reading people's traces into one frame."""

from typing import Any

import numpy as np
import pandas as pd

from nextplace.core.errors import InputError
from nextplace.core.progress import track
from nextplace.files.tables.cells import as_text
from nextplace.files.tables.headers import Columns
from nextplace.files.tables.ids import n_lookalikes
from nextplace.files.traces.batches import Options, TraceReader
from nextplace.files.traces.cleaning import Rules, clean, lone_years, to_frame
from nextplace.files.traces.conversion import NO_PLACE
from nextplace.files.traces.roles import Kind, kind_from_roles
from nextplace.files.traces.rows import Rows, concatenate, n_rows, separate_runs


def read_traces(
    path: Any,
    tz: str | None = None,
    columns: Columns | None = None,
    *,
    date_order: str | None = None,
    encoding: str | None = None,
    max_accuracy_m: float | None = None,
    max_speed_m_s: float | None = None,
) -> pd.DataFrame:
    """Read people's positions from a file, a folder or a data frame.

    Parameters
    ----------
    path
        Text, Parquet, Feather, a workbook, a layer of points, GPX or a Google export; a folder of such files; or a
        frame from pandas, Polars, GeoPandas, trackintel or scikit-mobility. With no column of ids, people are named
        after their folders, files or sheets.
    tz
        The local zone, such as `"Europe/London"`; None is UTC. Times without an offset are read in it, unless their
        format, their header or a column names another.
    columns
        For headers that are not recognised, `{role: header}`; a position from 0 may stand for a header, and None
        leaves a role out. With no header, the role of each column, with `"-"` for an unused one. The main roles are
        `user`, `time`, `date`, `start`, `end`, `lat`, `lon` and `place`; the manual lists the rest.
    date_order
        `"dmy"`, `"mdy"` or `"ymd"`, needed only if the dates could be read in more than one way.
    encoding
        For text that is not UTF-8.
    max_accuracy_m, max_speed_m_s
        Drop fixes with a worse stated accuracy, or that could only be reached faster.

    Returns
    -------
    DataFrame
        `user`, then `time` or `start` and `end`, then `lat` and `lon` or `place` or both; or just `user` and `place`.
        It is sorted by user and time, with times in `tz` and ids as they were typed. Its `attrs` account for the read:
        `rows_read`, `dropped` (rows, by reason), `skipped` (files and sheets, by reason) and `notes` (the columns'
        roles, the unused columns, and the format and zone of the times).

    Examples
    --------
    >>> log = pd.DataFrame({"uid": "ann", "Time (UTC)": ["31/01/2024 09:30"], "lat": 35.7, "lng": 139.7})
    >>> nxp.read_traces(log, tz="Asia/Tokyo")
      user                      time   lat    lon
    0  ann 2024-01-31 18:30:00+09:00  35.7  139.7
    """
    reader = TraceReader(path, Options(tz, columns, date_order, encoding, max_accuracy_m, max_speed_m_s))
    runs = separate_runs(list(track(reader, "Reading")))
    rules, users = rules_for(reader), reader.users.index
    with reader.named_errors():
        parts = [clean(concatenate(runs.pop()), rules, reader.account.dropped) for _ in range(len(runs))]
    traces = to_frame(in_order_of(users, parts), tz, users, reader.places.index)
    traces.attrs = reader.account.attrs()
    return traces


def kind_of(traces: pd.DataFrame) -> Kind:
    """Name the kind of rows that a frame holds.

    Parameters
    ----------
    traces
        A frame from `read_traces`.

    Returns
    -------
    str
        `"fixes"` have a `time`, `lat` and `lon`; `"records"` a `time` and a `place`; `"visits"` a `start` and an
        `end`; and `"symbols"` only a `place`.

    Examples
    --------
    >>> nxp.kind_of(pd.DataFrame({"user": "ann", "place": ["home", "work"]}))
    'symbols'
    """
    return kind_from_roles(traces.columns)


def rules_for(reader: TraceReader) -> Rules:
    """The rules for cleaning the rows of a reader that has finished, unless most of them could not be used."""
    account = reader.account
    n_usable, left_out = account.rows_read - account.dropped.total(), +(account.dropped + account.left_out)
    with reader.named_errors():
        if reader.account.dropped[NO_PLACE] > n_usable and "lat" in reader.columns:
            raise InputError(
                "most rows name no place; to find places from the coordinates instead, give --columns place= "
                "(in Python, columns={'place': None})."
            )
        if left_out and not n_usable:
            causes = ", ".join(f"{n:,} {reason}" for reason, n in left_out.most_common())
            raise InputError(f"no row can be used: {causes}.")
    for what, ids in (("people", reader.users), ("places", reader.places)):
        if n_alike := n_lookalikes(ids.index):
            account.notes.append(f"{n_alike:,} ids of {what} differ only in case or a full stop, and are kept apart.")
    places = as_text(reader.places.index)
    place_ranks = np.argsort(places.argsort() if len(places) else [])
    lone = lone_years(reader.rows_by_year)
    last_year = max(set(reader.rows_by_year) - set(lone), default=1970)
    return Rules(reader.options.tz, reader.options.max_speed_m_s, lone, last_year, place_ranks)


def in_order_of(users: pd.Index, parts: list[Rows]) -> Rows:
    """Copy clean parts, which share nobody, into new arrays in order of the people's ids."""
    sizes = [np.bincount(part["user"]) for part in parts]
    totals, order = np.zeros(len(users), np.int64), users.argsort()
    for size in sizes:
        totals[: len(size)] += size
    starts = np.empty_like(totals)
    starts[order] = np.cumsum(totals[order]) - totals[order]
    rows = {name: np.empty(totals.sum(), column.dtype) for name, column in parts[0].items()}
    for part, size in zip(parts, sizes, strict=True):
        shift = starts[: len(size)] - (np.cumsum(size) - size)
        positions = np.repeat(shift, size) + np.arange(n_rows(part))
        for name, column in part.items():
            rows[name][positions] = column
    return rows
