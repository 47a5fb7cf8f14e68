"""Parsing many small text files in one go, since starting the parser takes longer than a thousand lines do."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from nextplace.core.errors import InputError
from nextplace.files.tables.blocks import Table, TextFormat, at_hand
from nextplace.files.tables.delimited import BLOCK_BYTES
from nextplace.files.tables.opening import COMPRESSED, DAMAGE, codec_name

SMALL_BYTES = BLOCK_BYTES // 4


def parsed_together(tables: list[Table]) -> Iterator[Table]:
    """The same tables in order, of which runs of small ones in one format have their rows at hand."""
    run: list[Table] = []
    n_lines: list[int] = []
    bodies = pa.BufferOutputStream()
    for table in tables:
        body = _body(table) if len(tables) > 1 else None
        if run and (body is None or table.text != run[0].text or bodies.tell() + len(body) > BLOCK_BYTES):
            yield from _with_rows(run, bodies.getvalue(), n_lines)
            run, bodies, n_lines = [], pa.BufferOutputStream(), []
        if body is None:
            yield table
        else:
            run.append(table)
            bodies.write(body)
            n_lines.append(_n_lines(body))
    if run:
        yield from _with_rows(run, bodies.getvalue(), n_lines)


def _body(table: Table) -> bytes | None:
    """The whole lines below the header, if the file is small, plain UTF-8, and has no quotes to join lines."""
    if table.text is None or table.path.suffix.lower() in COMPRESSED or codec_name(table.text.encoding) != "utf-8":
        return None
    try:
        data = table.path.read_bytes() if table.path.stat().st_size <= SMALL_BYTES else b""
        top = re.match(rb"(?:%b)?(?:[^\r\n]*(?>\r\n?|\n)){%d}" % (codecs.BOM_UTF8, table.text.layout.skipped), data)
        if not top or top.end() == len(data) or b'"' in data or "\0" in top[0].decode():
            return None
    except DAMAGE:
        return None
    return data[top.end() :] if data.endswith(b"\n") else data[top.end() :] + b"\n"


def _n_lines(body: bytes) -> int:
    data = np.frombuffer(body, np.uint8)
    feeds = data == ord("\n")
    n_lone_returns = np.count_nonzero((data[:-1] == ord("\r")) > feeds[1:]) if b"\r" in body else 0
    return int(np.count_nonzero(feeds) + n_lone_returns)


def _with_rows(tables: list[Table], bodies: pa.Buffer, n_lines: list[int]) -> Iterator[Table]:
    text: TextFormat = tables[0].text  # type: ignore[assignment]
    try:
        blocks = list(text._replace(layout=replace(text.layout, skipped=0)).read(bodies, text.layout.names))
    except (InputError, *DAMAGE):  # Read alone, the file at fault is named.
        yield from tables
        return
    rows, lines = pa.concat_tables(it for it, _ in blocks), np.concatenate([it for _, it in blocks])
    lines_before = np.cumsum([0, *n_lines])
    bounds = lines.searchsorted(lines_before, side="right")
    own = pd.Index(lines - (lines_before[:-1] - text.layout.skipped).repeat(np.diff(bounds)), name="line", copy=False)
    for table, (first, stop) in zip(tables, pairwise(bounds.tolist()), strict=True):
        yield replace(table, read=partial(at_hand, (rows.slice(first, stop - first), own[first:stop])))
