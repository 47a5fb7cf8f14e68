"""The rhythm of a sequence with gaps: a strict period, a daily one that may slip, or a memory of several places."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nextplace.core.population import GAP
from nextplace.measures.gaps import _rhythm

Symbols = NDArray[np.int32]
Whole = NDArray[np.int64]

PERIODS = np.array([*range(2, 32), 48, 96, 168])
PRIOR_BINS = 8  # What holds the shares of one phase to those of all.
MIN_EVIDENCE = 3  # The log-likelihood that a period must gain.
MAX_ORDER, MAX_NGRAMS = 4, 2048
CONTEXT_PRIORS = (0.03, 0.1, 0.3, 1.0, 4.0, 30.0)  # The last ones suit places that follow at random.

ROUNDS = 3
SLIP_COST = 5  # In log-likelihood, as is the next.
MIN_DAILY_GAIN = 26  # Sequences with no rhythm gain about 18, since their hours are fitted to them.
_HOURS_APART = abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
SMOOTHING = np.exp(-0.5 * (_HOURS_APART / 1.5) ** 2)
# The first guess, for a bin that is hidden, away or at home: people are silent and at home around hour 0.
FIRST_GUESS = np.exp(np.outer([0.4, -0.7, 0.3], np.cos(2 * np.pi * np.arange(24) / 24)))


def strict_period(times: Whole, states: Symbols, periods: Whole = PERIODS) -> tuple[int, float]:
    """The period whose phase best forecasts the known states, or 1 if none clearly does, and its evidence."""
    gains = _rhythm.evidence(times, periods, states, np.bincount(states) / len(states), PRIOR_BINS)
    return int(periods[gains.argmax()]) if gains.max() > MIN_EVIDENCE else 1, gains.max()


def daily_hours(symbols: Symbols, home: int, bin_hours: float) -> Whole | None:
    """The hour of the person's own day in each bin, or None if they show no such day.

    It is read from when they are at home and when they are silent. It may slip, as it does when the clocks change, when
    they travel or keep new hours, and where rows were taken out. Hours and habits are fitted in turn.
    """
    events = _rhythm.daily_events(symbols, home)
    usual = np.bincount(events, minlength=12).reshape(4, 3, 1) + 0.5
    usual /= usual.sum(axis=1, keepdims=True)
    clock, hours = (np.arange(len(symbols)) * bin_hours).astype(np.int64) % 24, np.empty(len(symbols), np.int64)
    counts = usual * FIRST_GUESS
    for _ in range(ROUNDS):
        scores = np.log(counts / counts.sum(axis=1, keepdims=True) / usual, dtype=np.float32).reshape(12, 24)
        gain, seen = _rhythm.likeliest_hours(events, clock, np.concatenate([scores, scores], axis=1), SLIP_COST, hours)
        counts = seen.reshape(4, 3, 24) @ SMOOTHING + PRIOR_BINS * usual
    return hours if gain > MIN_DAILY_GAIN else None


def markov_order(symbols: Symbols, n_places: int) -> tuple[int, float]:
    """The order of Markov chain that best forecasts the fully known stretches, and the prior count that suits it."""
    best_order, best_prior = 1, 0.0
    for order in range(2, MAX_ORDER + 1):
        if n_places ** (order + 1) > MAX_NGRAMS or order >= len(symbols):
            break
        ngrams = sliding_window_view(symbols, order + 1)
        ngrams = ngrams[ngrams.min(axis=1) != GAP]
        (longer, prior), (shorter, _) = (_fit(ngrams[:, -1 - length :], n_places) for length in (order, best_order))
        if longer > shorter:
            best_order, best_prior = order, prior
    return best_order, best_prior


def _fit(ngrams: Symbols, n_places: int) -> tuple[float, float]:
    """The evidence that the last place of each row follows from the others, and the prior count that gives the most."""
    order = ngrams.shape[1] - 1
    contexts, marginal = ngrams[:, :-1] @ n_places ** np.arange(order), np.full(n_places, 1 / n_places)
    inputs = contexts, np.array([n_places**order]), ngrams[:, -1].copy(), marginal
    return max((_rhythm.evidence(*inputs, prior * n_places)[0], prior) for prior in CONTEXT_PRIORS)
