"""Writing files that are never seen half written, and CSV that is safe to open in a spreadsheet."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import pandas as pd

FORMULA = r"\s*[=+\-@]|[\t\r]"
PLAIN_NUMBER = r"[+-]?\d+(\.\d+)?"


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a hidden temporary path beside `path`, which replaces `path` only if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.stem}.{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_csv(frame: pd.DataFrame, target: str | os.PathLike[str] | TextIO) -> None:
    """Write `frame` as UTF-8 CSV to a stream, or atomically to a path. A named index becomes the first columns.

    Text that a spreadsheet would run as a formula, in a cell or a header, gets a leading apostrophe.
    """
    table = frame.reset_index(drop=not any(frame.index.names))
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind in "OU":
            table.isetitem(position, _inert(table.iloc[:, position]))
    table.columns = _inert(table.columns.to_series())
    if isinstance(target, str | os.PathLike):
        with atomic_path(target) as temporary:
            table.to_csv(temporary, index=False, lineterminator="\n")
    else:
        table.to_csv(target, index=False, lineterminator="\n")


def _inert(values: pd.Series) -> pd.Series:
    text = values.astype("str")
    return text.mask(text.str.match(FORMULA) & ~text.str.fullmatch(PLAIN_NUMBER), "'" + text)
