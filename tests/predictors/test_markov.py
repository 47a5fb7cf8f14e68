import numpy as np
import pandas as pd
import pytest

import nextplace as nxp
from nextplace.predictors.markov import Markov
from nextplace.sequences.split import train_length


def naive_ranking(train, past, order):
    def counts(place):
        return [
            -sum(train[t - k : t + 1] == [*past[len(past) - k :], place] for t in range(k, len(train)))
            for k in range(order, -1, -1)
        ]

    return sorted(dict.fromkeys(train), key=counts)


@pytest.mark.parametrize("order", range(7))
def test_guess_and_rank_equal_a_naive_count(order):
    rng = np.random.default_rng(order)
    people = [rng.geometric(rng.uniform(0.15, 0.7), rng.integers(30, 70)).tolist() for _ in range(12)]
    seqs = pd.DataFrame([(user, p) for user, places in enumerate(people) for p in places], columns=["user", "place"])
    guesses, ranks = [], []
    for places in people:
        n_train = train_length(len(places))
        for t in range(n_train, len(places)):
            ranking = naive_ranking(places[:n_train], places[:t], order)
            guesses.append(ranking[0])
            ranks.append(ranking.index(places[t]) + 1 if places[t] in ranking else 0)
    found = nxp.predictions(seqs, Markov(order))
    assert found["guess"].tolist() == guesses
    assert found["rank"].fillna(0).tolist() == ranks


def test_a_second_order_rule_needs_a_second_order_chain():
    seqs = pd.DataFrame({"user": 1, "place": list("HAHB" * 15 + "HAHBHAHBHA")})
    scores = nxp.accuracy(seqs, ["toploc", "stay", "markov1", "markov2", "markov2_drawn"]).loc[1]
    assert scores.tolist() == [0.5, 0, 0.75, 1, 1]


def test_drawing_matches_the_probabilities():
    places = np.random.default_rng(0).choice(3, 50_000, p=[0.6, 0.3, 0.1])
    seqs = pd.DataFrame({"user": 1, "place": places})
    drawn = nxp.predictions(seqs, "markov1_drawn")
    assert drawn["guess"].value_counts(normalize=True).sort_index().tolist() == pytest.approx([0.6, 0.3, 0.1], abs=0.02)
    assert (drawn["guess"] == drawn["truth"]).mean() == pytest.approx(0.36 + 0.09 + 0.01, abs=0.02)
    assert not drawn["guess"].equals(nxp.predictions(seqs, "markov1_drawn", seed=1)["guess"])


def test_an_impossible_order_is_refused():
    with pytest.raises(nxp.InputError, match="order"):
        Markov(-1)
