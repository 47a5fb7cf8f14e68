"""The tables of any file, in blocks of bounded size. Traces, attributes, counts and sites are all read from these."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nextplace.core.errors import InputError
from nextplace.core.parallel import thread_count
from nextplace.files.tables.account import OtherData
from nextplace.files.tables.cells import text_array
from nextplace.files.tables.delimited import Block, delimited_blocks, sniff
from nextplace.files.tables.geographic import LAYERS, geometry_in, is_geojson, layers
from nextplace.files.tables.layout import Layout, unnamed
from nextplace.files.tables.opening import about, split_name
from nextplace.files.tables.workbooks import WORKBOOKS, sheets

TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat")
PARQUET = (".parquet", ".pq", ".parq", ".geoparquet")
FEATHER = (".feather", ".arrow", ".ipc")
SUFFIXES = (*TEXT, *PARQUET, *FEATHER, *WORKBOOKS, *LAYERS, ".json")
NOT_READ = {
    suffix: name
    for name, suffixes in {
        "KML": ".kml .kmz",
        "Garmin's FIT or TCX": ".fit .tcx",
        "NMEA": ".nmea",
        "an SQL database": ".sqlite .sqlite3 .db .duckdb .mdb .accdb .sql",
        "R's own format": ".rds .rdata .rda",
        "Stata, SPSS or SAS": ".dta .sav .sas7bdat",
        "HDF5, NetCDF or MATLAB": ".h5 .hdf5 .nc .mat",
        "a Python pickle or NumPy array": ".pkl .pickle .npy .npz",
        "ORC or Avro": ".orc .avro",
        "JSON that is neither GeoJSON nor Google's location history": ".json",
        "JSON Lines": ".jsonl .ndjson",
        "XML or HTML": ".xml .html .htm",
        "a PDF, Word or Numbers document": ".pdf .doc .docx .numbers",
        "a tar, 7z or RAR archive": ".tar .tgz .7z .rar",
    }.items()
    for suffix in suffixes.split()
}
STRINGS = (pa.large_string(), pa.string(), pa.string_view())
FOOTER = r"[^\W\d]+: |[*©]"
PARQUET_BLOCK_ROWS = 1 << 21


@dataclass(frozen=True, eq=False)
class Table:
    """A file's table, or that of one of its sheets or layers. `read` gives the named columns, in one block or more.

    `geometry` is the header of the column of shapes, if the file declares one, and `crs` its reference system.
    """

    path: Path
    names: list[str]
    read: Callable[[list[str]], Iterable[Block]]
    sheet: str | None = None
    geometry: str | None = None
    crs: str | None = None
    text: "TextFormat | None" = None
    partitions: dict[str, str | None] = field(default_factory=dict)

    @property
    def headers(self) -> list[str]:
        return [*self.names, *(name for name in self.partitions if name not in self.names)]

    def blocks(self, headers: Collection[str]) -> Iterator[Block]:
        for block, lines in self.read([name for name in headers if name in self.names]):
            for name in (name for name in headers if name not in self.names):
                block = block.append_column(name, pa.repeat(pa.scalar(self.partitions[name], pa.string()), len(block)))
            yield block, lines

    def frame(self) -> pd.DataFrame:
        """The whole table, without blank rows or empty unnamed columns. The index is each row's line in the file.

        Typed files keep their types. Every other value is text as typed, without the spaces around it.
        """
        with about(self.path):
            frame = as_frame(list(self.blocks(self.headers))).dropna(how="all")
        # A line of words below the table, such as its source, is like a title above it.
        while (
            len(frame) > 1 < frame.shape[1]
            and frame.iloc[-1, 1:].isna().all()
            and re.match(FOOTER, str(frame.iat[-1, 0]))
        ):
            frame = frame.iloc[:-1]
        frame.attrs["separator"] = self.text and self.text.separator
        empty = [name for i, name in enumerate(frame) if name == unnamed(i) and frame[name].isna().all()]
        labels = {name: dtype.categories.dtype for name, dtype in frame.dtypes.items() if dtype == "category"}
        frame = frame.drop(columns=empty) if empty and self.names[:2] != [unnamed(0), unnamed(1)] else frame
        return frame.astype(labels) if labels else frame


class TextFormat(NamedTuple):
    """How a text file is parsed. Unless it is `tidy` already, blank rows and repeated headers are left out."""

    encoding: str | None
    separator: str
    layout: Layout
    tidy: bool = False

    def table(self, path: Path) -> Table:
        return Table(path, self.layout.names, partial(self.read, path), text=self)

    def read(self, source: Path | pa.Buffer, names: list[str]) -> Iterator[Block]:
        blocks = delimited_blocks(source, self.encoding, self.separator, self.layout)
        return ((rows.select(names), lines) for rows, lines in blocks) if self.tidy else _selected(blocks, names)


def tables_in(path: Path, encoding: str | None = None, header: bool = True, known: Collection[str] = ()) -> list[Table]:
    """The tables of one file, at least one. `known` (from `known_headers`) helps to tell a header from a title."""
    suffix = split_name(path)[1]
    if suffix in PARQUET:
        return [_parquet(path)]
    if suffix in FEATHER:
        return [_feather(path)]
    if suffix in WORKBOOKS:
        found = sheets(path, header, known)
        return [Table(path, block[0].column_names, partial(_selected, [block]), sheet) for sheet, block in found]
    if suffix in LAYERS or (suffix == ".json" and is_geojson(path)):
        return [in_memory(path, rows, *details) for rows, *details in layers(path, encoding)]
    if name := NOT_READ.get(suffix):
        raise OtherData(f"{name} is not read", f"this is {name}, which is not read; save the data as CSV or Parquet.")
    return [TextFormat(encoding, *sniff(path, encoding, header, known)).table(path)]


def in_memory(
    path: Path, rows: pa.Table, sheet: str | None = None, geometry: str | None = None, crs: str | None = None
) -> Table:
    lines = pd.RangeIndex(1, len(rows) + 1, name="row")
    return Table(path, _names(rows.schema), partial(at_hand, (rows, lines)), sheet, geometry, crs)


def at_hand(block: Block, names: list[str]) -> list[Block]:
    return [(block[0].select(names), block[1])]


def as_columns(blocks: list[Block]) -> dict[str, pd.Series]:
    """Join blocks with the same columns, and trim their text. Parquet's text is categorical."""
    table, lines = blocks[0]
    if len(blocks) > 1:
        table, lines = pa.concat_tables(it for it, _ in blocks), lines.append([it for _, it in blocks[1:]])
    require_distinct(table.column_names)
    return {name: _series(cells, lines, name) for name, cells in zip(table.column_names, table.columns, strict=True)}


