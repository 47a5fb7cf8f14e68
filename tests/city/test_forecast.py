import numpy as np
import pandas as pd
import pytest

from nextplace import InputError, city
from nextplace.city.forecasting import forecaster as forecasting
from nextplace.core import parallel
from nextplace.experiments.forecast_skill import band_scores
from nextplace.simulation.counts import simulate_counts


@pytest.fixture
def brief_training(monkeypatch):
    monkeypatch.setattr(forecasting, "EXAMPLES", 500)


@pytest.mark.usefixtures("brief_training")
@pytest.mark.parametrize("horizon", ["30min", "24h", "7D"])
@pytest.mark.parametrize(
    ("start", "cuts"),
    [
        # Around a Monday, when the regression is fitted; a holiday; and the night on which the clocks change.
        ("2024-03-04", ["2024-03-24 23:30+00:00", "2024-03-29 09:00+00:00", "2024-03-30 15:00+00:00"]),
        ("2024-10-02", ["2024-10-21 00:00+01:00", "2024-10-27 01:00+00:00", "2024-10-26 12:00+01:00"]),
    ],
)
def test_the_forecast_never_sees_the_future(horizon, start, cuts):
    """Every count from the cut onward is replaced, and no forecast within the horizon of the cut may move."""
    times = pd.date_range(start, periods=48 * 35, freq="30min", tz="Europe/London")
    counts = simulate_counts(5, 5, "30min").counts.set_axis(times)
    counts.iloc[500:540, 0] = np.nan
    counts.iloc[880:1190, 1] = counts.iloc[1000:1030, 2] = 0  # Outages that some cuts fall in, and others after.
    honest = city.forecast(counts, horizon)
    for cut in map(pd.Timestamp, cuts):
        spoilt = counts.copy()
        spoilt[times >= cut] = np.random.default_rng(0).choice([0, 9000, np.nan], spoilt[times >= cut].shape)
        moved = city.forecast(spoilt, horizon)
        blind = times < cut + pd.Timedelta(horizon)
        pd.testing.assert_frame_equal(moved[blind], honest[blind], check_exact=True)
        assert not np.allclose(moved[~blind].iloc[:4], honest[~blind].iloc[:4])


@pytest.mark.usefixtures("brief_training")
def test_rows_still_to_come_get_the_forecast_that_they_would_have_had(calm_city):
    counts = calm_city.counts.iloc[:900]
    so_far = counts.iloc[:-24].reindex(counts.index)
    pd.testing.assert_frame_equal(city.forecast(so_far, "24h"), city.forecast(counts, "24h"))


def test_the_forecast_beats_last_week_and_odd_sites_do_not_break_it(calm_city):
    counts = calm_city.counts.assign(empty=np.nan, silent=0.0)
    forecast = city.forecast(counts)
    assert forecast["empty"].isna().all()
    assert forecast["silent"].max() < 1e-3
    assert (forecast.iloc[168:, :12] >= 0).all(axis=None)
    assert (
        city.forecast_skill(counts, {"next": forecast}).at["next", "gain"] > 0.2
    )  # With independent noise no forecast can gain over 29%.


def test_a_year_of_precedents_never_shows_the_future():
    times = pd.date_range("2023-01-02", "2024-04-20", tz="Europe/London")
    counts = pd.DataFrame(np.random.default_rng(0).poisson(500.0, (len(times), 2)), times)
    for horizon, cut in (("1D", "2024-04-01"), ("14D", "2024-03-25")):
        moved = city.forecast(counts.mul(np.where(times >= cut, 3, 1), axis=0), horizon)
        blind = times < pd.Timestamp(cut, tz=times.tz) + pd.Timedelta(horizon)
        pd.testing.assert_frame_equal(moved[blind], city.forecast(counts, horizon)[blind], check_exact=True)


def poisson_city(per_hour, weeks, factor=1):
    times = pd.date_range("2025-01-06", periods=weeks * 168, freq="h", tz="UTC")
    shape = (1.1 + np.sin(times.hour.to_numpy() / 24 * 2 * np.pi)) * np.where(times.day_of_week < 5, 1, 0.6)
    means = pd.DataFrame(np.outer(shape / shape.mean() * per_hour * factor, np.ones(12)), times)
    return means, means.apply(np.random.default_rng(0).poisson)


def flat(frame):
    return frame.to_numpy().T.ravel()


