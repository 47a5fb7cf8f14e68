"""Labels of any type as integer codes, in which -1 is a missing label, and the runs of equal labels in a column."""

from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from nextplace.core import _labels
from nextplace.core.errors import InputError

SAMPLE_ROWS = 256

Column: TypeAlias = pd.Series | pd.Index | np.ndarray | ExtensionArray


class Runs(NamedTuple):
    """A column as stretches of consecutive rows: the next `lengths[i]` rows hold `labels[codes[i]]`."""

    codes: NDArray[np.int32]
    lengths: NDArray[np.int64]
    labels: pd.Index

    def offsets(self) -> NDArray[np.int64]:
        """Where each label's part of `rows` begins, and then their end. No label may be missing."""
        offsets = np.zeros(len(self.labels) + 1, np.int64)
        _labels.count_rows(self.codes, self.lengths, offsets[1:])
        return offsets.cumsum()

    def rows(self, offsets: NDArray[np.int64], values: NDArray[np.signedinteger] | None = None) -> NDArray:
        """The row numbers, or those rows of `values`, label by label and otherwise in order."""
        rows = np.empty(offsets[-1], np.int64 if values is None else values.dtype)
        _labels.group_rows(rows, self.codes, self.lengths, offsets.copy(), values)
        return rows


def number_labels(column: Column, sort: bool = False) -> tuple[NDArray[np.int32], pd.Index]:
    """Each row's code, and the labels that the codes stand for: those that occur, sorted or as they first appear."""
    codes, lengths, labels = label_runs(column, sort)
    return (codes if len(codes) == len(column) else codes.repeat(lengths)), labels


def label_runs(column: Column, sort: bool = False) -> Runs:
    """`number_labels` without the repeats.

    Comparing neighbours is far cheaper than hashing, so only the first label of a run is hashed. In a column whose
    first rows seldom repeat, each row counts as a run.
    """
    values = as_array(column)
    if len(values) > SAMPLE_ROWS and len(run_bounds(values[:SAMPLE_ROWS])) < SAMPLE_ROWS / 2:
        bounds = run_bounds(values)
        values, lengths = values.take(bounds[:-1]), bounds[1:] - bounds[:-1]
    else:
        lengths = np.broadcast_to(np.int64(1), len(values))
    try:
        if not sort and isinstance(values, np.ndarray) and (own := _as_own_codes(values)):
            codes, bounds = np.empty(len(values), np.int32), np.array([0, len(values)])
            distinct = _labels.renumber(*own, bounds, codes, np.empty(1, np.int32), np.empty(1, np.int64))
            distinct = distinct.astype(values.dtype)
        else:
            codes, distinct = pd.factorize(values, sort=sort)
    except (TypeError, NotImplementedError) as error:
        raise InputError("Users and places must be labels such as numbers or text, not lists or the like.") from error
    return Runs(np.asarray(codes, np.int32), lengths, pd.Index(distinct, dtype=distinct.dtype, tupleize_cols=False))


def run_bounds(column: Column) -> NDArray[np.int64]:
    """Where each run of equal labels begins, and then the number of rows. A run of missing labels may be split."""
    values = as_array(column)
    if isinstance(values, pd.arrays.ArrowStringArray) and len(values):
        pieces = values.__arrow_array__()
        text = pieces.chunk(0) if pieces.num_chunks == 1 else pieces.combine_chunks()
        offsets = np.frombuffer(text.buffers()[1], np.int64, len(text) + 1, 8 * text.offset)
        bounds = _labels.text_runs(np.frombuffer(text.buffers()[2], np.uint8), offsets)
        # A missing string looks like an empty one.
        return np.union1d(bounds, run_bounds(values.isna())) if text.null_count else bounds
    values = values.codes if isinstance(values, pd.Categorical) else values
    if isinstance(values, np.ndarray) and values.dtype.kind == "i" and len(values):
        return _labels.number_runs(np.ascontiguousarray(values))
    begins = np.ones(len(values) + 1, bool)
    with suppress(TypeError, ValueError):  # Objects that cannot be compared count as different.
        differs = values[1:] != values[:-1]
        begins[1:-1] = differs if isinstance(differs, np.ndarray) else differs.to_numpy(bool, na_value=True)
    return np.flatnonzero(begins)


def ranges(starts: NDArray[np.int64], stops: NDArray[np.int64]) -> NDArray[np.int64]:
    """The ranges from each start up to its stop, joined."""
    lengths = np.maximum(stops - starts, 0)
    return np.arange(lengths.sum()) + np.repeat(stops - np.cumsum(lengths), lengths)


def small_codes(column: Column) -> tuple[NDArray[np.signedinteger], int]:
    """Codes in no particular order, and a number that they are all below. Most columns hold such codes already."""
    values = as_array(column)
    if own := _as_own_codes(values):
        return own
    codes, labels = number_labels(values)
    return codes, len(labels)


def as_array(column: Column) -> np.ndarray | ExtensionArray:
    """The array behind a column, without a copy."""
    if isinstance(column, pd.Series | pd.Index):
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    return column


def _as_own_codes(values: np.ndarray | ExtensionArray) -> tuple[NDArray[np.signedinteger], int] | None:
    """`small_codes`, if the values can index a table that is no larger than they are."""
    if isinstance(values, pd.Categorical) and len(values.categories) <= len(values):
        return np.ascontiguousarray(values.codes), len(values.categories)
    if values.dtype.kind != "i" or len(values) == 0:
        return None
    codes = np.ascontiguousarray(values) if isinstance(values, np.ndarray) else values.to_numpy(np.int64, na_value=0)
    highest = int(np.bitwise_or.reduce(codes))  # One pass: negative if any label is, else under twice the largest.
    if not 0 <= highest < max(len(values), 1024):
        return None
    return (codes if isinstance(values, np.ndarray) else codes - pd.isna(values)), highest + 1
