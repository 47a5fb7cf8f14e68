import numpy as np
import pandas as pd
import pytest

import nextplace as nxp
from nextplace.core.configuration import Configuration
from nextplace.core.geo import distance_m
from nextplace.predictors.baselines import LearningMarkov
from nextplace.predictors.names import BASELINES
from nextplace.predictors.scoring import evaluate, evaluate_details
from nextplace.predictors.splits import prepare


def people(repeats, n_people=6, length=50):
    rng = np.random.default_rng(0)
    seqs = pd.DataFrame(
        {"user": np.arange(n_people).repeat(length), "place": 5 + rng.geometric(0.25, n_people * length)}
    )
    lat, lon = rng.uniform(50, 51, (2, 99))[:, seqs["place"]]
    return seqs.assign(lat=lat, lon=lon)[repeats | (seqs["place"].diff() != 0)]


def naive_ranks(seqs, ranking):
    """`ranking(past, trained)` gets frames of the person's earlier rows and of everybody's training rows."""
    trains = seqs.groupby("user").cumcount() < seqs.groupby("user")["user"].transform("size") // 2
    ranks = []
    for row, user, truth in seqs.loc[~trains, ["user", "place"]].itertuples():
        past = seqs[(seqs["user"] == user) & (seqs.index < row)]
        listed = ranking(past, seqs[trains])
        if (seqs["place"].diff() != 0).all():
            listed = [place for place in listed if place != past["place"].iloc[-1]]
        ranks.append(listed.index(truth) + 1 if truth in listed else 0)
    return ranks


def ranks_of(seqs, predictor):
    return evaluate_details(seqs, predictor, 0.5).ranks.iloc[:, -1].fillna(0).tolist()


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("order", range(3))
def test_a_learning_chain_ranks_as_backing_off_on_the_whole_past_does(order, repeats):
    def ranking(past, _):
        past = past["place"].tolist()

        def counts(place):
            return [
                -sum(past[t - k : t + 1] == [*past[len(past) - k :], place] for t in range(k, len(past)))
                for k in range(order, -1, -1)
            ]

        return sorted(dict.fromkeys(past), key=counts)

    assert ranks_of(people(repeats), LearningMarkov(order)) == naive_ranks(people(repeats), ranking)


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("half_life", [np.inf, 1.5])
def test_a_short_list_is_the_head_of_the_whole_ranking(half_life, repeats):
    chain = LearningMarkov(2)
    chain.half_life = half_life
    task = prepare(people(repeats, 2, 900), [chain], 0.5).task
    short, whole = chain.answer(task, 2), chain.answer(task, 99)
    assert np.array_equal(short.places, whole.places[:, :2])
    assert np.array_equal(short.probabilities, whole.probabilities[:, :2])


def test_counts_halve_with_each_half_life():
    places = pd.factorize(np.random.default_rng(0).integers(4, size=900))[0]
    chain = LearningMarkov(1)
    chain.half_life, chain.smoothing = 2, 0.5  # Short enough for the counts to be rescaled on the way.
    found = chain.answer(prepare(pd.DataFrame({"user": 1, "place": places}), [chain], 0.7).task, 4)
    for now, listed, probabilities in zip(range(630, 900), found.places, found.probabilities, strict=True):
        weights = 0.5 ** ((now - np.arange(now)) / 2)
        visits = np.bincount(places[:now], weights) / (weights.sum() + 0.5)
        moves = np.bincount(places[1:now], weights[1:] * (places[: now - 1] == places[now - 1]), 4)
        np.testing.assert_allclose(probabilities, ((moves + 0.5 * visits) / (moves.sum() + 0.5))[listed], rtol=1e-5)


def test_forgetting_is_tuned_to_the_pace_at_which_habits_change():
    rng = np.random.default_rng(0)
    changing = np.concatenate([np.tile(rng.permutation(6), 12) for _ in range(20)])
    scores = evaluate(pd.DataFrame({"user": 1, "place": changing}), ["markov1_learning", "markov1_decay"])["acc1"]
    assert scores["markov1_decay"] > 0.8 > 0.5 > scores["markov1_learning"]


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("repeats", [False, True])
def test_popularity_and_distance_equal_a_naive_search(repeats, shared):
    seqs = Configuration(shared_places=shared).stated_on(people(repeats))

    def offered(past, trained):
        return trained if shared else trained[trained["user"] == past["user"].iloc[0]]

    def popular(past, trained):
        return (
            offered(past, trained)["place"]
            .value_counts(sort=False)
            .sort_values(ascending=False, kind="stable")
            .index.tolist()
        )

    def near(past, trained):
        places = offered(past, trained).drop_duplicates("place")
        return (
            places["place"]
            .iloc[distance_m(*past[["lat", "lon"]].iloc[-1], places["lat"], places["lon"]).argsort()]
            .tolist()
        )

    assert ranks_of(seqs, "popularity") == naive_ranks(seqs, popular)
    assert ranks_of(seqs, "distance") == naive_ranks(seqs, near)


@pytest.mark.parametrize("name", BASELINES)
def test_on_next_places_none_names_the_present_place(name):
    seqs = people(repeats=False)
    guesses = nxp.predictions(seqs, name)["guess"]
    assert guesses.notna().all()
    assert (guesses != seqs["place"].shift()[guesses.index]).all()


def test_distance_without_coordinates_has_no_score():
    with pytest.warns(UserWarning, match="distance needs the columns lat and lon"):
        table = evaluate(people(True)[["user", "place"]], ["distance", "frequency"])
    assert table["n_targets"].tolist() == [0, 60]
    assert table["acc1"].isna().tolist() == [True, False]
