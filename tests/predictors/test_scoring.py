import io

import numpy as np
import pandas as pd
import pytest

import nextplace as nxp
from nextplace.predictors.budget import budget
from nextplace.predictors.names import BUILT_IN
from nextplace.predictors.outside import RankedAnswers, export_split
from nextplace.predictors.scoring import evaluate, evaluate_details
from nextplace.sequences.split import train_length

SEQS = pd.DataFrame(
    {
        "user": ["ann"] * 9 + ["bob"] * 4,
        "time": pd.Timestamp("2024-03-01", tz="Asia/Tokyo") + pd.to_timedelta([*range(9), 2, 3, 4, 5], "D"),
        "place": [*"HHWG", None, *"GZGW", *"XYYX"],
        "part": [*["train"] * 3, "validation", None, *["test"] * 4, "train", "train", "validation", "test"],
        "marked": [True] * 5 + [True, False, None, True] + [True] * 4,
    }
)


def test_a_written_out_case():
    details = evaluate_details(SEQS, ["frequency", "stay"], "part")
    # H2 W1 G1, then H2 G2 W1, H2 G2 W1 Z1, G3 H2 W1 Z1; and Y2 X1.
    assert details.ranks["frequency"].fillna(0).to_dict() == {5: 3, 6: 0, 7: 2, 8: 3, 12: 2}
    assert details.ranks["move"].tolist() == ["stay", "new", "return", "return", "return"]
    measures = ["n_targets", "acc1", "acc5", "acc10", "mrr"]
    assert details.pooled.loc["frequency", measures].tolist() == pytest.approx([5, 0, 0.8, 0.8, 1 / 3])
    assert details.pooled.loc["frequency", ["acc5_low", "acc5_high"]].tolist() == [0.75, 1]
    assert details.by_move.loc["frequency", "acc5"].to_dict() == {"stay": 1, "return": 1, "new": 0}
    assert details.by_person.loc["stay", "acc1"].to_dict() == {"ann": 0.25, "bob": 0}
    assert details.person_means.at["stay", "acc1"] == 0.125
    assert details.leads.loc["stay", ["acc5", "acc5_low", "acc5_high"]].tolist() == pytest.approx([0.6, 0.5, 1])
    assert evaluate(SEQS, ["frequency", "stay"], "part").equals(details.pooled)


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"split": 0.5}, [5, 6, 7, 8, 11, 12]),
        ({"split": 0.1}, [1, 2, 3, 5, 6, 7, 8, 10, 11, 12]),
        ({"split": "2024-03-06"}, [5, 6, 7, 8, 12]),
        ({"split": pd.Timestamp("2024-03-05 15:01", tz="UTC")}, [6, 7, 8]),
        ({"split": "part", "targets": "marked"}, [5, 8, 12]),
    ],
)
def test_each_kind_of_split(options, rows):
    assert evaluate_details(SEQS, "frequency", **options).ranks.index.tolist() == rows
    assert sorted(evaluate_details(SEQS[::-1], "frequency", **options).ranks.index) == rows
    exported = export_split(SEQS, **options)
    assert exported.query("split == 'test' and target")["row"].tolist() == rows
    assert evaluate_details(exported, "frequency", "split", "target").ranks.index.tolist() == rows


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_the_types_of_the_columns_do_not_matter(backend):
    typed, plain = (
        evaluate(seqs, "popularity", "part", "marked") for seqs in (SEQS.convert_dtypes(dtype_backend=backend), SEQS)
    )
    assert typed.equals(plain)


def test_every_predictor_copes_with_people_who_have_little_or_no_training():
    seqs = SEQS.assign(lat=np.where(SEQS["place"] == "G", np.nan, 1), lon=2.0)
    for split in ("2024-03-02", "2020-01-01"):
        table = evaluate(seqs, BUILT_IN, split)
        assert (table["n_targets"] == 10).all()
        assert table["acc1"].between(0, 0.5).all()


