import math

import numpy as np
import pandas as pd
import pytest
import sequence_oracles as oracles

import nextplace as nxp
from nextplace.core.population import encode
from nextplace.measures.gaps.corrections import entropy_across_gaps, extrapolated_entropy
from nextplace.measures.predictability import both_limits

COLUMNS = [
    "n",
    "n_places",
    "q",
    "s_rand",
    "s_unc",
    "s_real",
    "s_real_low",
    "s_real_high",
    "pi_rand",
    "pi_unc",
    "pi_max",
    "reason",
]
METHODS = ["impute", "extrapolate", "drop"]


def test_written_out_values():
    row = nxp.predictability(oracles.frame_of({"a": [*"AAB", None, *"CAAB", None, "C"] * 4}), gaps="drop").loc["a"]
    s_real = nxp.lz_entropy("AABCAABC" * 4)
    expected = [32, 3, 0.2, math.log2(3), 1.5, s_real, s_real, s_real, 1 / 3, 0.5, nxp.fano(s_real, 3), ""]
    assert row.to_dict() == pytest.approx(dict(zip(COLUMNS, expected, strict=True)))


@pytest.mark.parametrize("gaps", METHODS)
def test_without_gaps_it_is_lz_entropy_whoever_else_is_there_and_on_any_threads(gaps, monkeypatch):
    rng = np.random.default_rng(0)
    people = {user: oracles.random_sequence(rng, rng.integers(1, 3000)) for user in range(40)}
    expected = [nxp.lz_entropy(sequence) for sequence in people.values()]
    for threads, others in [("1", {}), ("3", {}), ("3", {99: [1, None, 2]})]:
        monkeypatch.setenv("NEXTPLACE_THREADS", threads)
        assert nxp.predictability(oracles.frame_of(people | others), gaps)["s_real"].tolist()[:40] == expected


@pytest.mark.parametrize(
    ("options", "correction"), [({}, entropy_across_gaps), ({"gaps": "extrapolate"}, extrapolated_entropy)]
)
def test_a_correction_changes_only_the_real_entropy_and_its_limit(options, correction):
    rng = np.random.default_rng(1)
    seqs = pd.DataFrame({"user": "a", "place": np.repeat(rng.integers(0, 6, 100), 8)})
    seqs["place"] = seqs["place"].mask(rng.random(800) < 0.5)
    corrected, dropped = nxp.predictability(seqs, **options), nxp.predictability(seqs, gaps="drop")
    assert corrected["s_real"].tolist() == correction(encode(seqs, keep_gaps=True))[0].tolist()
    assert corrected.columns[(corrected != dropped).any()].tolist() == ["s_real", "s_real_low", "s_real_high", "pi_max"]


@pytest.mark.parametrize("gaps", METHODS)
def test_odd_people(gaps):
    table = nxp.predictability(oracles.frame_of({"unseen": [None] * 3, "still": "A" * 50, "once": "A"}), gaps)
    assert table["reason"].tolist() == ["no place is known", "", "fewer than 30 symbols are known"]
    assert table.loc["unseen", "n":"q"].tolist() == [0, 0, 1]
    assert table.loc["unseen", "s_rand":"pi_max"].isna().all()
    assert (table.loc["still", "pi_rand":"pi_max"] == 1).all()
    assert table.loc["once", "pi_rand":"pi_max"].isna().all()


def test_a_limit_needs_thirty_known_symbols():
    table = nxp.predictability(oracles.frame_of({29: [*"AB" * 14, None, "A"], 30: "AB" * 15}))
    assert table["pi_max"].notna().tolist() == [False, True]


def test_times_are_never_ignored():
    records = nxp.simulate_calls(2, 30).records
    hours, moves = nxp.bin_sequences(records), nxp.place_sequences(records)
    expected = nxp.predictability(hours)
    assert (expected["q"] > 0.4).all()
    for frame in (hours.dropna(), hours[::-1], hours.sort_values("time"), pd.DataFrame(hours.to_dict("list"))):
        assert nxp.predictability(frame).sort_index().equals(expected)
    assert nxp.predictability(pd.DataFrame(moves[::-1].to_dict("list"))).sort_index().equals(nxp.predictability(moves))
    unstated = pd.DataFrame(hours.dropna().to_dict("list"))
    for frame in (records, unstated, unstated.assign(time=unstated["time"].astype("int64"))):
        with pytest.raises(nxp.InputError, match="bin_sequences"):
            nxp.predictability(frame)
    assert (nxp.predictability(records.drop(columns="time"))["q"] == 0).all()


def test_both_limits_name_the_corrected_one_pi_max():
    hours = nxp.bin_sequences(nxp.simulate_calls(2, 30).records)
    limits = both_limits(hours)
    assert limits["pi_max"].equals(nxp.predictability(hours)["pi_max"])
    assert limits["pi_max_closed"].equals(nxp.predictability(hours, gaps="drop")["pi_max"])
    assert (limits["pi_max"] != limits["pi_max_closed"]).all()


def test_an_empty_frame():
    table = nxp.predictability(oracles.frame_of({}))
    assert (table.columns.tolist(), table.index.name, len(table)) == (COLUMNS, "user", 0)


def test_an_unknown_method_is_refused():
    with pytest.raises(nxp.InputError, match="not 'skip'"):
        nxp.predictability(oracles.frame_of({"a": "AB"}), gaps="skip")


def test_evenly_numbered_rows_may_come_in_any_order():
    seqs = pd.DataFrame({"user": "ann", "time": range(40), "place": list("aabb") * 10})
    pd.testing.assert_frame_equal(nxp.predictability(seqs.sample(frac=1, random_state=0)), nxp.predictability(seqs))