@pytest.mark.parametrize("per_hour", [0.3, 3, 300])
def test_the_coming_weeks_are_unbiased_and_their_band_is_true_at_any_volume(per_hour):
    means, counts = poisson_city(per_hour, 14)
    coming = city.forecast_ahead(counts[:-336], "14D")
    assert coming["time"].tolist() == counts.index[-336:].tolist() * 12
    assert coming["forecast"].sum() == pytest.approx(flat(means[-336:]).sum(), rel=0.05)
    scores = band_scores(coming.assign(count=flat(counts[-336:])), 0.8)
    assert scores["within"] < 0.83
    assert scores["held"] > 0.77
    if per_hour == 300:
        assert 0.77 < scores["coverage"] < 0.85


def test_a_lasting_fall_is_followed_from_its_second_week():
    means, counts = poisson_city(100, 12, np.repeat([1, 0.25], [10 * 168, 2 * 168]))
    coming = city.forecast_ahead(counts[:-168])
    daily = coming.groupby(coming["time"].dt.date)["forecast"].sum()
    np.testing.assert_allclose(daily, means[-168:].sum(axis=1).resample("D").sum(), rtol=0.1)


@pytest.mark.parametrize(("days", "per_hour"), [(1, 100), (5, 100), (5, 3), (40, 100)])
def test_after_an_outage_the_forecast_is_what_it_would_have_been(days, per_hour):
    means, counts = poisson_city(per_hour, 12)
    counts.iloc[-180 - 24 * days : -180, :3] = 0
    counts.iloc[-200, 1] = per_hour // 100  # A stray count does not end it.
    counts.iloc[:-340, 2] = 0  # Nor is a sensor that starts late held to its zeros.
    counts.iloc[-340:, 2] = counts.iloc[-340:, 3]
    coming = city.forecast_ahead(counts[:-168]).groupby("site")["forecast"].sum()
    followed = city.forecast(counts, "24h")[-156:].sum()
    np.testing.assert_allclose(coming[:3], means[0][-168:].sum(), rtol=0.15)
    np.testing.assert_allclose(followed[:3], means[0][-156:].sum(), rtol=0.15)


def test_a_silence_is_expected_to_last_as_long_again_and_then_for_good():
    _, counts = poisson_city(100, 8)
    counts = counts[:-72]  # Up to a Thursday night.
    counts.iloc[-24:, 0] = counts.iloc[-96:, 1] = 0
    coming = city.forecast_ahead(counts, "14D").set_index(["site", "time"])
    assert (coming.loc[1] == 0).all(axis=None)
    assert coming.loc[0, "forecast"][:24].sum() == coming.loc[0, "low"].sum() == 0
    assert coming.loc[0, "high"][:24].sum() > 2400
    assert coming.loc[0, "forecast"][48:].sum() == pytest.approx(coming.loc[2, "forecast"][48:].sum(), rel=0.05)


def test_opening_hours_are_no_outage_even_if_they_are_new():
    means, _ = poisson_city(100, 16)
    hour, weekday, is_new = means.index.hour, means.index.day_of_week, means.index >= "2025-02-10"
    for site, shut in enumerate([hour < 7, is_new & (hour < 7), is_new & (weekday == 6)]):
        means.loc[shut, site] = 0
    counts = means.apply(np.random.default_rng(0).poisson)
    coming = city.forecast_ahead(counts[:-168])
    missed = (coming["forecast"] - flat(means[-168:])).abs().groupby(coming["site"]).sum() / means[-168:].sum()
    assert missed.max() < 0.1


def test_a_cluster_gives_the_same_forecasts(monkeypatch, calm_city, cluster):
    monkeypatch.setattr(forecasting, "PANEL_SITES", 5)
    counts = calm_city.counts[:700]
    local = city.forecast(counts), city.forecast_ahead(counts)
    monkeypatch.setattr(forecasting, "History", None)  # Only the workers can do it now.
    with parallel.cluster(cluster.scheduler_address):
        pd.testing.assert_frame_equal(city.forecast(counts), local[0], check_exact=True)
        pd.testing.assert_frame_equal(city.forecast_ahead(counts), local[1], check_exact=True)


def test_a_first_day_that_was_cut_short_is_not_taken_for_the_usual_one():
    counts = pd.DataFrame({"a": [4] + [200] * 27}, pd.date_range("2024-01-01", periods=28))
    third, fourth = city.forecast(counts)["a"].iloc[[14, 21]]
    assert third > 90
    assert fourth == pytest.approx(200, rel=0.1)


