"""The one table reader, shared by traces, attributes, counts and sites."""

import os
from collections.abc import Callable, Collection, Iterator
from datetime import datetime, timedelta
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nextplace.errors import InputError
from nextplace.files.delimited import Block, delimited_blocks, sniff
from nextplace.files.layout import SAMPLE_ROWS, find_layout, unnamed
from nextplace.files.opening import about, open_bytes, split_name

PARQUET = (".parquet", ".pq", ".parq")
SHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
PARQUET_BATCH_ROWS = 1 << 21

# Given a table's headers, returns those that are worth reading.
Choice = Callable[[list[str]], Collection[str]]


def read_table(
    path: str | os.PathLike[str], *, encoding: str | None = None, header: bool = True, known: Collection[str] = ()
) -> pd.DataFrame:
    """Read delimited text (plain or compressed), Parquet, or the first sheet of a workbook that holds anything.

    Parquet keeps its types. Every other value stays text as typed, without the spaces around it, and a blank is
    missing: see `parse_numbers` and `parse_times`. Titles, blank rows and empty unnamed columns are left out. The
    index is each row's line in the file. `known` (from `known_headers`) helps to tell the header from a title.
    """
    with about(path):
        table = pd.concat(table_batches(Path(path), encoding, header, known))
    empty = [name for i, name in enumerate(table) if header and name == unnamed(i) and table[name].isna().all()]
    labels = {name: dtype.categories.dtype for name, dtype in table.dtypes.items() if dtype == "category"}
    return table.drop(columns=empty).astype(labels)


def table_batches(
    path: Path, encoding: str | None, header: bool, known: Collection[str], choose: Choice = list
) -> Iterator[pd.DataFrame]:
    """Yield the table of `read_table` in pieces of bounded size, at least one. Parquet's text may be categorical."""
    if path.is_dir():
        raise InputError("this is a folder, and one table is needed.")
    suffix = split_name(path)[1]
    if suffix in PARQUET:
        yield from _parquet_batches(path, choose)
        return
    if suffix in SHEETS:
        names, blocks = _sheet(path, header, known)
    else:
        separator, layout = sniff(path, encoding, header, known)
        names, blocks = layout.names, delimited_blocks(path, encoding, separator, layout)
    chosen = list(choose(names))
    for table, lines in blocks:
        yield _tidy(table.select(chosen), lines)


def _tidy(table: pa.Table, lines: np.ndarray) -> pd.DataFrame:
    """Trim the values, and leave out blank rows and the repeated headers of files that were joined."""
    cells = {name: _trimmed(table[name]) for name in table.column_names}
    blank = reduce(pc.and_, map(pc.is_null, cells.values()))
    repeated = reduce(pc.and_kleene, (pc.equal(cell, name) for name, cell in cells.items())).fill_null(False)
    frame = pd.DataFrame({name: pd.array(cell, "str") for name, cell in cells.items()}, pd.Index(lines, name="line"))
    unwanted = pc.or_(blank, repeated)
    return frame[~unwanted.to_numpy()] if pc.any(unwanted).as_py() else frame


def _trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = pc.utf8_trim_whitespace(cells)
    blank = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(blank, None, cells) if pc.any(blank).as_py() else cells


def _parquet_batches(path: Path, choose: Choice) -> Iterator[pd.DataFrame]:
    import pyarrow.parquet as pq

    schema = pq.read_schema(path)
    chosen = list(choose([name for name in schema.names if not _is_row_number(schema.field(name))]))
    text = [name for name in chosen if schema.field(name).type in (pa.string(), pa.large_string())]
    with pq.ParquetFile(path, read_dictionary=text) as file:
        batches = file.iter_batches(PARQUET_BATCH_ROWS, columns=chosen, use_threads=False)
        first = 1
        for batch in batches if file.metadata.num_rows else [schema.empty_table().select(chosen)]:
            frame = batch.to_pandas(
                ignore_metadata=True, split_blocks=True, date_as_object=False, integer_object_nulls=True
            )
            frame.index = pd.RangeIndex(first, first + len(frame), name="row")
            first += len(frame)
            yield frame


def _is_row_number(field: pa.Field) -> bool:
    return field.name.startswith("__index_level_") and pa.types.is_integer(field.type)


def _sheet(path: Path, header: bool, known: Collection[str]) -> tuple[list[str], Iterator[Block]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with open_bytes(path) as source, CalamineWorkbook.from_filelike(source) as book:
            sheets = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names]
    except CalamineError as error:
        raise InputError(f"the workbook cannot be read ({error}).") from None
    tables = [[list(map(_cell_text, row)) for row in sheet] for sheet in sheets if sheet] or [[]]
    layouts = [find_layout(rows[:SAMPLE_ROWS], header, known) for rows in tables]
    best = max(layouts, key=lambda layout: layout.recognised)
    # A table too long for one sheet, or kept as a sheet a month, goes on under the same header.
    blocks = []
    for rows, layout in zip(tables, layouts, strict=True):
        if layout.names == best.names:
            body = rows[layout.skipped :]
            cells = {name: pa.array([row[i] for row in body], pa.large_string()) for i, name in enumerate(best.names)}
            blocks.append((pa.table(cells), np.arange(layout.skipped, len(rows)) + 1))
    return best.names, iter(blocks)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime):  # Sheets hold times as fractions of a day, good to a millisecond.
        return (cell + timedelta(microseconds=500)).isoformat(" ", "milliseconds")
    return str(cell)