def test_it_agrees_with_accuracy_on_the_papers_split():
    seqs = pd.DataFrame({"user": np.arange(300) // 100, "place": np.random.default_rng(0).geometric(0.3, 300)})
    names, preset = ["markov2", "forest", "pattern", "markov1_decay"], budget("quick", forest_trees=2)
    by_person = evaluate_details(seqs, names, train_length, preset=preset).by_person["acc1"].unstack(0)
    np.testing.assert_allclose(by_person[names], nxp.accuracy(seqs, names, preset))


@pytest.mark.parametrize("name", ["markov2", "forest", "pattern", "pattern_learning", "markov2_learning"])
def test_unscored_test_rows_are_still_the_past(name):
    rng = np.random.default_rng(0)
    seqs = pd.DataFrame(
        {"user": np.arange(300) // 150, "place": rng.geometric(0.4, 300), "marked": rng.random(300) < 0.3}
    )
    every, some = (
        evaluate_details(seqs, name, 0.5, marks, preset=budget("quick", 2)).ranks for marks in (None, "marked")
    )
    assert some.equals(every[seqs["marked"][every.index]])


def test_a_population_model_gets_the_ids_and_may_name_itself():
    class Liking(nxp.PopulationPredictor):
        def __init__(self, place):
            self.name = place

        def fit(self, train, rng):
            self.number = train.loc[train["place_id"] == self.name, "place"].iloc[0]

        def predict(self, past):
            return self.number

    assert evaluate(SEQS[::-1], [Liking("G"), Liking("X")], "part")["acc1"].to_dict() == {"G": 0.4, "X": 0.2}
    with pytest.raises(nxp.NotEnoughData, match="no training rows"):
        evaluate(SEQS, Liking("G"), "2020-01-01")


def test_answers_made_elsewhere_are_scored_by_their_labels():
    text = "row,rank,place\n5,2,G\n5,1,Q\n6,1,Z\n7,1,\n8,1,G\n8,2,G\n8,3,W\n12,1,H\n3,1,G\n"
    mine = RankedAnswers(pd.read_csv(io.StringIO(text)), "mine")
    details = evaluate_details(SEQS, [mine, "stay"], "part")
    assert details.ranks["mine"].fillna(0).tolist() == [2, 1, 0, 3, 0]
    assert details.leads.at["stay", "acc5"] == pytest.approx(0.4)
    with pytest.raises(nxp.InputError, match="lack 1 of the targets, such as row 11"):
        evaluate(SEQS, mine, 0.5)
    with pytest.raises(nxp.InputError, match="name no place"):
        evaluate(SEQS, RankedAnswers(pd.DataFrame({"row": SEQS.index, "place": 1})), "part")
    with pytest.raises(nxp.InputError, match="rounded"):
        RankedAnswers(pd.read_csv(io.StringIO(f"row,place\n1,{2**62 + 1}\n2,\n")))


@pytest.mark.parametrize(
    ("seqs", "options", "message"),
    [
        (SEQS, {"split": 80}, "share between 0 and 1"),
        (SEQS, {"split": "fold"}, "column's name, not 'fold'"),
        (SEQS, {"split": "03/04/2024"}, "a date such as"),
        (SEQS, {"split": "2030-01-01"}, "nothing to score"),
        (SEQS.drop(columns="time"), {"split": "2024-03-06"}, "no column 'time'"),
        (SEQS.drop(columns="time"), {"given_time": True}, "given_time needs"),
        (SEQS.replace("validation", "val"), {"split": "part"}, "not 'val'"),
        (SEQS[::-1].drop(columns="time"), {"split": "part"}, "in that order"),
        (SEQS, {"targets": "part"}, "true or false"),
        (SEQS, {"targets": "last"}, "must name a column"),
    ],
)
def test_bad_input_names_its_cause(seqs, options, message):
    with pytest.raises(nxp.InputError, match=message):
        evaluate(seqs, "frequency", **options)


def test_counting_scores_as_plain_pandas_does_on_foursquare(real_data):
    seqs = pd.read_parquet(real_data / "foursquare_nyc/benchmark.parquet").query("split != 'test'")
    seqs["split"] = np.where(seqs["split"] == "train", "train", "test")  # The validation rows are the ones scored.
    visits = seqs[seqs["split"] != "test"].groupby(["user", "place"], sort=False).size()
    ranks = visits.groupby("user").rank(method="first", ascending=False).rename("rank")
    ranks = seqs.query("split == 'test' and target").join(ranks, on=["user", "place"])["rank"]
    found = evaluate(seqs, "toploc", "split", "target").loc["toploc", ["n_targets", "acc1", "acc5", "acc10"]]
    assert found.tolist() == pytest.approx([1411, *((ranks <= k).mean() for k in (1, 5, 10))])


@pytest.mark.parametrize("name", ["markov2_learning", "markov1_decay", "pattern"])
def test_a_person_past_a_quick_predictors_limit_changes_no_other_score(name):
    places = np.random.default_rng(0).integers(5, size=200)
    ann, bob = (pd.DataFrame({"user": user, "place": own}) for user, own in [("ann", places), ("bob", places[::-1])])
    huge = pd.DataFrame({"user": "huge", "place": range(100_001)})
    with pytest.warns(UserWarning, match=f"{name} has no score for 1 of"):
        table = nxp.accuracy(pd.concat([ann, huge, bob]), [name])
    assert table[name].dropna().to_dict() == nxp.accuracy(pd.concat([ann, bob]), [name])[name].to_dict()
    assert "100,001 places is too large" in table.attrs["reasons"][name]["huge"]
