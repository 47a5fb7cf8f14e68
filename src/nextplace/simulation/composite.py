"""Families that combine several kinds of structure. `ceiling` was developed with them in view."""

import numpy as np
from numpy.random import Generator

from nextplace.simulation.processes import LONG_RUN, Draw, chain, hidden_walk, pick, truth_of, walk


def _blended_lags(length: int, rng: Generator) -> Draw:
    """One transition table, applied to a symbol from one, two or three steps back."""
    m = int(rng.integers(3, 8))
    table = 0.98 * rng.dirichlet(np.full(m, 0.25), m) + 0.02 / m
    contexts = np.indices((m, m, m)).reshape(3, -1)
    symbols, truth = chain(np.tensordot(rng.dirichlet(np.ones(3)), table[contexts], 1), length, rng)
    return symbols, {**truth, "n_symbols": m}


def _sums(length: int, rng: Generator) -> Draw:
    """The sum of two of the last four symbols, or else noise. Neither of the two says anything alone."""
    m, p = int(rng.integers(2, 5)), rng.uniform(0.4, 0.9)
    sums = np.indices((m,) * 4).reshape(4, -1)[rng.choice(4, 2, replace=False)].sum(axis=0) % m
    symbols, truth = chain(p * np.eye(m)[sums] + (1 - p) / m, length, rng)
    return symbols, {**truth, "n_symbols": m}


def _automaton(length: int, rng: Generator) -> Draw:
    """A random machine whose state follows from the whole past, but from no fixed number of symbols."""
    m, n_states = int(rng.integers(2, 7)), int(rng.integers(3, 9))
    successors = rng.integers(n_states, size=(n_states, m))
    successors[:, 0] = np.roll(np.arange(n_states), 1)
    symbols, truth = walk(successors, 0.9 * rng.dirichlet(np.full(m, 0.5), n_states) + 0.1 / m, length, rng)
    return symbols, {**truth, "n_symbols": m}


def _errands(length: int, rng: Generator) -> Draw:
    """From home, one of a few fixed rounds of places, now and then with a wrong stop."""
    m, sizes, slip = int(rng.integers(5, 13)), rng.integers(1, 6, rng.integers(2, 7)), rng.uniform(0.02, 0.2)
    lasts = sizes.cumsum()
    transitions = np.eye(lasts[-1] + 1, k=1)
    transitions[[0, *lasts]] = 0
    transitions[lasts, 0], transitions[0, lasts - sizes + 1] = 1, rng.dirichlet(np.full(len(sizes), 2))
    stops = np.append(0, rng.integers(1, m, lasts[-1]))
    symbols, truth = hidden_walk(transitions, (1 - slip) * np.eye(m)[stops] + slip / m, length, rng)
    return symbols, {**truth, "n_symbols": m}


def _drift(length: int, rng: Generator) -> Draw:
    """Places near a centre that wanders round a ring."""
    m, pace = int(rng.integers(4, 17)), rng.uniform(0.02, 0.2)
    still = np.eye(2 * m)
    transitions = (1 - 2 * pace) * still + pace * (np.roll(still, 1, 1) + np.roll(still, -1, 1))
    emissions = np.exp(rng.uniform(1, 8) * np.cos(np.pi * (np.arange(2 * m)[:, None] - 2 * np.arange(m)) / m))
    symbols, truth = hidden_walk(transitions, emissions / emissions.sum(axis=1, keepdims=True), length, rng)
    return symbols, {**truth, "n_symbols": m}


def _two_clocks(length: int, rng: Generator) -> Draw:
    """The blend of two routines whose periods differ."""
    m, periods, share = int(rng.integers(3, 11)), rng.choice(range(3, 13), 2, replace=False), rng.uniform(0.2, 0.8)
    steps = np.arange(periods.prod())
    first, second = (rng.dirichlet(np.full(m, 0.2), period)[steps % period] for period in periods)
    chances = share * first + (1 - share) * second
    symbols = pick(chances[np.arange(length) % len(steps)], rng)
    return symbols, {**truth_of(chances), "n_symbols": m}


def _interleaved(length: int, rng: Generator) -> Draw:
    """Two Markov chains over the same symbols that take turns."""
    m = int(rng.integers(3, 9))
    (first, one), (second, other) = (
        chain(0.98 * rng.dirichlet(np.full(m, 0.3), m) + 0.02 / m, length, rng) for _ in range(2)
    )
    truth = {name: (one[name] + other[name]) / 2 for name in one}
    return np.column_stack([first, second]).ravel()[:length], {**truth, "n_symbols": m}


