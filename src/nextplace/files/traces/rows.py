"""Traces as plain arrays, in which people and places are numbers: compact to hold, spill and send."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from nextplace.core.labels import label_runs, number_labels
from nextplace.files.tables.cells import as_text, text_array
from nextplace.files.tables.ids import read_ids

# Columns of equal length: codes (-1 is none) of `user`, `device` and `place`; `lat`, `lon`; `time`, or `start`, `end`.
# A time is in UTC, unless it is marked in the column `<name>_is_local`.
Rows = dict[str, NDArray[Any]]
TIME_ROLES = ("time", "start", "end")


class Ids:
    """Numbers the ids of people, devices or places in order of first appearance, over any number of batches."""

    def __init__(self) -> None:
        # By text, since one file may hold as a number what another holds as text.
        self._codes: dict[str, int] = {}
        self._originals: dict[int, Any] = {}  # The labels that are not just their text.

    def encode(self, column: pd.Series, within: Sequence[pd.Series] = (), blank: Any = None) -> NDArray[np.int32]:
        """Each row's code, or -1. An id is unique only `within` some columns; `blank` marks more labels as no id."""
        local, lengths, labels = label_runs(column)
        labels, is_none = read_ids(labels, column.name)
        is_none = is_none | (blank(labels) if blank else False)
        keys = as_text(labels)
        for scope in within:
            codes, names = number_labels(scope)
            prefixes = read_ids(names, scope.name)[0].astype("str").append(pd.Index([""])) + "/"
            local, lengths = local.repeat(lengths), np.ones(len(column), np.int64)
            known = local >= 0
            local[known], pairs = pd.factorize(
                local[known].astype(np.int64) * len(prefixes) + codes[known] % len(prefixes)
            )
            label, prefix = np.divmod(pairs, len(prefixes))
            labels, is_none, keys = labels[label], is_none[label], prefixes[prefix] + keys[label]
        seen, n_seen = self._codes, len(self._codes)
        numbers = [
            seen.get(text, -1) if none else seen.setdefault(text, len(seen))
            for text, none in zip(keys.tolist(), is_none.tolist(), strict=True)
        ]
        if len(seen) > n_seen and (within or getattr(labels, "categories", labels).dtype != "str"):
            given = zip(numbers[::-1], labels.tolist()[::-1], strict=True)  # The first label of a code wins.
            self._originals |= {code: label for code, label in given if code >= n_seen}
        return np.array([*numbers, -1], np.int32)[local].repeat(lengths)

    @cached_property
    def index(self) -> pd.Index:
        """The label of each code: as it was given; as text if they are of several types; `scope/id` if ids collide.

        It is built once, so ask for it only after the last batch.
        """
        if self._originals:
            given = [self._originals.get(code, text) for text, code in self._codes.items()]
            is_one_type = len(set(map(type, given))) == 1
            if (labels := pd.Index(given if is_one_type else list(map(str, given)), tupleize_cols=False)).is_unique:
                return labels
        return pd.Index(text_array(pa.array(self._codes, pa.large_string())), copy=False)


def n_rows(rows: Rows) -> int:
    return len(rows["user"])


def select(rows: Rows, which: Any) -> Rows:
    return {name: column[which] for name, column in rows.items()}


def concatenate(parts: list[Rows]) -> Rows:
    return parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def separate_runs(batches: list[Rows]) -> list[list[Rows]]:
    """Runs of batches that share nobody, so that files that each hold whole people need not be copied together."""
    batches = [batch for batch in batches if n_rows(batch)] or batches[:1]
    lowest_from = np.minimum.accumulate([batch["user"].min(initial=2**31 - 1) for batch in batches[::-1]])[::-1]
    highest_until = np.maximum.accumulate([batch["user"].max(initial=0) for batch in batches])
    cuts = np.flatnonzero(highest_until[:-1] < lowest_from[1:]) + 1
    return [batches[first:stop] for first, stop in pairwise([0, *cuts, len(batches)])]


def drop(rows: Rows, reasons: dict[str, NDArray[np.bool_]], dropped: Counter[str]) -> Rows:
    """Leave out the rows that any mask marks, and count each in `dropped` under the first reason that applies."""
    kept = None
    for reason, marked in reasons.items():
        if marked.any():
            dropped[reason] += int(np.count_nonzero(marked if kept is None else marked & kept))
            kept = ~marked if kept is None else kept & ~marked
    return rows if kept is None else select(rows, kept)
