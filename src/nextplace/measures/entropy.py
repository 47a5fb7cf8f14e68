"""The Lempel-Ziv estimate of the entropy rate, and the entropy of visit frequencies."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.parallel import map_blocks
from nextplace.core.population import GAP, Population, encode_sequence
from nextplace.measures import _entropy

MAX_SYMBOLS = 50_000_000  # The automaton takes up to 128 bytes a symbol.
TOO_LONG = f"over the limit of {MAX_SYMBOLS:,} symbols for entropy"


def match_lengths(seq: Iterable[Hashable]) -> NDArray[np.int64]:
    """The Lempel-Ziv Λ of each position: one more than the longest match that lies wholly before it.

    Parameters
    ----------
    seq
        A string, list or array of up to 50 million hashable symbols, none of them missing.

    Returns
    -------
    numpy.ndarray
        A whole number for each position. Time and memory are linear, whatever the number of distinct symbols.

    Examples
    --------
    >>> nxp.match_lengths("ABCDABCCD").tolist()
    [1, 1, 1, 1, 4, 3, 2, 3, 2]
    """
    return _entropy.match_lengths(_complete(seq)).astype(np.int64)


def lz_entropy(seq: Iterable[Hashable]) -> float:
    """The Lempel-Ziv estimate n log2(n) / ΣΛ of the entropy rate. For gaps, or many people, use `predictability`.

    Parameters
    ----------
    seq
        A string, list or array of up to 50 million hashable symbols, none of them missing.

    Returns
    -------
    float
        Bits per symbol; NaN for an empty sequence.

    References
    ----------
    Kontoyiannis, Algoet, Suhov and Wyner (1998); Song et al. (2010).

    Examples
    --------
    >>> nxp.lz_entropy("ABCDEFGH")
    3.0
    """
    symbols, bits = _complete(seq), np.empty(1)
    _entropy.lz_entropies(symbols, np.array([0, len(symbols)], np.int64), bits)
    return float(bits[0])


def lz_entropies(population: Population) -> NDArray[np.float64]:
    """`lz_entropy` of each person in a population that holds no gaps; NaN for someone over `MAX_SYMBOLS`."""
    population = population.emptied(population.lengths > MAX_SYMBOLS)
    symbols, offsets, bits = population.symbols, population.offsets, np.empty(len(population))
    map_blocks(lambda first, stop: _entropy.lz_entropies(symbols, offsets[first : stop + 1], bits[first:stop]), offsets)
    return bits


def uncorrelated_entropies(population: Population) -> NDArray[np.float64]:
    """The Shannon entropy of each person's visit frequencies, in bits, leaving out gaps; NaN if nothing is left."""
    bits = np.empty(len(population))

    def work(first: int, stop: int) -> None:
        offsets, n_places = population.offsets[first : stop + 1], population.n_places[first:stop]
        _entropy.uncorrelated_entropies(population.symbols, offsets, n_places, bits[first:stop])

    map_blocks(work, population.offsets, min_rows=200_000)
    return bits


def _complete(seq: Iterable[Hashable]) -> NDArray[np.int32]:
    symbols = encode_sequence(seq)
    if len(symbols) > MAX_SYMBOLS:
        raise InputError(f"The sequence is {TOO_LONG}.")
    if symbols.min(initial=0) == GAP:
        raise InputError("The sequence has missing symbols: drop them, or use predictability, which corrects for gaps.")
    return symbols
