"""Ids of people, places and sites: kept as typed, unless they mean "none" or a spreadsheet has spoilt them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nextplace.core.errors import InputError
from nextplace.files.tables.cells import as_text, normalized, without_blanks

NULLS = frozenset(("", "NULL", "\\N", "#N/A"))
ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+\d\d|[1-9]\d{14}0{3,}", re.ASCII)


def read_ids(labels: pd.Index, header: object) -> tuple[pd.Index, np.ndarray]:
    """The distinct `labels` of a column as ids, and which of them stand for no id. Whole floats become integers."""
    if labels.dtype == object and labels.inferred_type in ("integer", "floating", "mixed-integer-float"):
        labels = pd.Index(pd.to_numeric(labels))
    rounded = []
    if labels.dtype.kind == "f":
        values = np.asarray(labels)
        rounded = as_text(labels[np.abs(values) > 2 ** (np.finfo(values.dtype).nmant + 1)]).tolist()
        labels = labels.astype("int64") if not rounded and (values % 1 == 0).all() else labels
    if labels.dtype.kind in "iuf" and not rounded:
        return labels, np.zeros(len(labels), bool)
    labels = normalized(labels, "NFC") if labels.dtype == "str" else labels  # An accent can be encoded in two ways.
    texts = as_text(labels).fillna("").tolist()
    spoilt = list(filter(ROUNDED.fullmatch, texts))
    # One long id in a thousand ends in three zeros by chance.
    if rounded := rounded or [text for text in spoilt if "+" in text or 2 * len(spoilt) > len(texts)]:
        raise InputError(
            f"{rounded[0]!r} in column {header!r} has lost digits, as long ids do in a spreadsheet or as "
            "floating-point numbers, so different ids may now be one; export the column again as text."
        )
    return labels, np.fromiter(map(NULLS.__contains__, texts), bool, len(texts))


def n_lookalikes(labels: pd.Index) -> int:
    """How many ids differ from another only in case, in the width of letters or by a final full stop."""
    if len(labels) < 2 or labels.dtype != "str":
        return 0
    plain = pa.array(normalized(labels, "NFKC").array)
    counts = np.asarray(pc.value_counts(pc.utf8_rtrim(pc.utf8_lower(plain), ".")).field("counts"))
    return int(counts[counts > 1].sum())


def are_blank_marks(labels: pd.Index, timed: bool) -> np.ndarray:
    """Which distinct places are marks such as `null` or R's `NA`. Among short codes or bare symbols, NA is a name."""
    if labels.dtype != "str":
        return np.zeros(len(labels), bool)
    is_mark = without_blanks(labels.to_series()).isna().to_numpy()
    names = labels[~is_mark]
    if names.str.fullmatch(r"-?\d+").all() or (timed and not names.str.fullmatch("[A-Z]{2}").any()):
        return is_mark
    return labels.str.lower().isin(["null", "nan", "n/a"])
