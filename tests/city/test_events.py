from itertools import accumulate, product

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from nextplace import InputError, city
from nextplace.city.detection import _episodes
from nextplace.city.detection.neighbours import group_events
from nextplace.core.geo import distance_m
from nextplace.simulation.counts import simulate_counts


def at(text):
    return pd.Timestamp(text, tz="UTC")


def spans(events):
    return [(row.site, row.kind, f"{row.start:%m-%d %H}", f"{row.end:%m-%d %H}") for row in events.itertuples()]


def excursions_by_definition(steps, patience):
    """From each start, the partial sums up to their first maximum, among those that come before the sum fails."""
    if not steps:
        return []
    sums = list(accumulate(steps))
    peaks = [int(np.argmax(sums[: at + 1])) for at in range(len(sums))]
    failures = [at for at in range(len(sums)) if sums[at] <= 0 or (at and at - peaks[at - 1] > patience)]
    kept = peaks[min(failures, default=len(sums)) - 1] + 1 if sums[0] > 0 else 0
    return [*sums[:kept], 0][: len(steps)] + excursions_by_definition(steps[kept + 1 :], patience)


@pytest.mark.parametrize(("sign", "patience"), [(1, 1), (-1, 2), (1, 6)])
def test_the_cusum_matches_its_definition_on_every_short_series(sign, patience):
    z = np.array(list(product([-2, 0, 2, 4, np.nan], repeat=5)), np.float32)
    out = np.empty_like(z)
    _episodes.cusum(sign * z, sign, 1, patience, out)
    assert out.tolist() == [excursions_by_definition(np.nan_to_num(row - 1).tolist(), patience) for row in z]


def test_the_cusum_written_out():
    out = np.empty((1, 6), np.float32)
    _episodes.cusum(np.array([[3, 0, 4, 0, 0, 2]], np.float32), 1, 1, 2, out)
    assert out.tolist() == [[2, 1, 4, 0, 0, 1]]


@pytest.mark.parametrize("interval", ["1h", "15min"])
def test_planted_events_are_found_with_their_times(interval):
    accuracy = city.simulated_accuracy(trials=3, seed=500, interval=interval)
    assert (accuracy["planted"] > 20).all()
    assert (accuracy[["recall", "precision"]] >= 0.9).all(axis=None)
    assert (accuracy[["start_error", "end_error"]] <= 1).all(axis=None)


def test_an_uneventful_city_gives_an_empty_table_with_its_columns(calm_city):
    events = city.events(calm_city.counts, sites=calm_city.sites)
    assert events.empty
    assert events.columns[:5].tolist() == ["site", "start", "end", "strength", "kind"]
    assert city.event_groups(events).empty


def test_an_outage_a_quiet_day_a_stuck_sensor_and_a_gap_are_told_apart(calm_city):
    counts = calm_city.counts.copy()
    counts.loc["2024-01-30 09:00":"2024-01-30 17:00", "site 1"] = 0
    counts.loc["2024-02-06 09:00":"2024-02-06 17:00", "site 2"] //= 5
    counts.loc["2024-02-13 06:00":"2024-02-13 20:00", "site 3"] = 77
    counts.loc["2024-02-20":"2024-02-23", "site 4"] = np.nan
    assert spans(city.events(counts)) == [
        ("site 1", "outage", "01-30 09", "01-30 18"),
        ("site 2", "dip", "02-06 09", "02-06 18"),
        ("site 3", "outage", "02-13 06", "02-13 21"),
    ]


def test_a_quiet_day_everywhere_is_the_citys_and_zeros_everywhere_are_outages(calm_city):
    counts = calm_city.counts.copy()
    counts.loc["2024-02-06"] //= 3
    assert city.events(counts).empty
    shared = city.events(city.total(counts))
    assert set(shared.loc[shared["start"].dt.strftime("%m-%d") == "02-06", "kind"]) == {"dip"}
    counts.loc["2024-02-06"] = 0
    assert city.events(counts)["kind"].tolist() == ["outage"] * 12


