import numpy as np
import pandas as pd
import pytest

from nextplace import city

TIMES = pd.date_range("2024-01-01", periods=168 * 8, freq="h", tz="UTC")
HOURS = np.arange(len(TIMES))


def test_spectrum_splits_the_variance_between_periods_despite_a_gap():
    series = pd.Series(10 + 2 * np.sin(2 * np.pi * HOURS / 24) + np.sin(2 * np.pi * HOURS / 168), TIMES)
    series.iloc[300:400] = np.nan
    peaks = city.main_periods(city.spectrum(series), 2)
    np.testing.assert_allclose(peaks, [[24, 0.8], [168, 0.2]], atol=1e-6)


def test_a_gap_does_not_lower_a_weeks_volume():
    series = pd.Series(1.0 + TIMES.hour, TIMES)
    series.iloc[180:230] = series.iloc[336:480] = np.nan
    np.testing.assert_allclose(city.weekly_volume(series), [2100, 2100, np.nan, *[2100] * 5])


def test_autocorrelation_uses_the_pairs_that_are_known():
    rng = np.random.default_rng(0)
    series = pd.Series(rng.random(len(TIMES) + 3), dtype=float).rolling(4).mean().iloc[3:].set_axis(TIMES)
    series = series.mask(rng.random(len(series)) < 0.3)
    centred = series - series.mean()
    expected = [(centred * centred.shift(lag)).mean() / (centred**2).mean() for lag in range(6)]
    np.testing.assert_allclose(city.autocorrelation(series).iloc[:6], expected, atol=1e-5)


def test_scores_by_time_of_week_and_by_volume():
    counts = pd.DataFrame({"a": np.where(HOURS % 168 == 30, 30.0, 10)}, TIMES)
    expected = counts * 0 + 10
    scores = city.scores_by_time_of_week(counts, expected)["score"]
    assert scores[30] == 0
    assert (scores.drop(30) == 1).all()
    table = city.residuals(counts["a"], expected["a"])
    assert table.iloc[30].tolist() == [30, 10, 20, 1, 0]
    assert city.scores_by_volume(table, 1)["score"].item() == pytest.approx(167 / 168)
