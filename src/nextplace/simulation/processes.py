"""Random processes over symbols, each run together with the best accuracy that its past allows."""

from bisect import bisect

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Symbols = NDArray[np.int64]
Probabilities = NDArray[np.float64]
Draw = tuple[Symbols, dict[str, float]]

LONG_RUN = 6000
FILTER_RUNS, FILTER_STEPS, FILTER_WARM_UP = 128, 120, 40


def chain(chances: Probabilities, length: int, rng: Generator) -> tuple[Symbols, float]:
    """Run a Markov chain of any order. Row `r` of `chances` is for the context that spells `r`, oldest first."""
    n_contexts, n_symbols = chances.shape
    return walk((np.arange(n_contexts)[:, None] * n_symbols + np.arange(n_symbols)) % n_contexts, chances, length, rng)


def walk(successors: NDArray[np.int64], chances: Probabilities, length: int, rng: Generator) -> tuple[Symbols, float]:
    """Run a machine that in state `s` emits `x` with `chances[s, x]` and moves to `successors[s, x]`.

    Returns the symbols, and the best accuracy of a predictor that can tell the state from the past symbols.
    """
    n_states = len(chances)
    transitions = np.zeros((n_states, n_states))
    np.add.at(transitions, (np.arange(n_states)[:, None], successors), chances)
    share = stationary(transitions)
    state, symbols = int(rng.choice(n_states, p=share)), []
    thresholds, following = chances.cumsum(axis=1)[:, :-1].tolist(), successors.tolist()
    for uniform in rng.random(length).tolist():
        symbols.append(bisect(thresholds[state], uniform))
        state = following[state][symbols[-1]]
    return np.array(symbols), float(share @ chances.max(axis=1))


def stationary(transitions: Probabilities) -> Probabilities:
    """The long-run share of time that a Markov chain with one recurrent class spends in each state."""
    n_states = len(transitions)
    share = np.linalg.solve(np.eye(n_states) - transitions.T + 1, np.ones(n_states)).clip(0)
    return share / share.sum()


def hidden_walk(
    transitions: Probabilities, emissions: Probabilities, length: int, rng: Generator
) -> tuple[Symbols, float]:
    """Run a hidden Markov model. Returns the symbols, and the accuracy of its Bayes filter on separate runs."""
    n_states, share = len(transitions), stationary(transitions)
    states, _ = walk(np.tile(np.arange(n_states), (n_states, 1)), transitions, length, rng)
    symbols = pick(emissions[states], rng)

    state = rng.choice(n_states, FILTER_RUNS, p=share)
    belief, hits, visits = np.tile(share, (FILTER_RUNS, 1)), np.zeros(n_states), np.zeros(n_states)
    for step in range(FILTER_STEPS):
        if step >= FILTER_WARM_UP:
            hits += np.bincount(state, emissions[state, (belief @ emissions).argmax(axis=1)], n_states)
            visits += np.bincount(state, minlength=n_states)
        belief = (belief * emissions.T[pick(emissions[state], rng)]) @ transitions
        belief /= belief.sum(axis=1, keepdims=True)
        state = pick(transitions[state], rng)
    # Weighting each state by its exact share removes most of the simulation's noise.
    return symbols, float(np.average(hits / visits.clip(1), weights=share * (visits > 0)))


def pick(chances: Probabilities, rng: Generator) -> Symbols:
    """One draw from each row of probabilities."""
    return (chances.cumsum(axis=1)[:, :-1] <= rng.random((len(chances), 1))).sum(axis=1)
