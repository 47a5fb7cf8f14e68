"""Opaque labels of any type as integer codes, in which -1 is a missing label."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from nextplace.errors import InputError

CHUNK_ROWS = 1 << 18  # Columns are read this many rows at a time, so that temporaries stay small and in cache.

Labels = np.ndarray | ExtensionArray


class Runs(NamedTuple):
    """Consecutive rows: `lengths[i]` of them have the code `codes[i]`."""

    codes: NDArray[np.int32]
    lengths: NDArray[np.int32]

    def expand(self) -> NDArray[np.int32]:
        return self.codes if self.lengths.max(initial=1) == 1 else np.repeat(self.codes, self.lengths)


def column_labels(column: pd.Series | pd.Index) -> Labels:
    """The array behind a column, without a copy."""
    return np.asarray(column) if isinstance(column.dtype, np.dtype) else column.array


def sequence_labels(seq: Iterable[Hashable]) -> Labels:
    """The symbols of one sequence, given as a string, a list or an array."""
    if isinstance(seq, str):
        return np.frombuffer(seq.encode("utf-32-le", "surrogatepass"), "<i4")
    if isinstance(seq, Set | Mapping) or not isinstance(seq, Iterable) or getattr(seq, "ndim", 1) != 1:
        raise InputError(f"A sequence must be a string, a list or a flat array, not this {type(seq).__name__}.")
    if isinstance(seq, pd.Series | pd.Index):
        return column_labels(seq)
    if isinstance(seq, np.ndarray):
        return seq.astype(seq.dtype.newbyteorder("="), copy=False)
    return seq if isinstance(seq, ExtensionArray) else np.fromiter(seq, object)


def small_codes(labels: Labels) -> tuple[NDArray[np.signedinteger], int]:
    """A code for each label, and a number that all codes are below. Small integers serve as their own codes."""
    if isinstance(labels, pd.Categorical):
        if len(labels.categories) <= len(labels):
            return np.ascontiguousarray(labels.codes), len(labels.categories)
    elif labels.dtype.kind == "i" and len(labels):
        plain = isinstance(labels, np.ndarray)
        codes = np.ascontiguousarray(labels) if plain else labels.to_numpy(np.int64, na_value=0)
        highest = int(np.bitwise_or.reduce(codes))  # One pass: negative if any label is, else under twice the largest.
        if 0 <= highest < max(len(labels), 1024):
            return (codes if plain else codes - pd.isna(labels)), highest + 1
    runs, distinct = _chunk_runs(labels)
    return runs.expand(), len(distinct)


def label_runs(labels: Labels) -> tuple[list[Runs], pd.Index]:
    """The runs of each chunk of `CHUNK_ROWS` labels, and the distinct labels in order of first appearance."""
    chunks = [_chunk_runs(labels[row : row + CHUNK_ROWS]) for row in range(0, len(labels) or 1, CHUNK_ROWS)]
    codes, distinct = _factorize(column_labels(pd.concat([_series(own) for _, own in chunks], ignore_index=True)))
    start = 0
    for runs, own in chunks:
        runs.codes[:] = np.append(codes[start : start + len(own)], -1)[runs.codes]
        start += len(own)
    return [runs for runs, _ in chunks], pd.Index(distinct, dtype=distinct.dtype, tupleize_cols=False)


def _series(labels: Labels) -> pd.Series:
    return pd.Series(labels, dtype=labels.dtype, copy=False)


def _chunk_runs(labels: Labels) -> tuple[Runs, Labels]:
    """Comparing neighbours is much cheaper than hashing, so where labels repeat only the first of a run is hashed."""
    if labels.dtype != object and len(labels) > 1024 and _changes(labels[:256]).mean() < 0.5:
        starts = np.append(0, np.flatnonzero(_changes(labels)) + 1)
        codes, distinct = _factorize(labels.take(starts))
        return Runs(codes, np.diff(starts, append=len(labels)).astype(np.int32)), distinct
    codes, distinct = _factorize(labels)
    return Runs(codes, np.broadcast_to(np.int32(1), len(codes))), distinct


def _changes(labels: Labels) -> NDArray[np.bool_]:
    changes = labels[1:] != labels[:-1]
    return changes if isinstance(changes, np.ndarray) else changes.to_numpy(bool, na_value=True)


def _factorize(labels: Labels) -> tuple[NDArray[np.int32], Labels]:
    try:
        codes, distinct = pd.factorize(labels)
    except (TypeError, NotImplementedError) as error:
        raise InputError("Users and places must be labels such as numbers or text, not lists or the like.") from error
    return codes.astype(np.int32), distinct
