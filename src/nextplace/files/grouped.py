"""An ordinary Parquet file that is written and read a group of people at a time."""

import base64
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nextplace.core.groups import joined

WHOLE_PEOPLE = b"nextplace:row groups hold whole people"


@contextmanager
def group_writer(path: Path) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Give a function that adds a group to the file, which pandas then reads as it would the groups joined."""
    first_rows: list[pd.DataFrame] = []
    writers: list[pq.ParquetWriter] = []

    def write(frame: pd.DataFrame) -> None:
        first_rows.append(frame.take(range(min(len(frame), 1))))
        if len(frame):  # An empty frame need not know its types.
            table = _as_arrow(frame)
            if not writers:
                writers.append(stack.enter_context(pq.ParquetWriter(path, table.schema, store_schema=False)))
            writers[0].write_table(table.cast(writers[0].schema), len(frame))

    with ExitStack() as stack:
        yield write
        if not writers:
            joined(first_rows).to_parquet(path)
            return
        # Only now is it known whether some group has gaps in a column of whole numbers, and how many strays there were.
        schema = _as_arrow(joined(first_rows)).schema
        stored = {b"ARROW:schema": base64.b64encode(schema.serialize()), WHOLE_PEOPLE: b""}
        writers[0].add_key_value_metadata(schema.metadata | stored)


def read_groups(path: Path) -> Iterator[pd.DataFrame]:
    """The groups as they were written. Any other file is a single group, since its people may lie anywhere in it."""
    with pq.ParquetFile(path) as file:
        if WHOLE_PEOPLE not in (file.metadata.metadata or {}):
            yield pd.read_parquet(path)
            return
        for number in range(file.num_row_groups):
            frame = file.read_row_group(number).to_pandas()
            if number and "strays" in frame.attrs:
                frame.attrs["strays"] = 0  # The first group has the file's count.
            yield frame


def _as_arrow(frame: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(frame, preserve_index=any(frame.index.names))
