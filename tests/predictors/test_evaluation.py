import numpy as np
import pandas as pd
import pytest

import nextplace as nxp
from nextplace.core.configuration import TIME_BINS, Configuration
from nextplace.predictors.base import Predictor, WindowPredictor
from nextplace.predictors.budget import budget
from nextplace.predictors.evaluation import accuracy_details
from nextplace.predictors.names import BUILT_IN, DEFAULT, DRAWN
from nextplace.sequences.split import train_length

pytestmark = pytest.mark.xdist_group("keras")  # One process compiles the network.

SMALL = budget("quick", forest_trees=5)


def wanderer(user=0, length=90, binned=True):
    rng = np.random.default_rng(user)
    visits = rng.geometric(0.3, 3 * length)
    visits = visits[np.diff(visits, prepend=0) != 0]
    places = np.repeat(visits, rng.integers(1, 4, len(visits)) if binned else 1)[:length]
    minutes = 60 * rng.choice([1, 1, 1, 3], length) if binned else rng.integers(20, 600, length)
    times = pd.Timestamp("2024-03-04", tz="Europe/Paris") + pd.to_timedelta(minutes.cumsum(), unit="min")
    seqs = pd.DataFrame({"user": user, "time": times, "place": places, "lat": places**0.5, "lon": user})
    return Configuration(TIME_BINS, 3600).stated_on(seqs) if binned else seqs


class TwoBack(Predictor):
    def predict(self, past):
        return past.places[-2]


@pytest.mark.parametrize("binned", [True, False])
@pytest.mark.parametrize("name", BUILT_IN)
def test_no_guess_depends_on_the_future(name, binned):
    seqs = wanderer(binned=binned)
    guesses = nxp.predictions(seqs, name, SMALL)["guess"]
    rng = np.random.default_rng(1)
    for target in guesses.index[::3]:
        other = seqs.copy()
        other.loc[target:, "place"] = rng.integers(1, 40, len(seqs) - target)
        # The start of a bin is the question. The time of an arrival is as unknown as its place.
        other.loc[target + binned :, "time"] += pd.Timedelta("7h13min")
        assert nxp.predictions(other, name, SMALL)["guess"].loc[:target].equals(guesses.loc[:target])


@pytest.mark.parametrize("binned", [True, False])
@pytest.mark.parametrize("name", BUILT_IN)
def test_one_guess_is_the_head_of_the_list_and_a_hit_is_the_truth(name, binned):
    seqs = wanderer(binned=binned)
    table = nxp.predictions(seqs, name, SMALL)
    assert nxp.accuracy(seqs, name, SMALL).iat[0, 0] == (table["guess"] == table["truth"]).mean()


def test_a_score_that_is_not_a_number_is_never_a_hit():
    class Diverged(WindowPredictor):
        def probabilities(self, windows):
            return np.full((len(windows), 2), np.nan)

    table = nxp.predictions(wanderer(), Diverged())
    assert table[["guess", "rank"]].isna().all(axis=None)


def test_times_on_a_grid_do_not_make_bins():
    class Spy(Predictor):
        def predict(self, past):
            assert np.isnat(past.next_time)
            return 0

    on_the_hour = wanderer()
    on_the_hour.attrs = {}
    assert len(nxp.predictions(on_the_hour, Spy())) == 16


@pytest.mark.parametrize("binned", [True, False])
def test_a_readers_predictor_is_shown_only_the_past(binned):
    seqs = wanderer(binned=binned)
    shown = []

    class Spy(Predictor):
        def fit(self, train, rng):
            assert train.places.base is None
            assert len(train.places) == train_length(len(seqs))

        def predict(self, past):
            now = len(past.places)
            assert not past.places.base[now:].any()
            assert not past.times.base[now:].astype(int).any()
            assert not past.places.flags.writeable
            shown.append(past.next_time)
            return 0

    clock = nxp.predictions(seqs, Spy())["time"].dt.tz_localize(None)
    assert len(shown) == len(clock) == 16
    assert (np.array(shown) == clock).all() if binned else np.isnat(shown).all()


