import numpy as np
import pandas as pd
import pytest

from nextplace.statistics.bootstrap import interval, interval_table, paired_difference, quoted, wide


def test_intervals_cover_the_true_mean_about_as_often_as_they_claim():
    samples = np.random.default_rng(0).normal(3, 1, (2000, 60))
    intervals = [interval(sample, seed=seed) for seed, sample in enumerate(samples)]
    covered = np.mean([found.low < 3 < found.high for found in intervals])
    assert 0.925 < covered < 0.965


def test_missing_values_and_order_do_not_matter():
    assert interval([1, 5, np.nan, 2, 9]) == interval([9, 2, 1, 5])


def test_one_person_has_no_interval_and_nobody_no_estimate():
    np.testing.assert_equal(tuple(interval([4])), (4, np.nan, np.nan))
    assert np.isnan(interval([])).all()


def test_pairing_cancels_what_people_share():
    level = np.random.default_rng(0).random(30)
    assert paired_difference(level + 0.01, level) == pytest.approx((0.01, 0.01, 0.01))


def test_tables_keep_the_order_of_their_labels():
    frame = pd.DataFrame({"row": list("zzaa"), "column": "c", "x": [1.0, 3.0, 5.0, 5.0]})
    table = wide(interval_table(frame, ["row", "column"], ["x"]).reset_index(), "row", "column", "x")
    assert table.to_dict("split") == {
        "index": ["z", "a"],
        "columns": ["c", "c_low", "c_high"],
        "data": [[2, 1, 3], [5, 5, 5]],
    }
    assert quoted(table.loc["z"], "c", ".0f") == "2 [1, 3]"
    assert quoted(table.loc["z"] * -1000, "c", "+,.0f").startswith("−2,000 [")