def _recency(length: int, rng: Generator) -> Draw:
    """A return to one of the last few symbols, or else a place by popularity. The truth is taken from a long run."""
    m, memory, p = int(rng.integers(4, 21)), int(rng.integers(3, 13)), rng.uniform(0.4, 0.9)
    popularity, total = rng.dirichlet(np.ones(m)), length + LONG_RUN
    symbols, back = rng.choice(m, total, p=popularity), rng.integers(1, memory + 1, total)
    for step in memory + np.flatnonzero(rng.random(total - memory) < p):
        symbols[step] = symbols[step - back[step]]
    so_far = np.eye(m)[symbols].cumsum(axis=0)
    chances = p * (so_far[memory:] - so_far[:-memory]) / memory + (1 - p) * popularity
    return symbols[-length:], {**truth_of(chances), "n_symbols": m}


def _avoidance(length: int, rng: Generator) -> Draw:
    """Places by popularity, shunning the last three."""
    m = int(rng.integers(4, 8))
    is_recent = np.eye(m)[np.indices((m, m, m)).reshape(3, -1)].any(axis=0)
    weights = rng.dirichlet(np.full(m, 2)) * np.where(is_recent, rng.uniform(0.05, 0.5), 1)
    symbols, truth = chain(weights / weights.sum(axis=1, keepdims=True), length, rng)
    return symbols, {**truth, "n_symbols": m}


def _shifts(length: int, rng: Generator) -> Draw:
    """Two noisy routines of one period, each kept up for a spell."""
    m, period, p = int(rng.integers(3, 11)), int(rng.integers(3, 9)), rng.uniform(0.6, 0.95)
    change = 1 / rng.uniform(20, 80)
    transitions = np.kron(np.where(np.eye(2), 1 - change, change), np.roll(np.eye(period), 1, 1))
    emissions = p * np.eye(m)[rng.integers(m, size=2 * period)] + (1 - p) / m
    symbols, truth = hidden_walk(transitions, emissions, length, rng)
    return symbols, {**truth, "n_symbols": m}


def _noisy_visits(length: int, rng: Generator) -> Draw:
    """Visits of a typical length, made of three stages, during which the place is sometimes misread."""
    m, advance, p = int(rng.integers(3, 9)), rng.uniform(0.3, 0.9), rng.uniform(0.7, 0.95)
    transitions = np.kron(np.eye(m), (1 - advance) * np.eye(3) + advance * np.eye(3, k=1))
    transitions[2::3, ::3] = advance * (0.95 * rng.dirichlet(np.full(m, 0.5), m) + 0.05 / m)
    symbols, truth = hidden_walk(transitions, p * np.eye(m).repeat(3, axis=0) + (1 - p) / m, length, rng)
    return symbols, {**truth, "n_symbols": m}


def _momentum(length: int, rng: Generator) -> Draw:
    """A walker round a ring who tends to keep going one way, seen only by the zone of two steps that it is in."""
    m, pause, turn = int(rng.integers(3, 9)), rng.uniform(0.05, 0.4), rng.uniform(0.03, 0.3)
    still = np.eye(2 * m)
    ahead, back = (pause * still + (1 - pause) * np.roll(still, way, 1) for way in (1, -1))
    transitions = np.block([[(1 - turn) * ahead, turn * back], [turn * ahead, (1 - turn) * back]])
    symbols, truth = hidden_walk(transitions, np.tile(np.eye(m).repeat(2, axis=0), (2, 1)), length, rng)
    return symbols, {**truth, "n_symbols": m}


def _deck(length: int, rng: Generator) -> Draw:
    """Every place once, in a new order each round. Counting cards gives the best guess."""
    m = int(rng.integers(3, 9))
    symbols = rng.permuted(np.tile(np.arange(m), (length // m + 1, 1)), axis=1).ravel()[:length]
    return symbols, {**truth_of(np.tri(m) / np.arange(1, m + 1)[:, None]), "n_symbols": m}


COMPOSITE_FAMILIES = {
    "blended lags": _blended_lags,
    "sums": _sums,
    "automaton": _automaton,
    "errands": _errands,
    "drift": _drift,
    "two clocks": _two_clocks,
    "interleaved": _interleaved,
    "recency": _recency,
    "avoidance": _avoidance,
    "shifts": _shifts,
    "noisy visits": _noisy_visits,
    "momentum": _momentum,
    "deck": _deck,
}