def test_a_written_out_case():
    seqs = pd.DataFrame({"user": "ann", "place": [*"HHW" * 11, "G", "H", "H", None, *"ZZHZ"]})
    table = nxp.predictions(seqs, "markov1")
    assert table.columns.tolist() == ["user", "time", "truth", "guess", "rank", "move"]
    assert table.index.tolist() == [34, 35, 37, 38, 39, 40]
    assert "".join(table["truth"]) == "HHZZHZ"
    assert "".join(table["guess"]) == "HHHHHH"
    assert table["rank"].fillna(0).tolist() == [1, 1, 0, 0, 1, 0]
    assert table["move"].tolist() == ["return", "stay", "new", "stay", "return", "return"]
    details = accuracy_details(seqs, ["stay", "markov1", TwoBack()]).loc["ann"]
    assert details["stay"][["accuracy", "stay", "return", "new"]].tolist() == [2 / 6, 1, 0, 0]
    assert details["markov1"][["top3", "stay", "return", "n_stay", "n_return", "n_new"]].tolist() == [
        *(0.5, 0.5, 2 / 3),
        *(2, 3, 1),
    ]
    assert details["twoback", "accuracy"] == 1 / 6


def test_scores_give_ranks_and_top_k():
    class Commonest(Predictor):
        def fit(self, train, rng):
            self.counts = np.bincount(train.places)

        def predict(self, past):
            return self.counts

    seqs = wanderer(length=400)
    own = nxp.predictions(seqs, Commonest())
    assert own.equals(nxp.predictions(seqs, "toploc"))
    assert accuracy_details(seqs, "toploc").loc[0, ("toploc", "top3")] == (own["rank"].fillna(9) <= 3).mean()


def test_order_and_company_do_not_matter():
    people = [wanderer(user, binned=False) for user in range(3)]
    odd = pd.DataFrame({"user": [7] * 3 + [8] * 40 + [9], "time": people[0]["time"][:44], "place": [5] * 43 + [None]})
    names = [*DEFAULT, "pattern_learning", *DRAWN]
    together = nxp.accuracy(pd.concat(people), names, SMALL)
    mixed = nxp.accuracy(pd.concat([odd, *people[::-1]]).sort_values("time", kind="stable"), names, SMALL)
    assert mixed.columns.tolist() == names
    pd.testing.assert_frame_equal(mixed.loc[[0, 1, 2]], together)
    assert mixed.loc[[7, 9]].isna().all(axis=None)
    assert (mixed.loc[8] == 1).all()


def test_the_number_of_workers_does_not_matter(monkeypatch):
    class Dice(Predictor):
        def fit(self, train, rng):
            self.rng = rng

        def predict(self, past):
            return self.rng.random(past.n_places)

    seqs = pd.concat([wanderer(user) for user in range(4)])
    crowd = pd.DataFrame({"user": np.arange(60_000) // 600, "place": np.random.default_rng(0).geometric(0.4, 60_000)})
    results = []
    for workers in "12":
        monkeypatch.setenv("NEXTPLACE_THREADS", workers)
        trained = nxp.accuracy(seqs, ["forest", Dice()], SMALL)
        results.append(pd.concat([trained, nxp.accuracy(crowd, ["markov3", "markov2_drawn", "pattern"])]))
    pd.testing.assert_frame_equal(*results)


def test_nobody_gives_empty_tables():
    nobody = wanderer().iloc[:0]
    assert nxp.accuracy(nobody).shape == (0, len(DEFAULT))
    assert accuracy_details(nobody).empty
    assert nxp.predictions(nobody, "pattern").shape == (0, 6)
    assert nxp.predictions(wanderer(length=29), "forest").shape == (0, 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictors": ["markov_1"]}, "did you mean 'markov1'"),
        ({"predictors": ["stay", "stay"]}, "both called 'stay'"),
        ({"predictors": [TwoBack]}, "instance"),
        ({"predictors": []}, "at least one"),
        ({"preset": "slow"}, "preset"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(nxp.InputError, match=message):
        nxp.accuracy(wanderer(), **options)


@pytest.mark.parametrize("answer", [None, "home", -1, 99, 0.5, [np.nan], np.ones(99)])
def test_an_answer_that_is_no_known_place_is_refused(answer):
    class Odd(Predictor):
        def predict(self, past):
            return answer

    with pytest.raises(nxp.InputError, match="'odd' must return"):
        nxp.accuracy(wanderer(), [Odd()])


def test_iso_times_may_be_text_and_others_are_refused_only_by_predictors_that_read_them():
    assert nxp.accuracy(wanderer().astype({"time": str}), ["pattern"]).equals(nxp.accuracy(wanderer(), ["pattern"]))
    seqs = wanderer().assign(time="01/02/2024")
    assert nxp.accuracy(seqs, ["stay"]).notna().all(axis=None)
    with pytest.raises(nxp.InputError, match="to_datetime"):
        nxp.accuracy(seqs, ["pattern"])
