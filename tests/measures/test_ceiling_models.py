"""The marginal likelihoods and the filter, against enumeration."""

from itertools import product
from math import lgamma

import numpy as np
import pytest

from nextplace.measures.ceiling._states import HiddenMarkovModel
from nextplace.measures.ceiling._successors import matches_by_lag, recency_ranks, tabulate
from nextplace.measures.ceiling.contexts import Peaks
from nextplace.measures.ceiling.learner import run_learner
from nextplace.measures.ceiling.popularity import PSEUDO_COUNTS, SymbolFrequencies
from nextplace.measures.ceiling.successors import (
    CONCENTRATIONS,
    SPLIT_PROBABILITY,
    STRENGTHS,
    BaseDistribution,
    ContextTable,
    context_tree,
    equal_choices,
)

CHANCES = np.array([0.5, 0.3, 0.15, 0.05])


def row_evidence(symbols):
    counts = np.bincount(symbols, minlength=4)
    dirichlet = [
        lgamma(alpha) - lgamma(alpha + counts.sum()) + sum(map(lgamma, prior + counts)) - sum(map(lgamma, prior))
        for alpha, prior in zip(CONCENTRATIONS, np.outer(CONCENTRATIONS, CHANCES), strict=True)
    ]
    favourite = [
        np.logaddexp.reduce(np.log(CHANCES) + np.log(p * np.eye(4) + (1 - p) * CHANCES) @ counts) for p in STRENGTHS
    ]
    return np.array(dirichlet + favourite) - counts @ np.log(CHANCES)


@pytest.mark.parametrize("n", [12, 100, 5000])
def test_tables_and_trees(n):
    rng = np.random.default_rng(n)
    deep, symbols = np.arange(n) % 6, rng.choice(4, n, p=[0.05, 0.7, 0.2, 0.05])
    levels = [ContextTable(rows, symbols, BaseDistribution(CHANCES, 0)) for rows in (deep % 2, deep)]
    whole = np.array([row_evidence(symbols[deep % 2 == row]) for row in range(2)])
    split = np.array([row_evidence(symbols[deep == row]) for row in range(6)])
    np.testing.assert_allclose(levels[1].row_evidence, split, atol=1e-7)
    mixed = np.logaddexp(np.log1p(-SPLIT_PROBABILITY) + whole, np.log(SPLIT_PROBABILITY) + sum(split.reshape(3, 2, -1)))
    np.testing.assert_allclose(context_tree(levels).by_prior, mixed.sum(axis=0), atol=1e-7)


def test_evidence_sums_to_one_over_all_sequences():
    everything, rows = np.array(list(product(range(3), repeat=5))), np.array([0, 1, 0, 1, 0])
    assert sum(np.exp(equal_choices(rows, symbols, 3, 0).evidence) for symbols in everything) == pytest.approx(1)
    totals = sum(np.exp(SymbolFrequencies(symbols, 3).by_prior) for symbols in everything)
    np.testing.assert_allclose(totals[: len(PSEUDO_COUNTS)], 1)
    # Pitman-Yor priors keep some mass for a fourth symbol.
    assert (totals[len(PSEUDO_COUNTS) :] < 1).all()
    with_room = sum(np.exp(SymbolFrequencies(np.array(symbols), 4).by_prior) for symbols in product(range(4), repeat=4))
    np.testing.assert_allclose(with_room, 1)


@pytest.mark.parametrize("length", [60, 900])  # In the longer, old voters retire.
def test_the_learner_never_sees_the_symbol_that_it_forecasts(length):
    past, peaks = np.random.default_rng(0).integers(3, size=length), Peaks(5, [], [4, 3])
    # Had it a glimpse of them, its chances for the possible endings would not sum to 1.
    endings = [run_learner(np.append(past, ending), peaks)[0] for ending in product(range(3), repeat=3)]
    assert np.logaddexp.reduce(endings) == pytest.approx(run_learner(past, peaks)[0], abs=1e-6)


def test_small_kernels():
    cells, rows, symbols = tabulate(np.array([1, 0, 1, 1]), np.array([5, 2, 3, 5]))
    assert (cells.tolist(), rows.tolist(), symbols.tolist()) == ([1, 0, 2, 1], [0, 1, 1], [2, 5, 3])
    assert recency_ranks(np.array([2, 2, 0, 2, 1]), np.arange(3)).tolist() == [2, 0, 1, 1, 2]
    codes = np.array([0, 1, 0, 1, 1], np.int32)
    assert matches_by_lag(codes, codes, 3).tolist() == [0, 1, 2, 1]


def test_the_hidden_markov_model_matches_a_sum_over_paths():
    symbols, n = np.array([0, 2, 2, 1, 0, 1]), 6
    # Two states with three symbols each, then the chances to stay, to swap and to jump.
    theta, groups = np.array([0.6, 0.3, 0.1, 0.2, 0.1, 0.7, 0.7, 0.1, 0.2]), np.repeat([0, 1, 2], 3)
    edges = np.array([[0, 1, 0, 1], [0, 1, 1, 0], [6, 6, 7, 7]])
    rows, cells = np.tile([0, 1], (n, 1)), np.arange(6).reshape(2, 3)
    hmm = HiddenMarkovModel(symbols, rows, cells, np.ones((2, 3)), edges, np.ones(4), groups, True)

    likelihood, expected = 0, np.zeros(9)
    for path, jumps in product(product(range(2), repeat=n), product([False, True], repeat=n - 1)):
        used = [*cells[path, symbols], *np.where(jumps, 8, 6 + np.abs(np.diff(path)))]
        chance = theta[used].prod() / 2 ** (1 + sum(jumps))
        likelihood += chance
        expected += chance * np.bincount(used, minlength=9)
    counts = theta.copy()
    entropy = hmm.baum_welch(counts, np.zeros(9), 1, 0)
    np.testing.assert_allclose(counts, expected / likelihood)
    assert entropy + counts @ np.log(theta) == pytest.approx(np.log(likelihood))
    # Two symbols of one kind under a flat prior on three kinds: 1/3 × 2/4.
    assert hmm.dirichlet_evidence(2 * np.eye(9)[0], np.ones((1, 9))) == pytest.approx(np.log(1 / 6))
    # After a 0 the belief is (0.75, 0.25), which the step turns into (0.65, 0.35).
    assert hmm.max_probs(theta[None].copy())[0, :2] == pytest.approx([0.4, 0.65 * 0.6 + 0.35 * 0.2])