@pytest.mark.parametrize("past_only", [False, True])
def test_a_long_outage_is_one_event_and_its_end_is_no_surge(past_only):
    counts = simulate_counts(8, 30, events_per_site_week=0, seed=2).counts
    counts.loc["2024-02-06 12:00":"2024-06-20 11:00", "site 1"] = 0
    events = city.events(counts, past_only=past_only).query("site == 'site 1'")
    assert spans(events) == [("site 1", "outage", "02-06 12", "06-20 12")]


def test_frequent_events_are_found_though_the_papers_rule_misses_them():
    counts = simulate_counts(12, 30, events_per_site_week=0, seed=2).counts
    saturdays = pd.date_range("2024-01-06 14:00", periods=30, freq="7D", tz="UTC")
    known = pd.DataFrame({"site": "site 1", "start": saturdays[np.arange(30) % 5 < 3]})
    for start in known["start"]:
        counts.loc[start : start + pd.Timedelta("3h"), "site 1"] *= 3
    events = city.events(counts)
    robust = city.known_event_recall(counts, events, known)
    assert (robust["found"], robust["known"]) == (18, 18)
    assert robust["shuffled_recall"] < 0.15
    assert set(events.loc[events["start"].dt.day_of_week == 5, "start"]) == set(known["start"])
    assert city.known_event_recall(counts, city.events(counts, "kondor"), known, pd.Timedelta("25h"))["found"] == 0


def test_frequent_monday_holidays_do_not_make_other_mondays_events():
    counts = simulate_counts(12, 16, events_per_site_week=0, seed=4).counts
    mondays = counts.index.day_of_week == 0
    counts[mondays & np.isin(counts.index.isocalendar().week, [2, 4, 7, 9, 10, 14])] //= 4
    assert not (city.events(counts)["start"].dt.day_of_week == 0).any()


def test_neighbours_share_a_group(calm_city):
    counts = calm_city.counts.copy()
    counts.loc["2024-02-06 12:00":"2024-02-06 15:00", ["site 1", "site 2", "site 3", "site 4"]] *= 4
    counts.loc["2024-02-08 12:00":"2024-02-08 15:00", "site 1"] *= 4
    sites = pd.DataFrame({"lat": [51.5, 51.503, 51.506, 51.52], "lon": 0.0}, counts.columns[:4])
    events = city.events(counts, sites=sites)
    assert events["group"].tolist() == [0, 0, 0, 1, 2]
    assert city.event_groups(events)["n_sites"].sort_index().tolist() == [3, 1, 1]


@pytest.mark.parametrize("radius_m", [0, 300, 1e9])
def test_groups_are_the_chains_among_all_pairs(radius_m):
    rng = np.random.default_rng(0)
    sites = pd.DataFrame({"lat": 45 + 0.02 * rng.random(30), "lon": 9 + 0.02 * rng.random(30)}).rename(str)
    start = np.sort(rng.integers(200, size=400))
    events = pd.DataFrame({"site": rng.integers(32, size=400).astype(str), "start": start, "expected": 0.5})
    events = events.assign(end=start + rng.integers(1, 9, 400), kind=rng.choice(["dip", "shift"], 400))
    events["observed"] = rng.random(400)
    lat, lon = sites.reindex(events["site"]).to_numpy().T
    kind = np.where(events["kind"] == "shift", events["observed"] > 0.5, 2)
    overlap = start[:, None] < events["end"].to_numpy()
    linked = (distance_m(lat[:, None], lon[:, None], lat, lon) <= radius_m) & overlap & overlap.T
    n_groups, expected = connected_components(linked & (kind[:, None] == kind), directed=False)
    assert 1 < n_groups < 400
    assert group_events(events, sites, radius_m).tolist() == expected.tolist()
    with pytest.raises(InputError, match="radius_m"):
        group_events(events, sites, -1)


def test_events_do_not_depend_on_the_scale_of_scaled_counts_or_on_threads(monkeypatch):
    counts = simulate_counts(160, 16, seed=1).counts
    monkeypatch.setenv("NEXTPLACE_THREADS", "1")
    events = city.events(counts / 8)
    monkeypatch.setenv("NEXTPLACE_THREADS", "3")
    assert len(events) > 100
    assert spans(city.events(counts / 1024)) == spans(events)


