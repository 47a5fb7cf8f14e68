"""Families for testing `ceiling` on processes that it was not developed on. None is among its models.

They were written after the method was fixed. Tuning the method on them would void that test.
"""

import numpy as np
from numpy.random import Generator

from nextplace.simulation.processes import LONG_RUN, Draw, hidden_walk, pick, truth_of, walk


def _levels(length: int, rng: Generator) -> Draw:
    """An autoregression on a fine grid, of which only the band is seen."""
    m, memory, grid = int(rng.integers(3, 11)), rng.uniform(-0.9, 0.97), np.linspace(-2.5, 2.5, 30)
    transitions = np.exp(-((grid - memory * grid[:, None]) ** 2) / (2 - 2 * memory**2))
    transitions /= transitions.sum(axis=1, keepdims=True)
    symbols, truth = hidden_walk(transitions, np.eye(m)[np.arange(len(grid)) * m // len(grid)], length, rng)
    return symbols, {**truth, "n_symbols": m}


def _overdue(length: int, rng: Generator) -> Draw:
    """Each place draws more the longer it has gone unvisited. The truth is taken from parallel runs."""
    m, urgency, n_runs, warm_up = int(rng.integers(3, 13)), rng.uniform(0.5, 3), LONG_RUN // 100, 30
    needs, waited, symbols, forecasts = rng.dirichlet(np.ones(m)), np.ones((n_runs, m)), [], []
    for _ in range(warm_up + max(length, 100)):
        chances = (needs * waited) ** urgency
        chances /= chances.sum(axis=1, keepdims=True)
        visited = pick(chances, rng)
        waited = np.where(np.arange(m) == visited[:, None], 1, waited + 1)
        symbols.append(visited[0])
        forecasts.append(chances)
    return np.array(symbols[-length:]), {**truth_of(np.concatenate(forecasts[warm_up:])), "n_symbols": m}


def _stutter(length: int, rng: Generator) -> Draw:
    """A second-order chain whose symbols are repeated at random, so that its own repeats are hidden."""
    m, repeat = int(rng.integers(3, 7)), rng.uniform(0.1, 0.6)
    pairs, transitions = np.arange(m * m), repeat * np.eye(m * m)
    onward = 0.98 * rng.dirichlet(np.full(m, 0.3), m * m) + 0.02 / m
    transitions[pairs[:, None], pairs[:, None] % m * m + np.arange(m)] += (1 - repeat) * onward
    symbols, truth = hidden_walk(transitions, np.eye(m)[pairs % m], length, rng)
    return symbols, {**truth, "n_symbols": m}


def _kinds_of_day(length: int, rng: Generator) -> Draw:
    """Each day follows one of a few plans, chosen afresh, with some noise."""
    m, slots, n_plans = int(rng.integers(3, 11)), int(rng.integers(4, 9)), int(rng.integers(2, 5))
    transitions, p = np.kron(np.eye(n_plans), np.eye(slots, k=1)), rng.uniform(0.7, 0.95)
    transitions[slots - 1 :: slots, ::slots] = rng.dirichlet(np.full(n_plans, 3))
    emissions = p * np.eye(m)[rng.integers(m, size=n_plans * slots)] + (1 - p) / m
    symbols, truth = hidden_walk(transitions, emissions, length, rng)
    return symbols, {**truth, "n_symbols": m}


def _curfew(length: int, rng: Generator) -> Draw:
    """A sticky chain that is drawn home during the first third of each day."""
    m, day, stay = int(rng.integers(4, 13)), int(rng.integers(9, 25)), rng.uniform(0.2, 0.8)
    by_day = stay * np.eye(m) + (1 - stay) * (0.98 * rng.dirichlet(np.full(m, 0.5), m) + 0.02 / m)
    pull = np.where(np.arange(day) < day / 3, rng.uniform(0.5, 0.95), 0)[:, None, None]
    chances = (pull * np.eye(m)[0] + (1 - pull) * by_day).reshape(-1, m)
    symbols, truth = walk((np.arange(day * m)[:, None] // m + 1) % day * m + np.arange(m), chances, length, rng)
    return symbols, {**truth, "n_symbols": m}


UNSEEN_FAMILIES = {
    "levels": _levels,
    "overdue": _overdue,
    "stutter": _stutter,
    "kinds of day": _kinds_of_day,
    "curfew": _curfew,
}
