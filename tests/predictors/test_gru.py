from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nextplace as nxp
from nextplace.predictors import network
from nextplace.predictors.base import Past, cut_windows
from nextplace.predictors.budget import BATCH, budget
from nextplace.predictors.gru import GRU

pytestmark = pytest.mark.xdist_group("keras")  # One process compiles the network.

SMALL = budget("quick")


def test_it_learns_a_rule_that_needs_memory():
    seqs = pd.DataFrame({"user": 1, "place": list("HAHBHC" * 300)})
    scores = nxp.accuracy(seqs, ["markov1", "gru"], SMALL).loc[1]
    assert scores["gru"] == 1
    assert scores["markov1"] < 0.7


def test_an_epoch_is_the_same_however_its_steps_are_divided_among_calls():
    small, n_rows = network.network_for(3, 32, 32, SMALL.gru_learning_rate), (network.STEPS_PER_CALL + 2) * BATCH - 5
    windows, targets = (rows[:n_rows] for rows in cut_windows(np.arange(2 * n_rows, dtype=np.int32) ** 2 % 7 % 3))
    stepwise = start = small.start(np.random.default_rng(0))
    for first in range(0, n_rows, BATCH):
        stepwise = small.train_epoch(stepwise, windows[first : first + BATCH], targets[first : first + BATCH], 3)
    assert all(map(np.array_equal, small.train_epoch(start, windows, targets, 3).weights, stepwise.weights))


def test_padding_and_spare_places_change_nothing():
    small = network.network_for(3, 32, 32, SMALL.gru_learning_rate)
    windows, targets = cut_windows(np.random.default_rng(0).integers(3, size=90, dtype=np.int32))
    state = small.train_epoch(small.start(np.random.default_rng(0)), windows, targets, 3)
    model = network.build_model(network.SMALLEST_VOCABULARY, 32, 32)
    model.set_weights(state.weights)
    odds = np.exp(np.asarray(model(windows))[:, :3])
    expected = odds / odds.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(np.exp(small.log_probabilities(state, windows, 3)), expected, atol=1e-5)


class Scripted:
    """A network whose state is the number of epochs so far, and whose validation accuracy follows a script."""

    def __init__(self, accuracies):
        self.accuracies, self.trained_from = accuracies, []

    def start(self, rng):
        return 0

    def train_epoch(self, state, windows, targets, n_places):
        self.trained_from.append(state)
        return state + 1

    def log_probabilities(self, state, windows, n_places):
        right = np.arange(len(windows)) < self.accuracies[min(state, len(self.accuracies)) - 1] * len(windows)
        return np.eye(n_places)[np.where(right, windows[:, -1] + 1, 0)]


def fit(monkeypatch, chosen_budget, networks):
    monkeypatch.setattr(network, "network_for", lambda n_places, embedding, units, *_: networks[embedding, units])
    gru = GRU(chosen_budget)
    gru.fit(Past(np.arange(60, dtype=np.int32), np.array([], "datetime64[s]"), 60), np.random.default_rng(0))
    return gru


@pytest.mark.parametrize(
    ("accuracies", "n_epochs", "kept"), [([0.2, 0.6, 0.5, 0.4, 0.9], 4, 2), ([0.5, 0.4, 0.6, 0.7, 0.1], 6, 4)]
)
def test_training_stops_after_two_worse_epochs_and_keeps_the_best(monkeypatch, accuracies, n_epochs, kept):
    scripted = Scripted(accuracies)
    gru = fit(monkeypatch, SMALL, {(32, 32): scripted})
    assert len(scripted.trained_from) == n_epochs
    assert gru.probabilities(np.arange(10)[:, None]).argmax(axis=1).astype(bool).mean() == accuracies[kept - 1]


def test_the_papers_protocol_tries_every_pair_and_trains_on_across_folds(monkeypatch):
    networks = {(1, 1): Scripted([0.2]), (1, 2): Scripted([0.3]), (2, 1): Scripted([0.8]), (2, 2): Scripted([0.5])}
    gru = fit(monkeypatch, replace(budget("paper"), gru_sizes=(1, 2)), networks)
    assert gru.sizes == (2, 1)
    assert networks[1, 1].trained_from == [fold + epoch for fold in range(5) for epoch in range(3)]
