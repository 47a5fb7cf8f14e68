"""The entropy that a sequence would have had without its gaps."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from nextplace.core.parallel import map_blocks
from nextplace.core.population import GAP, Population
from nextplace.measures import _entropy
from nextplace.measures.entropy import MAX_SYMBOLS, TOO_LONG, lz_entropies
from nextplace.measures.gaps.imputation import Floats, completions
from nextplace.measures.gaps.rhythm import Symbols

Bounded = tuple[float, float, float]

MAX_Q = 0.9
MIN_PAIRS = 10
BREAK_BINS = 336  # Two weeks of hours or one of half hours, so that cutting it out keeps the clock's phase.
MAX_BINS = 1_000_000  # Filling takes up to 600 bytes a bin.
EXTRAPOLATION_STEP = 0.05
# The completions are few and share a model, so their spread understates the error. These two widen it. They were chosen
# on simulated people, StudentLife's even-numbered ones and 51 taxis.
SPREAD_FACTOR, MODEL_ERROR = 1.7, 0.07
Z_90 = 1.645

NOTHING_KNOWN = "no place is known"
TOO_SPARSE = f"more than {MAX_Q:.0%} of the bins are gaps"
TOO_FEW_PAIRS = f"fewer than {MIN_PAIRS} pairs of neighbouring bins are known"
TOO_LARGE = f"over the limit of {MAX_BINS:,} bins for filling gaps"
NO_TREND = "too few bins are known to hide more of them"
WITHOUT_GAPS = pd.array(["", NOTHING_KNOWN, TOO_LONG], "str")


class Estimates(NamedTuple):
    """Each person's entropy in bits per bin, and its 90% interval. Where they are NaN, the reason says why."""

    bits: Floats
    low: Floats
    high: Floats
    reason: ExtensionArray


def complete_entropy(population: Population) -> Estimates:
    """The entropies of a population that holds no gaps."""
    bits, lengths = lz_entropies(population), population.lengths
    reason = WITHOUT_GAPS.take((lengths == 0) + 2 * (lengths > MAX_SYMBOLS))
    return Estimates(bits, bits.copy(), bits.copy(), reason)


def entropy_across_gaps(population: Population, bin_hours: float = 1) -> Estimates:
    """Each person's Lempel-Ziv entropy, averaged over plausible completions of their sequence.

    With no gaps this is exactly `lz_entropy`. A person's result depends on their own sequence alone, and is always the
    same. Gaps before the first known bin and after the last are left out. A gap of 336 bins or more is a break in the
    observation, and loses every whole 336 bins. Time is linear in the bins, however many the places.
    """
    return _each_person(population, partial(_imputed, bin_hours=bin_hours))


def extrapolated_entropy(population: Population) -> Estimates:
    """Song et al.'s correction, with the conventions of `entropy_across_gaps`. It has no interval.

    More bins are hidden at random, in steps of 0.05 up to q = 0.9. At each step σ = log2(S / S_unc) is computed with
    the gaps closed. A straight line carries σ back to q = 0, and the estimate is 2^σ S_unc. Takes linear time.
    """
    return _each_person(population, _extrapolated)


def _each_person(population: Population, estimate: Callable[[Symbols], Bounded | str]) -> Estimates:
    bits, reasons = np.full((3, len(population)), np.nan), np.full(len(population), "", object)

    def work(first: int, stop: int) -> None:
        for person in range(first, stop):
            result = _one_person(population.sequence(person), estimate)
            (reasons if isinstance(result, str) else bits.T)[person] = result

    map_blocks(work, population.offsets, min_rows=2000, description="Correcting for gaps")
    return Estimates(bits[0], bits[1], bits[2], pd.array(reasons, "str"))


def _one_person(symbols: Symbols, estimate: Callable[[Symbols], Bounded | str]) -> Bounded | str:
    """The entropy, or the reason why there is none."""
    if len(symbols) > MAX_SYMBOLS:
        return TOO_LONG
    known = np.flatnonzero(symbols != GAP)
    if len(known) == 0:
        return NOTHING_KNOWN
    if len(known) == len(symbols):
        return _exact(symbols)
    gaps = np.diff(known) - 1
    positions = np.concatenate([[0], np.cumsum(gaps % BREAK_BINS + 1)])
    if 1 - len(known) / (positions[-1] + 1) > MAX_Q:
        return TOO_SPARSE
    # A short sequence that is mostly known needs no model worth the name.
    if np.count_nonzero(gaps == 0) < min(MIN_PAIRS, (len(symbols) - 1) // 2):
        return TOO_FEW_PAIRS
    observed = np.full(positions[-1] + 1, GAP, np.int32)
    observed[positions] = symbols[known]
    return estimate(observed) if observed.min() == GAP else _exact(observed)


def _exact(symbols: Symbols) -> Bounded:
    bits = _entropies(symbols[None])[0]
    return bits, bits, bits


def _imputed(symbols: Symbols, bin_hours: float) -> Bounded | str:
    if len(symbols) > MAX_BINS:
        return TOO_LARGE
    drawn, known = _entropies(completions(symbols, bin_hours)), symbols != GAP
    # Only the pairs of known neighbours show directly how often the person moves.
    q, n_pairs = 1 - np.count_nonzero(known) / len(known), np.count_nonzero(known[1:] & known[:-1])
    variance = SPREAD_FACTOR**2 * np.log(drawn).var(ddof=1) + q**2 * (MODEL_ERROR**2 + 1 / (n_pairs + 1))
    margin = np.exp(Z_90 * np.sqrt(variance))
    # Someone seen at one place most likely never left it.
    bits = drawn.mean() if symbols.max() else _exact(np.zeros_like(symbols))[0]
    return bits, bits / margin, bits * margin


def _extrapolated(symbols: Symbols) -> Bounded | str:
    places = symbols[symbols != GAP]
    if not places.any():
        return _exact(np.zeros_like(symbols))[0], np.nan, np.nan
    levels = np.arange(1 - len(places) / len(symbols), MAX_Q + 1e-9, EXTRAPOLATION_STEP)
    turn = np.random.default_rng(0).permutation(len(places))
    thinned = [places[turn < round((1 - level) * len(symbols))] for level in levels]
    thinned = [rest for rest in thinned if len(rest) and np.ptp(rest)]  # One place alone has S_unc = 0.
    if len(thinned) < 2:
        return NO_TREND
    sigma = [np.log2(_entropies(rest[None])[0] / _uncorrelated(rest)) for rest in thinned]
    return 2 ** np.polyfit(levels[: len(sigma)], sigma, 1)[1] * _uncorrelated(places), np.nan, np.nan


def _entropies(rows: Symbols) -> Floats:
    bits = np.empty(len(rows))
    _entropy.lz_entropies(rows.ravel(), np.arange(len(rows) + 1) * rows.shape[1], bits)
    return bits


def _uncorrelated(places: Symbols) -> float:
    shares = np.unique_counts(places).counts / len(places)
    return -float(shares @ np.log2(shares))