def require_distinct(headers: Collection[object]) -> None:
    if repeated := [name for name, n in Counter(headers).items() if n > 1]:
        raise InputError(f"The frame has two columns named {repeated[0]!r}.")


def as_frame(blocks: list[Block]) -> pd.DataFrame:
    return pd.DataFrame(as_columns(blocks), copy=False)


def _series(cells: pa.ChunkedArray, lines: pd.Index, name: str) -> pd.Series:
    if cells.type in STRINGS:
        return pd.Series(text_array(_trimmed(cells)), lines, name=name, copy=False)
    if pa.types.is_dictionary(cells.type) and cells.type.value_type in STRINGS:  # Arrow would make an object of each.
        coded = cells.cast(pa.dictionary(pa.int32(), pa.large_string())).combine_chunks()
        labels, codes = pd.Index(text_array(coded.dictionary), copy=False), coded.indices.fill_null(-1).to_numpy()
        if labels.hasnans or not labels.is_unique:  # Arrow allows both, and pandas neither.
            return _series(cells.cast(pa.large_string()), lines, name)
        return pd.Series(pd.Categorical.from_codes(codes, labels, validate=False), lines, name=name, copy=False)
    column = cells.to_pandas(date_as_object=False, integer_object_nulls=True, use_threads=False)
    column.index, column.name = lines, name
    return column


def _selected(blocks: Iterable[Block], names: list[str]) -> Iterator[Block]:
    """Leave out blank rows, and the repeated headers of files that were joined."""
    for table, lines in blocks:
        is_header = pc.equal(table.column(0), pa.scalar(table.column_names[0], pa.large_string()))
        if has_header := pc.any(is_header).as_py():
            is_header = pc.and_(is_header, pc.equal(table.columns[:2][-1], table.column_names[:2][-1]))
        if has_header or all(column.null_count for column in table.columns):
            wanted = pc.and_not(reduce(pc.or_, map(pc.is_valid, table.columns)), is_header.fill_null(False))
            table, lines = table.filter(wanted), lines[wanted.to_numpy()]
        yield table.select(names), lines


def _trimmed(chunks: pa.ChunkedArray) -> pa.Array:
    cells = chunks if chunks.type == pa.large_string() else chunks.cast(pa.large_string())
    cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    may_have_spaces = np.frombuffer(cells.buffers()[2] or b"", np.int8).min(initial=127) <= ord(" ")  # Or not ASCII.
    is_trim = not may_have_spaces or pc.utf8_trim_whitespace(cells).equals(cells)
    if is_trim and pc.min(pc.binary_length(cells)).as_py() != 0:
        return cells
    if pc.any(pc.starts_with(cells, ' "')).as_py():  # Arrow honours a quote only right after the separator.
        cells = pc.replace_substring_regex(cells, '^ +"(.*)" *$', r"\1")
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    schema = pq.read_schema(path)

    def read(names: list[str]) -> Iterator[Block]:
        text = [name for name in names if schema.field(name).type in (pa.string(), pa.large_string())]
        with pq.ParquetFile(path, read_dictionary=text, pre_buffer=False) as file:
            batches = file.iter_batches(PARQUET_BLOCK_ROWS, columns=names, use_threads=thread_count() > 1)
            # Spark's times are instants, though Arrow gives them no zone.
            instants = [it.name for it in file.schema if it.physical_type == "INT96" and it.name in names]
            first = 1
            for batch in batches if file.metadata.num_rows else [schema.empty_table().select(names)]:
                for name in instants:
                    batch = batch.set_column(
                        batch.schema.get_field_index(name), name, batch[name].cast(pa.timestamp("ns", "UTC"))
                    )
                yield pa.table(batch), pd.RangeIndex(first, first + len(batch), name="row")
                first += len(batch)

    return Table(path, _names(schema), read, None, *geometry_in(schema))


def _feather(path: Path) -> Table:
    from pyarrow import feather

    def read(names: list[str]) -> Iterable[Block]:
        return in_memory(path, feather.read_table(path, names)).read(names)

    with pa.ipc.open_file(path) as file:
        return Table(path, _names(file.schema), read, None, *geometry_in(file.schema))


def _names(schema: pa.Schema) -> list[str]:
    """Without the row numbers that pandas saves."""
    return [it.name for it in schema if not (it.name.startswith("__index_level_") and pa.types.is_integer(it.type))]
