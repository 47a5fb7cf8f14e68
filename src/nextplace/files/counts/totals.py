"""Finding the columns that would count the same people twice: totals beside their parts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.files.counts.vocabulary import BESIDE_TOTAL, EVERYTHING, TOTAL, mentions, without, words

Floats = NDArray[np.float64]

AGREEMENT = 0.9  # The share of rows in which a total must add up. Publishers correct a part and forget the total.
MIN_ROWS = 8
SCREENED_ROWS = 256
MAX_REGRESSED = 2500
NEIGHBOURS = (2, 3, 4)


def _adds_up(total: Floats, parts: Floats) -> bool:
    added = np.nansum(parts, axis=1)
    telling = (total > 0) | ((total == 0) & (added > 0))
    # Each part may have been rounded on its own.
    slack = np.minimum(0.5 * np.sqrt(parts.shape[1]) + 0.5, 0.02 * total) + 1e-9
    return telling.sum() >= MIN_ROWS and (np.abs(total - added) <= slack)[telling].mean() >= AGREEMENT


def _candidates(sample: Floats) -> Iterator[tuple[int, NDArray[np.int64]]]:
    """Columns, each with others that it may be the sum of."""
    from scipy.linalg import solve_triangular

    filled = np.nan_to_num(sample)
    order = np.argsort(filled.sum(axis=0), kind="stable")
    if len(order) <= min(len(sample) / 2, MAX_REGRESSED):
        # One Cholesky factor regresses every column on all the smaller ones. A part has a coefficient of 1.
        gram = filled[:, order].T @ filled[:, order]
        lower = np.linalg.cholesky(gram + np.diag(1e-9 * gram.diagonal() + 1e-12))
        slopes = -solve_triangular(lower / lower.diagonal(), np.eye(len(order)), lower=True)
        yield from ((column, order[row > 0.5]) for column, row in zip(order, slopes, strict=True))
    # Gaps can hide a sum from the regression, so the usual places are tried too.
    for column in order:
        for size in NEIGHBOURS:
            for first in (column - size, column + 1):
                if 0 <= first <= len(order) - size:
                    yield column, np.arange(first, first + size)
    yield order[-1], order[:-1]


def _by_value(values: Floats) -> dict[int, NDArray[np.int64]]:
    """The parts of each column that is the sum of two or more others."""
    counting = (values > 0).sum(axis=1) + np.random.default_rng(0).random(len(values))
    sample = values[np.lexsort([counting, ~np.isnan(values).any(axis=1) & (counting >= 1)])[::-1]]
    sample = sample[: max(2000, 2 * values.shape[1])]
    found: dict[int, NDArray[np.int64]] = {}
    for column, parts in _candidates(sample):
        if column in found or len(parts) < 2:
            continue
        screened = sample[:SCREENED_ROWS]
        if np.isnan(screened[:, column]).all():
            screened = values
        if _adds_up(screened[:, column], screened[:, parts]) and _adds_up(values[:, column], values[:, parts]):
            # Parts that are copies or multiples of one series are no evidence, nor are those that count nothing.
            varied = np.nan_to_num(screened[:, parts])
            if np.linalg.matrix_rank(varied - varied.mean(axis=0)) > 1:
                found[column] = parts
    return found


def _is_called_a_total(name: str) -> bool:
    return mentions(name, TOTAL) or (mentions(name, EVERYTHING) and not without(name, BESIDE_TOTAL))


def _by_name(values: Floats, names: list[str]) -> dict[int, NDArray[np.int64]]:
    """The parts of each column that is called a total, and is never below any of them."""
    found = {}
    called = [column for column, name in enumerate(names) if _is_called_a_total(name)]
    stems = {column: set(without(names[column], f"{TOTAL} {BESIDE_TOTAL}")) for column in called}
    # A total with no name of its own may be that of other totals.
    others = {at: set(words(name)) for at, name in enumerate(names) if called and at not in stems}
    for column, stem in stems.items():
        parts = (
            [at for at, own in others.items() if stem <= own] if stem else sorted([*others, *filter(stems.get, stems)])
        )
        if parts and (values[:, column] < np.fmax.reduce(values[:, parts], axis=1)).mean() <= 1 - AGREEMENT:
            found[column] = np.array(parts)
    return found


def counted_twice(counts: pd.DataFrame, names: list[str]) -> dict[int, str]:
    """The positions of the columns to leave out so that everyone counts once, each with the reason.

    A total gives way to its parts, unless it is one place's and they hold less than it does.
    """
    values, kept = counts.to_numpy(), np.arange(len(names))
    left_out: dict[int, str] = {}
    while len(kept) > 1:
        remaining = values[:, kept] if left_out else values
        if not (found := _by_value(remaining) or _by_name(remaining, [names[at] for at in kept])):
            break
        for column, parts in ((kept[column], kept[parts]) for column, parts in found.items()):
            of_one_place = len(parts) <= max(NEIGHBOURS) and without(names[column], f"{TOTAL} {BESIDE_TOTAL}")
            if of_one_place and np.nansum(values[:, parts]) < 0.98 * np.nansum(values[:, column]):
                left_out |= dict.fromkeys(parts, f"part of {names[column]!r}")
            else:
                shown = " and ".join(repr(names[at]) for at in parts) if len(parts) == 2 else f"{len(parts)} others"
                left_out[column] = f"the total of {shown}"
        kept = np.setdiff1d(kept, list(left_out))
    return left_out
