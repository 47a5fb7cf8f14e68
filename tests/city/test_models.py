import numpy as np
import pandas as pd
import pytest

from nextplace import InputError, NotEnoughData, city
from nextplace.city.robust import nanquantile, rolling_quantile


def gappy_counts(start="2024-10-02 05:00", days=50, freq="1h", tz="Europe/London", seed=0):
    """Starts mid-week, and crosses the night on which the clocks go back."""
    rng = np.random.default_rng(seed)
    times = pd.date_range(start, periods=days * (pd.Timedelta("24h") // pd.Timedelta(freq)), freq=freq, tz=tz)
    counts = pd.DataFrame(rng.poisson(20, (len(times), 3)).astype(float), times, ["a", 7, "c"])
    return counts.mask(rng.random(counts.shape) < 0.1)


def naive_typical(counts, model, trend):
    clock = counts.index.tz_localize(None)
    kind = {"day": clock.year * 0, "weekday_weekend": clock.day_of_week >= 5, "week": clock.day_of_week}[model]
    mean = counts.groupby([kind, clock.time]).transform("mean")
    if not trend:
        return mean
    period = clock.to_period("W") if model == "week" else clock.date
    return mean * counts.groupby(period).transform("sum") / mean.where(counts.notna()).groupby(period).transform("sum")


@pytest.mark.parametrize("trend", [False, True])
@pytest.mark.parametrize("model", ["day", "weekday_weekend", "week"])
@pytest.mark.parametrize(("start", "freq"), [("2024-10-02 05:00", "1h"), ("2024-03-08 00:15", "30min")])
def test_typical_models_match_grouped_means(model, trend, start, freq):
    counts = gappy_counts(start, freq=freq)
    before = counts.copy()
    pd.testing.assert_frame_equal(city.typical(counts, model, trend), naive_typical(counts, model, trend))
    pd.testing.assert_frame_equal(counts, before)


def test_sliding_window_is_the_mean_of_the_weeks_around():
    times = pd.date_range("2024-01-01", periods=35)
    counts = pd.DataFrame({"a": np.repeat([1.0, 2, 6, 10, 20], 7)}, times)
    assert city.typical(counts, "sliding", window=3)["a"].iloc[::7].tolist()[1:4] == [3, 6, 12]
    assert city.typical(counts, "sliding", window=3)["a"].iloc[[0, -1]].isna().all()
    assert city.typical(counts, "sliding", window=3, held_out=True)["a"].iloc[::7].tolist()[1:4] == [3.5, 6, 13]


@pytest.mark.parametrize("model", ["day", "weekday_weekend", "week", "sliding"])
def test_a_held_out_expectation_does_not_depend_on_its_own_count(model):
    counts = gappy_counts().fillna(5)
    changed = counts.copy()
    changed.iloc[600, 0] = 1000
    held_out, in_sample = (
        [city.typical(frame, model, window=3, held_out=held).iloc[600, 0] for frame in (counts, changed)]
        for held in (True, False)
    )
    assert held_out[0] == pytest.approx(held_out[1])
    assert in_sample[1] > in_sample[0] + 10


def test_a_routine_on_the_local_clock_is_perfect_across_daylight_saving():
    times = pd.date_range("2024-03-01", "2024-11-30", freq="1h", tz="Europe/London")
    counts = pd.DataFrame({"a": 1.0 + times.hour**2 + 50 * times.day_of_week}, times)
    assert city.score(counts, city.typical(counts))["a"] == pytest.approx(1)
    assert city.events(counts).empty
    assert city.events(counts, "kondor").empty
    assert city.score(counts, city.last_week(counts))["a"] == pytest.approx(1)


def test_row_order_and_time_unit_do_not_matter():
    counts = gappy_counts()
    shuffled = counts.sample(frac=1, random_state=0)
    shuffled.index = shuffled.index.as_unit("s")
    np.testing.assert_allclose(city.typical(shuffled).sort_index(), city.typical(counts))


def test_scores_written_out():
    times = pd.date_range("2024-01-01", periods=5, freq="h")
    counts = pd.DataFrame({"a": [30, 10, 0, np.nan, 7], "b": 0.0}, times)
    expected = pd.DataFrame({"a": [10, 10, 0, 5, np.nan], "b": 1.0}, times)
    np.testing.assert_allclose(city.interval_scores(counts, expected)["a"], [0, 1, 1, np.nan, np.nan])
    np.testing.assert_allclose(city.score(counts, expected), [0.25, np.nan])
    assert city.score(counts, expected[["b", "a"]].iloc[::-1])["a"] == 0.25
    assert city.overall_score(counts, expected, "relative_error") == 0.5


def test_the_interval_of_a_score_comes_from_resampling_weeks():
    counts = pd.DataFrame({"a": 30.0, "b": 30.0}, pd.date_range("2024-01-01", periods=14))
    expected = counts.copy()
    expected.iloc[7:] = 10
    assert city.score_interval(counts, expected) == (city.overall_score(counts, expected), 0, 1) == (0.5, 0, 1)


def test_holidays_leave_both_the_fit_and_the_score():
    times = pd.date_range("2023-11-06", periods=24 * 7 * 12, freq="h", tz="Europe/London")
    counts = pd.DataFrame({"a": 10.0 + times.hour}, times)
    calendar = city.calendar(counts)
    counts[calendar.is_holiday(times)] = 100
    scores = city.model_scores(counts)
    assert calendar.country == "GB"
    assert scores["window"].dropna().tolist() == [3, 5, 7, 9]
    assert (scores["in_sample"].iloc[:6] < 0.99).all()
    np.testing.assert_allclose(scores[["in_sample_without_holidays", "held_out_without_holidays"]], 1)


def test_calendars():
    utc = gappy_counts(tz="UTC")
    assert city.calendar(utc).holidays.empty
    assert "Melbourne Cup" in city.calendar(utc, "au", "VIC").holidays["2024-11-05"]
    with pytest.raises(InputError, match="ISO codes"):
        city.calendar(utc, "Atlantis")
    assert city.without_dates(utc.fillna(1), [("2024-10-05", "2024-10-06")])["a"].isna().sum() == 48


@pytest.mark.parametrize(
    ("zone", "country"),
    [("US/Eastern", "US"), ("Asia/Calcutta", "IN"), ("Iceland", "IS"), ("CET", None), ("EST", None)],
)
def test_old_names_of_zones_get_their_country(zone, country):
    assert city.calendar(gappy_counts(tz=zone)).country == country


def test_weekends_follow_the_rule_of_their_own_date():
    """The Emirates moved their weekend from Friday and Saturday at the start of 2022."""
    times = pd.date_range("2021-10-04", "2022-01-30", tz="Asia/Dubai")
    resting = np.where(times.year == 2021, times.day_of_week.isin([4, 5]), times.day_of_week.isin([5, 6]))
    counts = pd.DataFrame({"a": np.where(resting, 1.0, 9)}, times)
    assert [city.calendar(part).weekend for part in (counts, counts[:3], counts[-20:])] == [(4, 5), (4, 5), (5, 6)]
    assert city.calendar(counts).is_weekend(times).tolist() == resting.tolist()
    assert city.typical(counts, "weekday_weekend", trend=False).equals(counts)


@pytest.mark.parametrize(
    ("function", "days", "needed"),
    [(city.typical, 10, "2 weeks"), (city.events, 20, "4 weeks"), (city.forecast, 15, "3 weeks")],
)
def test_too_short_a_series_says_how_much_is_needed(function, days, needed):
    with pytest.raises(NotEnoughData, match=needed):
        function(gappy_counts(days=days))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda counts: counts.reset_index(drop=True), "time index"),
        (lambda counts: counts - 100, "negative"),
        (lambda counts: counts.assign(note="text"), "numbers"),
        (lambda counts: pd.concat([counts, counts]), "repeated"),
        (lambda counts: counts.iloc[::168], "at least one a day"),
        (lambda counts: counts.rename({counts.index[9]: pd.Timestamp(0, tz=counts.index.tz)}), "date, 1970-01-01"),
        (lambda counts: counts.rename({counts.index[9]: pd.Timestamp("2042", tz=counts.index.tz)}), "date, 2042-01-01"),
    ],
)
def test_bad_counts_are_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        city.typical(spoil(gappy_counts()))


