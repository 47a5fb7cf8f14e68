"""Smolak et al.'s five measures of how much of a test sequence repeats a training sequence."""

from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.parallel import map_blocks
from nextplace.core.population import GAP, encode_sequence, sequence_labels
from nextplace.measures.matching import _repeatability

MAX_SYMBOLS = 500_000  # 28 years of half-hour bins.
MAX_WORDS = 1 << 16  # A larger score matrix is kept one band at a time.


class Repeatability(NamedTuple):
    """Dense, sparse and equally sparse repeatability, global alignment and iterative global alignment."""

    dr: float
    sr: float
    esr: float
    ga: float
    iga: float


def repeatability(train: Iterable[Hashable], test: Iterable[Hashable]) -> Repeatability:
    """How much of `test` repeats `train`, by five metrics that are each max(k − 1, 0) / (test length − 1).

    Parameters
    ----------
    train, test
        Strings, lists or arrays of symbols. Missing ones are dropped.

    Returns
    -------
    Repeatability
        A named tuple of values in [0, 1], or NaN with under two test symbols.
        For `dr`, k is the longest common substring; for `sr`, the longest common subsequence; for `esr`, the most
        matches at one shift. For `ga` it is the best alignment's score: +1 a match, −1 a mismatch or a gap of any
        length, and end gaps free. `iga` adds the gains from aligning each leftover run of test symbols, and so on.

    Notes
    -----
    DR takes linear time. The others take time in proportion to the product of the lengths, and IGA does so for each
    round. Together the sequences may have 500,000 symbols, for which memory stays under 300 MB.

    References
    ----------
    Smolak et al. (2022).

    Examples
    --------
    >>> round(nxp.repeatability("ABCDABCCD", "ABADABAD").sr * 7)
    5
    """
    symbols, n_train = encode_pair(train, test)
    if len(symbols) > MAX_SYMBOLS:
        raise InputError(f"There are {len(symbols):,} symbols, over the limit of {MAX_SYMBOLS:,}: use wider bins.")
    offsets, n_places = np.array([0, len(symbols)]), np.array([symbols.max(initial=0) + 1], np.int32)
    scores = repeatabilities(symbols, offsets, np.array([n_train]), n_places)
    return Repeatability(*(score.item() for score in scores.values()))


def encode_pair(train: Iterable[Hashable], test: Iterable[Hashable]) -> tuple[NDArray[np.int32], int]:
    """Both sequences end to end in one numbering, without gaps, and the number of training symbols."""
    parts = [list(seq) if isinstance(seq, str) else sequence_labels(seq) for seq in (train, test)]
    alike = all(isinstance(part, np.ndarray) for part in parts) and len({np.asarray(p).dtype for p in parts}) == 1
    symbols = encode_sequence(np.concatenate(parts) if alike else [*parts[0], *parts[1]])
    known = symbols != GAP
    return symbols[known], int(known[: len(parts[0])].sum())


def repeatabilities(
    symbols: NDArray[np.int32],
    offsets: NDArray[np.int64],
    n_train: NDArray[np.int64],
    n_places: NDArray[np.int32],
    metrics: Collection[str] = Repeatability._fields,
) -> dict[str, NDArray[np.float64]]:
    """Each of the five that is among `metrics`, for each person, whose first `n_train` symbols train."""
    matched, n_test = matched_symbols(symbols, offsets, n_train, n_places, metrics), np.diff(offsets) - n_train
    transitions, names = np.where(n_test > 1, n_test - 1, np.nan), enumerate(Repeatability._fields)
    return {name: np.maximum(matched[:, i] - 1, 0) / transitions for i, name in names if name in metrics}


def matched_symbols(
    symbols: NDArray[np.int32],
    offsets: NDArray[np.int64],
    n_train: NDArray[np.int64],
    n_places: NDArray[np.int32],
    metrics: Collection[str],
) -> NDArray[np.int64]:
    """The count k behind each of `repeatabilities`."""
    wanted = np.array([name in metrics for name in Repeatability._fields], np.uint8)
    matched = np.zeros((len(n_train), len(wanted)), np.int64)

    def work(first: int, stop: int) -> None:
        people = offsets[first : stop + 1], n_train[first:stop], n_places[first:stop]
        _repeatability.matched_symbols(symbols, *people, wanted, MAX_WORDS, matched[first:stop])

    map_blocks(work, offsets)
    return matched