def test_new_silent_and_closed_sites_and_a_holiday_to_come():
    _, counts = poisson_city(100, 15)
    counts = counts.mul(np.where(counts.index.strftime("%F") == "2025-04-18", 0.6, 1), axis=0).round()  # Good Friday.
    counts = counts.iloc[:, :2].assign(new=counts[2][-72:], gone=counts[3][:168], closed=0)
    holiday = city.calendar(counts, "GB", "ENG")  # The week to come starts on Easter Monday.
    coming = city.forecast_ahead(counts, "2D", calendar=holiday).set_index(["site", "time"])
    assert coming.loc["gone"].isna().all(axis=None)
    assert (coming.loc["closed"] == 0).all(axis=None)
    assert coming.loc["new", "forecast"].mean() == pytest.approx(counts["new"].mean(), rel=0.05)
    monday, tuesday = coming.loc[0, "forecast"].resample("D").sum()
    assert monday / tuesday == pytest.approx(0.6, abs=0.08)


@pytest.mark.parametrize("freq", ["1h", "4h", "D"])
@pytest.mark.parametrize("last", ["2024-03-29", "2024-10-25"])
def test_the_times_to_come_cross_a_clock_change_as_the_counts_would(freq, last):
    clock = pd.date_range(end=last, periods=24 * pd.Timedelta("1D") // pd.Timedelta(f"1{freq}"[-2:]), freq=freq)
    times = pd.DatetimeIndex(city.forecast_ahead(pd.DataFrame({"a": 50}, clock).tz_localize("Europe/Paris"))["time"])
    steps = np.diff(times if freq == "1h" else times.tz_localize(None))
    assert set(steps) == {clock[1] - clock[0]}
    assert len(times) == pd.Timedelta("7D") // (clock[1] - clock[0])


def test_sites_beyond_the_panel_and_scaled_counts_are_forecast_alike(monkeypatch, calm_city):
    whole = city.forecast_ahead(calm_city.counts, "1D")
    monkeypatch.setattr(forecasting, "PANEL_SITES", 5)
    scaled = city.forecast_ahead(calm_city.counts / 7919, "1D")
    for column in ("forecast", "low", "high"):
        assert (scaled[column] * 7919 - whole[column]).abs().sum() < 0.1 * whole[column].sum()


def test_a_constant_forecast_gains_nothing_at_quiet_sites():
    means, counts = poisson_city(0.3, 6)
    skill = city.forecast_skill(counts, {"one": counts * 0 + 1, "zero": counts * 0, "truth": means}, resamples=20)
    assert skill.at["one", "gain"] < 0
    assert skill.at["zero", "bias"] == -1
    assert skill["rms_error"].idxmin() == "truth"


def test_skill_written_out():
    times = pd.date_range("2024-01-01", periods=28)
    counts = pd.DataFrame({"a": np.repeat([10.0, 30, 10, 30], 7)}, times)
    skill = city.forecast_skill(counts, {"half": counts / 2})
    np.testing.assert_allclose(
        skill[["relative_error", "bias", "error", "gain"]], [[1, 0, 1, 0], [0.5, -0.5, 2 / 3, 0.5]]
    )
    table = pd.DataFrame({"count": [1, 4, 6, 9], "forecast": 5, "low": 4, "high": 7})
    expected = {"relative_error": 0.5, "bias": 0, "pinball": (4 * 0.3 + 3 + 2) / 2 / 20}
    assert band_scores(table, 0.8) == pytest.approx(expected | {"coverage": 0.375, "within": 0.25, "held": 0.5})


def test_the_rival_of_the_coming_week_is_exact_on_a_week_that_repeats():
    means, _ = poisson_city(100, 6)
    skill = city.ahead_skill(means.iloc[:, :2].round(), origins=2)
    assert skill["relative_error"].xs("last eight weeks", level="forecast").tolist() == [0, 0]
    assert skill["relative_error"].max() < 0.02


@pytest.mark.parametrize("horizon", [0, "10min", "29D", "soon"])
def test_bad_horizons_are_refused(calm_city, horizon):
    with pytest.raises(InputError, match="horizon"):
        city.forecast(calm_city.counts, horizon)


@pytest.mark.parametrize("coverage", [0, 80, 1.0, "most"])
def test_bad_coverages_are_refused(calm_city, coverage):
    with pytest.raises(InputError, match="coverage"):
        city.forecast_ahead(calm_city.counts, coverage=coverage)


def test_a_forecast_after_years_without_rows_asks_for_recent_weeks(calm_city):
    counts = pd.concat([calm_city.counts, calm_city.counts.head(1).shift(1, freq="1000D")])
    with pytest.raises(InputError, match="last 110 weeks, a forecast needs at least 3 weeks"):
        city.forecast_ahead(counts)
