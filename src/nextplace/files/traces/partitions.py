"""Traces of any size, divided into parts that each hold whole people and fit in memory."""

import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from io import BufferedRandom
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.columns import spans
from nextplace.core.errors import InputError
from nextplace.core.labels import run_bounds
from nextplace.core.progress import track
from nextplace.files.traces.batches import TraceReader
from nextplace.files.traces.cleaning import Rules, clean, to_frame
from nextplace.files.traces.reading import in_order_of, rules_for
from nextplace.files.traces.rows import Rows, concatenate, n_rows, select, separate_runs

MEMORY_ROWS = 12_000_000  # With more, the rows wait on disk.
PART_ROWS = 2_000_000

# Loads a part: its clean rows, and the number of rows dropped from it for each reason.
Part = Callable[[], tuple[Rows, Counter[str]]]


@contextmanager
def partitioned(reader: TraceReader) -> Iterator[list[Part]]:
    """Read everything once, and give at least one part. Parts can be loaded repeatedly, and from several threads."""
    batches, held = track(reader, "Reading"), []
    for batch in batches:
        held.append(batch)
        if reader.account.rows_read > MEMORY_ROWS:
            break
    else:
        rules = rules_for(reader)
        yield [cache(partial(_cleaned, partial(concatenate, run), rules)) for run in separate_runs(held)]
        return
    with _spilled(reader, chain((held.pop(0) for _ in range(len(held))), batches)) as parts:
        yield parts


def trace_groups(reader: TraceReader) -> Iterator[pd.DataFrame]:
    """The frame of `read_traces` in groups of whole people, at least one. The reader's account is then complete."""
    with _spilled(reader, track(reader, "Reading")) as parts:
        users = reader.users.index
        for part in track(parts, "Cleaning"):
            with reader.named_errors():
                rows, dropped = part()
            reader.account.dropped.update(dropped)
            yield from _by_hours(to_frame(in_order_of(users, [rows]), reader.options.tz, users, reader.places.index))


def _by_hours(traces: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A few fixes or visits can span years, and each of those hours becomes a row of a sequence."""
    if traces.empty or ("place" in traces.columns and "start" not in traces.columns):
        yield traces
        return
    start, end = spans(traces)
    bounds = run_bounds(traces["user"])
    hours = np.array((end[bounds[1:] - 1] - start[bounds[:-1]]) / pd.Timedelta("1h"))
    heads = bounds[np.unique((hours.cumsum() - hours) // PART_ROWS, return_index=True)[1]]
    for first, stop in pairwise([*heads, len(traces)]):
        yield traces.iloc[first:stop]


@contextmanager
def _spilled(reader: TraceReader, batches: Iterable[Rows]) -> Iterator[list[Part]]:
    """Parts that follow one another in the order of their people's ids."""
    # The file has no name, so nobody's positions are left behind even if the process is killed.
    with tempfile.TemporaryFile() as file:
        spill = Spill(file)
        for batch in batches:
            spill.add(batch)
        rules, n_parts = rules_for(reader), spill.divide(reader.users.index.argsort())
        yield [partial(_cleaned, partial(spill.read, part), rules) for part in range(n_parts)]


def by_people(rows: Rows, size: int) -> list[Rows]:
    """Cut clean rows into at least one piece, of whole people and about `size` rows."""
    cuts = np.searchsorted(rows["user"], rows["user"][size::size])
    bounds = [0, *np.unique(cuts[cuts > 0]), n_rows(rows)]
    return [select(rows, slice(first, stop)) for first, stop in pairwise(bounds)]


class Spill:
    """Batches in one file, column by column. Once all are there, each is put in order of its people's parts."""

    def __init__(self, file: BufferedRandom) -> None:
        self._file, self._lock = file, threading.Lock()
        self._dtypes: dict[str, np.dtype] = {}
        self._column_starts: list[dict[str, int]] = []
        self._part_bounds: list[list[int]] = []

    def add(self, rows: Rows) -> None:
        self._dtypes = {name: column.dtype for name, column in rows.items()}
        self._column_starts.append({name: self._write(column) for name, column in rows.items()})
        self._part_bounds.append([0, n_rows(rows)])

    def divide(self, users: NDArray[np.intp]) -> int:
        """Cut these codes, as they come, into parts of about `PART_ROWS` rows, and say how many there are."""
        batches, sizes = range(len(self._part_bounds)), np.zeros(len(users), np.int64)
        for batch in batches:
            np.add.at(sizes, self._column("user", [batch], 0), 1)
        ends, numbers = np.unique((sizes[users].cumsum() - 1).clip(0) // PART_ROWS, return_inverse=True)
        n_parts = max(len(ends), 1)
        part_of = np.empty(len(users), np.min_scalar_type(n_parts))
        part_of[users] = numbers
        for batch in batches:
            part = part_of[self._column("user", [batch], 0)]
            if (part[1:] < part[:-1]).any():
                order = np.argsort(part, kind="stable")
                part = part[order]
                for name, start in self._column_starts[batch].items():
                    column = self._column(name, [batch], 0)[order]
                    self._file.seek(start)
                    self._write(column)
            self._part_bounds[batch] = part.searchsorted(np.arange(n_parts + 1, dtype=part.dtype)).tolist()
        return n_parts

    def read(self, part: int) -> Rows:
        """The rows of a part. Each person's are in the order in which they were added."""
        return {name: self._column(name, range(len(self._part_bounds)), part) for name in self._dtypes}

    def _column(self, name: str, batches: Sequence[int], part: int) -> NDArray[Any]:
        bounds = {batch: self._part_bounds[batch][part : part + 2] for batch in batches}
        column, filled = np.empty(sum(stop - first for first, stop in bounds.values()), self._dtypes[name]), 0
        for batch, (first, stop) in bounds.items():
            with self._lock:
                self._file.seek(self._column_starts[batch][name] + first * column.itemsize)
                self._file.readinto(column[filled : filled + stop - first].view(np.uint8).data)
            filled += stop - first
        return column

    def _write(self, column: NDArray[Any]) -> int:
        start = self._file.tell()
        try:
            self._file.write(np.ascontiguousarray(column).view(np.uint8).data)
            self._file.flush()
        except OSError as error:
            raise InputError(f"{tempfile.gettempdir()}: {error.strerror}; set TMPDIR to a larger disk.") from None
        return start


def _cleaned(load: Callable[[], Rows], rules: Rules) -> tuple[Rows, Counter[str]]:
    dropped: Counter[str] = Counter()
    return clean(load(), rules, dropped), dropped
