from collections import Counter

import numpy as np
import pandas as pd
import pytest

from nextplace.measures.weekly import weekly_regularity


def test_the_papers_example_and_its_held_out_score():
    """Ten Monday mornings at one tower, two at another and one at a third, over a change to summer time."""
    mondays = pd.date_range("2024-02-05 08:30", periods=13, freq="7D").tz_localize("Europe/London")
    people, hours = weekly_regularity(pd.DataFrame({"user": "a", "time": mondays, "place": [1] * 10 + [2, 2, 3]}))
    assert people.loc["a", ["r", "r_held_out", "r_rand", "skipped"]].tolist() == [10 / 13, 10 / 13, 1 / 3, 0]
    assert hours["n_places"].dropna().to_dict() == {8: 3}
    assert np.isnan(people.at["a", "r_weekend"])


def test_a_burst_does_not_vouch_for_itself():
    times = pd.to_datetime(["2024-01-06 10:01", "2024-01-06 10:02", "2024-01-13 10:01", "2024-01-14 03:00"])
    people, _ = weekly_regularity(pd.DataFrame({"user": "a", "time": times, "place": [*"AABC"]}))
    assert people.loc["a", ["r_weekend", "r_held_out_weekend", "skipped"]].tolist() == [0.75, 0, 0.25]


def test_centuries_of_ever_new_places_need_no_table_of_places_by_weeks():
    times = pd.date_range("1700-01-04", periods=20_000, freq="7D", unit="s")
    people, _ = weekly_regularity(pd.DataFrame({"user": "a", "time": times, "place": range(len(times))}))
    assert people.loc["a", ["r", "r_held_out"]].tolist() == [1 / 20_000, 0]


def naive(records):
    rows = [(time.day_of_week * 24 + time.hour, time.isocalendar()[:2], place) for _, time, place in records.to_numpy()]
    hits = sum(max(Counter(p for s, _, p in rows if s == slot).values()) for slot in {row[0] for row in rows})
    credits = []
    for slot, week, place in rows:
        if others := Counter(p for s, w, p in rows if s == slot and w != week):
            modes = [p for p, n in others.items() if n == max(others.values())]
            credits.append((place in modes) / len(modes))
    return [hits / len(rows), np.mean(credits), 1 - len(credits) / len(rows)]


@pytest.mark.parametrize("concentration", [0.5, 0.02])
def test_against_a_naive_count(concentration):
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2023-12-01", tz="Asia/Kathmandu") + pd.to_timedelta(rng.integers(60 * 1440, size=900), "min")
    places = rng.geometric(concentration, 900)
    records = pd.DataFrame({"user": rng.integers(3, size=900), "time": times, "place": places})
    people, _ = weekly_regularity(records)
    for user, own in records.groupby("user"):
        assert people.loc[user, ["r", "r_held_out", "skipped"]].tolist() == pytest.approx(naive(own))
    assert weekly_regularity(records.iloc[:0]).people.empty


def test_the_hours_of_many_people_are_the_means_of_their_own():
    """They are scored in several blocks. Each has one hour, in which they are home on two Mondays and out on some."""
    n_out = np.arange(2000) % 3
    user = np.arange(2000).repeat(2 + n_out)
    week = pd.Series(user).groupby(user).cumcount()
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(168 * week + user % 7, "h")
    people, hours = weekly_regularity(pd.DataFrame({"user": user, "time": time, "place": week.clip(lower=1)}))
    assert people["r"].tolist() == (2 / (2 + n_out)).tolist()
    by_hour = people["r"].groupby(people.index % 7)
    assert hours["r"].dropna().tolist() == pytest.approx(by_hour.mean().tolist())
    assert (hours["r_high"] - hours["r"]).dropna().tolist() == pytest.approx((1.96 * by_hour.sem()).tolist())


def test_no_digit_depends_on_the_number_of_threads(monkeypatch):
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(2000, size=100_000), "h")
    records = pd.DataFrame({"user": np.arange(100).repeat(1000), "time": times, "place": rng.geometric(0.4, 100_000)})
    hours = []
    for threads in "13":
        monkeypatch.setenv("NEXTPLACE_THREADS", threads)
        hours.append(weekly_regularity(records).hours)
    pd.testing.assert_frame_equal(*hours, check_exact=True)
