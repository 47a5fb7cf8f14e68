import math

import numpy as np
import pandas as pd
import pytest

import nextplace as nxp


@pytest.mark.parametrize(
    ("bits", "n_places", "limit"),
    [(0.8, 64, 0.928383), (1, 4, 0.810710), (0, 9, 1), (2, 1, 1), (2, 4, 0.25), (math.inf, 4, 0.25), (1e-20, 3, 1)],
)
def test_written_out_values(bits, n_places, limit):
    assert isinstance(nxp.fano(bits, n_places), float)
    assert nxp.fano(bits, n_places) == pytest.approx(limit, abs=1e-6)


def test_it_inverts_the_equation():
    rng = np.random.default_rng(0)
    n_places = np.round(2 ** rng.uniform(1, 20, 5000))
    limit = 1 / n_places + (1 - 1 / n_places) * rng.uniform(1e-4, 1, 5000)
    bits = -limit * np.log2(limit) - (1 - limit) * np.log2((1 - limit) / (n_places - 1))
    np.testing.assert_allclose(nxp.fano(bits, n_places), limit, atol=1e-9)


def test_just_under_the_largest_entropy_it_is_just_over_chance():
    n_places = np.arange(2, 3000)
    excess = nxp.fano(np.nextafter(np.log2(n_places), 0), n_places) - 1 / n_places
    assert excess.min() >= 0
    assert excess.max() < 1e-6


def test_arrays_broadcast_and_missing_values_stay_missing():
    assert nxp.fano([[0], [9]], [2, 4]).tolist() == [[1, 1], [0.5, 0.25]]
    assert np.isnan(nxp.fano(pd.Series([None, 1.0]), pd.Series([0, None]))).all()
    assert nxp.fano([], []).shape == (0,)


@pytest.mark.parametrize(("bits", "n_places"), [(-1, 4), (1, 0), (1, math.inf), ("x", 4), ([1, 1], [2, 3, 4])])
def test_bad_arguments_are_refused(bits, n_places):
    with pytest.raises(nxp.InputError):
        nxp.fano(bits, n_places)
