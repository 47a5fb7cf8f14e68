"""Families for testing `ceiling` on processes that it was not developed on. None is among its models.

They were written after the method was fixed. Tuning the method on them would void that test.
"""

import numpy as np
from numpy.random import Generator

from nextplace.simulation.processes import Draw, chain, hidden_walk

LONG_RUN = 6000


def _recency(length: int, rng: Generator) -> Draw:
    """A return to one of the last few symbols, or else a place by popularity. The truth is taken from a long run."""
    m, memory, p = int(rng.integers(4, 21)), int(rng.integers(3, 13)), rng.uniform(0.4, 0.9)
    popularity, total = rng.dirichlet(np.ones(m)), length + LONG_RUN
    symbols, back = rng.choice(m, total, p=popularity), rng.integers(1, memory + 1, total)
    for step in memory + np.flatnonzero(rng.random(total - memory) < p):
        symbols[step] = symbols[step - back[step]]
    so_far = np.eye(m)[symbols].cumsum(axis=0)
    chances = p * (so_far[memory:] - so_far[:-memory]) / memory + (1 - p) * popularity
    return symbols[-length:], {"best_accuracy": chances.max(axis=1).mean(), "n_symbols": m}


def _avoidance(length: int, rng: Generator) -> Draw:
    """Places by popularity, shunning the last three."""
    m = int(rng.integers(4, 8))
    is_recent = np.eye(m)[np.indices((m, m, m)).reshape(3, -1)].any(axis=0)
    weights = rng.dirichlet(np.full(m, 2)) * np.where(is_recent, rng.uniform(0.05, 0.5), 1)
    symbols, best = chain(weights / weights.sum(axis=1, keepdims=True), length, rng)
    return symbols, {"best_accuracy": best, "n_symbols": m}


def _shifts(length: int, rng: Generator) -> Draw:
    """Two noisy routines of one period, each kept up for a spell."""
    m, period, p = int(rng.integers(3, 11)), int(rng.integers(3, 9)), rng.uniform(0.6, 0.95)
    change = 1 / rng.uniform(20, 80)
    transitions = np.kron(np.where(np.eye(2), 1 - change, change), np.roll(np.eye(period), 1, 1))
    emissions = p * np.eye(m)[rng.integers(m, size=2 * period)] + (1 - p) / m
    symbols, best = hidden_walk(transitions, emissions, length, rng)
    return symbols, {"best_accuracy": best, "n_symbols": m}


def _noisy_visits(length: int, rng: Generator) -> Draw:
    """Visits of a typical length, made of three stages, during which the place is sometimes misread."""
    m, advance, p = int(rng.integers(3, 9)), rng.uniform(0.3, 0.9), rng.uniform(0.7, 0.95)
    transitions = np.kron(np.eye(m), (1 - advance) * np.eye(3) + advance * np.eye(3, k=1))
    transitions[2::3, ::3] = advance * (0.95 * rng.dirichlet(np.full(m, 0.5), m) + 0.05 / m)
    symbols, best = hidden_walk(transitions, p * np.eye(m).repeat(3, axis=0) + (1 - p) / m, length, rng)
    return symbols, {"best_accuracy": best, "n_symbols": m}


def _momentum(length: int, rng: Generator) -> Draw:
    """A walker round a ring who tends to keep going one way, seen only by the zone of two steps that it is in."""
    m, pause, turn = int(rng.integers(3, 9)), rng.uniform(0.05, 0.4), rng.uniform(0.03, 0.3)
    still = np.eye(2 * m)
    ahead, back = (pause * still + (1 - pause) * np.roll(still, way, 1) for way in (1, -1))
    transitions = np.block([[(1 - turn) * ahead, turn * back], [turn * ahead, (1 - turn) * back]])
    symbols, best = hidden_walk(transitions, np.tile(np.eye(m).repeat(2, axis=0), (2, 1)), length, rng)
    return symbols, {"best_accuracy": best, "n_symbols": m}


def _deck(length: int, rng: Generator) -> Draw:
    """Every place once, in a new order each round. Counting cards gives the best guess."""
    m = int(rng.integers(3, 9))
    symbols = rng.permuted(np.tile(np.arange(m), (length // m + 1, 1)), axis=1).ravel()[:length]
    return symbols, {"best_accuracy": np.mean(1 / np.arange(1, m + 1)), "n_symbols": m}


UNSEEN_FAMILIES = {
    "recency": _recency,
    "avoidance": _avoidance,
    "shifts": _shifts,
    "noisy visits": _noisy_visits,
    "momentum": _momentum,
    "deck": _deck,
}