@pytest.mark.parametrize("cut", ["2024-02-07 13:00", "2024-02-19 00:00", "2024-03-03 22:00", "2024-03-15 09:00"])
def test_the_past_only_detector_never_sees_the_future(cut):
    counts = simulate_counts(12, 12, events_per_site_week=0.6, seed=5).counts
    whole = city.events(counts, past_only=True)
    so_far = city.events(counts[counts.index < at(cut)], past_only=True)
    settled = at(cut) - pd.Timedelta("12h")
    assert len(so_far) >= 5
    pd.testing.assert_frame_equal(
        *(
            events.drop(columns="group").query("end < @settled", local_dict={"settled": settled})
            for events in (whole, so_far)
        )
    )


def test_an_alarm_is_raised_while_the_event_is_going_on(calm_city):
    counts = calm_city.counts.loc[:"2024-02-27 12:00"].copy()
    counts.iloc[-1, 0] *= 4
    latest = city.events(counts, past_only=True).iloc[-1]
    assert latest[["site", "start", "alarm"]].tolist() == ["site 1", at("2024-02-27 12:00"), at("2024-02-27 13:00")]


def test_odd_sites_do_not_affect_the_others():
    counts = simulate_counts(8, 8, seed=1).counts
    assert spans(city.events(counts.assign(empty=np.nan, silent=0.0))) == spans(city.events(counts)) != []


def test_the_papers_rule_written_out(calm_city):
    counts = calm_city.counts.copy()
    counts.loc["2024-02-06 10:00":"2024-02-06 18:00", "site 5"] *= 5
    site = counts["site 5"]
    scores = city.interval_scores(counts, city.typical(counts))["site 5"]
    daily, volume = (scores * site).resample("D").sum() / site.resample("D").sum(), site.resample("D").sum()
    days = city.outlier_days(counts)
    rows = days[days["site"] == "site 5"]
    np.testing.assert_allclose(rows["z"], (daily - daily.mean()) / daily.std())
    np.testing.assert_allclose(
        rows["v"], volume.groupby(volume.index.day_of_week).transform(lambda v: (v - v.mean()) / v.std())
    )
    assert days.attrs["slope"] == pytest.approx(np.polyfit(days["v"], days["z"], 1)[0])
    assert ("site 5", "surge", "02-06 00", "02-07 00") in spans(city.events(counts, "kondor", slope=0.253))


def test_a_day_is_citywide_if_a_quarter_of_the_sites_are_outliers(calm_city):
    counts = calm_city.counts.copy()
    counts.loc["2024-02-06 10:00":"2024-02-06 18:00", :"site 3"] *= 6
    counts.loc["2024-02-14 10:00":"2024-02-14 18:00", "site 4":"site 5"] *= 6
    days = city.outlier_days(counts, slope=0).query("outlier").groupby("date")["citywide"].agg(["size", "any"])
    assert days.loc[["2024-02-06", "2024-02-14"]].to_numpy().tolist() == [[3, True], [2, False]]


def test_known_events_and_flagged_days_written_out():
    counts = pd.DataFrame(1.0, pd.date_range("2024-01-01", periods=240, freq="h", tz="UTC"), ["a", "b"])
    counts.loc["2024-01-09":, "a"] = np.nan
    edges = [("01 08", "01 10"), ("02 08", "02 11"), ("03 06", "03 19"), ("04 22", "05 02"), ("06 20", "07 00")]
    events = pd.DataFrame([[at(f"2024-01-{edge}:00") for edge in span] for span in edges], columns=["start", "end"])
    events = events.assign(site="a", kind="surge")
    known = pd.DataFrame({"site": "a", "start": [at(f"2024-01-{day:02} 12:00") for day in (1, 2, 3, 10)]})
    assert city.found_events(counts, events, known)["found"].tolist() == [False, True, False]
    assert city.flagged_share(counts, events) == pytest.approx(6 / 18)


@pytest.mark.parametrize("factor", [0.2, 5])
def test_the_papers_rule_finds_the_one_odd_day_of_a_noiseless_site(factor):
    times = pd.date_range("2024-01-01", periods=8 * 168, freq="h")
    counts = pd.DataFrame({"a": 100 + 80 * np.sin(times.hour * np.pi / 12)}, times)
    counts.loc["2024-01-24 04:00":"2024-01-24 08:00"] *= factor
    assert city.events(counts, "kondor")["start"].tolist() == [pd.Timestamp("2024-01-24")]
