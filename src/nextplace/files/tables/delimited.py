"""Delimited text as batches of text columns. CleverCSV sniffs it, Arrow parses it, and `csv` reads ragged rows."""

import csv
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from statistics import median_low

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from nextplace.core.errors import InputError
from nextplace.files.tables.headers import header_key
from nextplace.files.tables.layout import SAMPLE_ROWS, Layout, find_layout
from nextplace.files.tables.opening import codec_name, open_bytes, open_text

SEPARATORS = "\t;,| "
SNIFFED_LINES = 40
MAX_COMMENTS = 1000
BLOCK_BYTES = 1 << 22

# Some rows of a table, and the line of the file that each came from.
Block = tuple[pa.Table, pd.Index]


def sniff(path: Path, encoding: str | None, header: bool, known: Collection[str]) -> tuple[str, Layout]:
    """Find a file's separator, and its table below any title."""
    with open_text(path, encoding) as stream:
        lines = []
        for line in stream:
            lines.append(line)
            if not line.startswith("#") or len(lines) > MAX_COMMENTS:
                break
        # The last of any comments at the top may be the header.
        lines = ["\n"] * (len(lines) - 2) + lines[-2:] + list(islice(stream, SAMPLE_ROWS))
    if any("\0" in line for line in lines):
        raise UnicodeError
    separator = _separator(lines, known)
    return separator, find_layout(_rows(lines, separator), header, known)


def delimited_blocks(path: Path | pa.Buffer, encoding: str | None, separator: str, layout: Layout) -> Iterator[Block]:
    """Yield the rows below the header, in one block or more. Short rows are padded; one too long is an error."""
    ragged: dict[int, str] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    schema, as_text = _text_columns(tuple(layout.names))
    with open_text(path, encoding) as stream:
        has_rows = any(islice(stream, layout.skipped, layout.skipped + 1))
    next_line = layout.skipped + 1
    with open_bytes(path) as source:
        # Arrow numbers the ragged rows only when it reads on one thread.
        reading = pa.csv.ReadOptions(
            use_threads=False,
            block_size=BLOCK_BYTES,
            skip_rows=layout.skipped,
            column_names=layout.names,
            encoding=codec_name(encoding),
        )
        parsing = pa.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        )
        batches = filter(len, pa.csv.open_csv(source, reading, parsing, as_text) if has_rows else [])
        # An empty table at the end carries any ragged rows that are left.
        for some in chain(([it] for it in batches), [[]]):
            batch = pa.Table.from_batches(some, schema)
            lines = pd.RangeIndex(next_line, next_line + len(batch) + len(ragged), name="line")
            if ragged:
                regular = lines[~lines.isin(list(ragged))][: len(batch)]
                last = (regular if len(batch) else lines)[-1]
                odd = [line for line in ragged if line <= last]
                rows = [_fitted(ragged.pop(line), line, separator, layout.names) for line in odd]
                lines, order = regular.append(pd.Index(odd, np.int64, name="line")).sort_values(return_indexer=True)
                batch = pa.concat_tables([batch, pa.Table.from_pylist(rows, schema)]).take(order)
            if len(batch):
                next_line = lines[-1] + 1
                _check_quotes(batch, lines, separator)
                yield batch, lines
    if next_line == layout.skipped + 1:
        yield schema.empty_table(), pd.RangeIndex(0, name="line")


@lru_cache
def _text_columns(names: tuple[str, ...]) -> tuple[pa.Schema, pa.csv.ConvertOptions]:
    schema = pa.schema([(name, pa.large_string()) for name in names])
    return schema, pa.csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True)


def _separator(lines: list[str], known: Collection[str]) -> str:
    # Expected headers on the first line leave no doubt, and sniffing takes longer than reading a small file.
    for separator in SEPARATORS:
        is_known = [header_key(cell) in known for row in _split(lines[:1], separator) for cell in row]
        if sum(is_known) >= 3 and (separator != " " or all(is_known)):
            return separator
    if "".join(lines[:1]).strip().casefold() in known:  # One column, whose values may hold spaces.
        return ","
    filled = [line for line in lines if line.strip()][:SNIFFED_LINES]
    sample = "".join(filled)
    # Beyond doubt too: a lone mark that every line has equally often, and too often to be a decimal comma.
    bare = "".join(filled[:1]).replace('"', "") + "".join(filled[1:])  # R and Arrow quote any header.
    if len(marks := [mark for mark in '\t;,|"' if mark in bare]) == 1 and marks[0] in SEPARATORS:
        n_marks, *others = {line.count(marks[0]) for line in filled}
        if not others and n_marks > max(2, filled[-1].count(" ") + 1):
            return marks[0]
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=list(SEPARATORS))
    if (sniffed := (dialect and dialect.delimiter) or ",") != " ":
        return sniffed
    # In a narrow table the spaces of `21 Mar 2019 19:00` outnumber the separators, so the header decides.
    return max(sniffed + SEPARATORS.strip(" "), key=lambda separator: _header_fit(filled, separator, known))


def _header_fit(lines: list[str], separator: str, known: Collection[str]) -> float:
    """The largest share of expected headers on a line that `separator` splits as it does the last lines."""
    rows = _rows(lines, separator)
    width = median_low(map(len, rows[len(rows) // 2 :]))
    n_known = [sum(header_key(cell) in known for cell in row) for row in rows if len(row) == width > 1]
    return max(n_known, default=0) / max(width, 1)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    lines = [line.strip() for line in lines] if separator == " " else lines
    # A quotation mark that is left open must not run on into the next line.
    runs = [[line] for line in lines] if '"' in "".join(lines) else [lines]
    return [row for run in runs for row in csv.reader(run, delimiter=separator, skipinitialspace=True)]


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    """Spaces split `2024-01-31 14:30` in two, so a header that is one name short gets `date` before the time's."""
    rows = _split(lines, separator)
    if separator != " ":
        return rows
    last = next((row for row in reversed(rows) if row), [])
    clocks = [i for i, cell in enumerate(last) if i and re.match(r"\d\d?:\d\d", cell)]
    for row in rows:
        if len(clocks) == 1 and len(row) == len(last) - 1 and not re.search(r"\d", "".join(row)):
            row.insert(clocks[0] - 1, "date")
    return rows


def _fitted(text: str, line: int, separator: str, names: list[str]) -> dict[str, str | None]:
    cells = [] if text.startswith(("#", "```")) or not text.strip() else _split([text], separator)[0]
    if any(cell.strip() for cell in cells[len(names) :]):
        raise InputError(
            f"line {line} has {len(cells)} values where the others have {len(names)}; "
            f"put quotes around any value that holds {separator!r}."
        )
    if text.count('"') % 2 and "\n" in text:
        raise InputError(f"a quotation mark on line {line} is never closed.")
    return {name: cell or None for name, cell in zip(names, cells, strict=False)}


def _check_quotes(batch: pa.Table, lines: pd.Index, separator: str) -> None:
    """A quotation mark left open in the last column makes one value of all the lines after it."""
    swallowed = (batch.column(-1)[-1].as_py() or "").splitlines()[1:]
    if swallowed and all(line.count(separator) >= batch.num_columns - 1 for line in swallowed if line):
        raise InputError(f"a quotation mark on line {lines[-1]} is never closed.")