@pytest.mark.parametrize("reach", [(3, 3), (5, 0), (40, 40)])
@pytest.mark.parametrize("quantile", [0.3, 0.5, 1.0])
def test_neighbour_quantiles_match_numpy(reach, quantile):
    rng = np.random.default_rng(1)
    values = rng.integers(0, 6, (2, 20, 3)).astype(np.float32)
    values[rng.random(values.shape) < 0.3] = np.nan
    found = rolling_quantile(values.reshape(2, -1), 3, reach, quantile).reshape(values.shape)
    for site, at, column in np.ndindex(values.shape):
        window = np.r_[values[site, max(at - reach[0], 0) : at, column], values[site, at + 1 :, column][: reach[1]]]
        known = window[~np.isnan(window)]
        expected = np.quantile(known, quantile) if len(known) else np.nan
        assert found[site, at, column] == pytest.approx(expected, abs=1e-5, nan_ok=True)
    np.testing.assert_allclose(nanquantile(values, quantile, 1), np.nanquantile(values, quantile, 1), atol=1e-5)


def test_a_typical_day_needs_just_two_days():
    counts = pd.DataFrame({"a": [1, 3, 3, 9]}, pd.date_range("2024-01-01", periods=4, freq="12h"))
    assert city.typical(counts, "day", trend=False)["a"].tolist() == [2, 6, 2, 6]
    with pytest.raises(NotEnoughData, match="2 days"):
        city.typical(counts[:2], "day")


def test_two_seasons_many_years_apart_are_no_stray_date():
    counts = pd.concat([gappy_counts("2009-10-02"), gappy_counts()])
    assert city.typical(counts).notna().all(axis=None)
