import numpy as np
import pandas as pd
import pytest

import nextplace as nxp
from nextplace.predictors.base import WindowPredictor
from nextplace.predictors.budget import budget
from nextplace.predictors.fingerprint import fingerprint

SEQS = pd.DataFrame({"user": np.arange(300) // 60, "place": np.random.default_rng(0).geometric(0.4, 300)})
SMALL = budget("quick", forest_trees=3)

OWN_CODE = """
import functools
import numpy as np
import nextplace as nxp

BACK = 2
WEIGHTS = np.array([1.0, 2.0])

@functools.cache
def position():
    return -BACK

class Mine(nxp.Predictor):
    def __init__(self, scale):
        self.scale = scale

    def predict(self, past):
        assert WEIGHTS.size in {1, 2}
        return [past.places[position()] for _ in range(1)][0]

mine = Mine(scale=5)
"""


def own_predictor(code, file="cell-1"):
    namespace = {"__name__": "__main__"}
    exec(compile(code, file, "exec"), namespace)
    return namespace["mine"]


@pytest.fixture
def trained(monkeypatch):
    """The people trained so far. Training is interrupted once the list holds `None`."""
    people, forecast = [], WindowPredictor.forecast

    def counting(self, person, rng):
        if None in people and len(people) > 3:
            raise KeyboardInterrupt
        people.append(person)
        return forecast(self, person, rng)

    monkeypatch.setattr(WindowPredictor, "forecast", counting)
    return people


def test_an_interrupted_run_resumes(trained, tmp_path):
    expected = nxp.accuracy(SEQS, "forest", SMALL)
    trained[:] = [None]
    with pytest.raises(KeyboardInterrupt):
        nxp.accuracy(SEQS, "forest", SMALL, cache=tmp_path / "new")
    trained.clear()
    assert nxp.accuracy(SEQS, "forest", SMALL, cache=tmp_path / "new").equals(expected)
    assert len(trained) == 2


def test_only_what_changed_is_trained_again(trained, tmp_path):
    def n_trained(seqs=SEQS, preset=SMALL, seed=0):
        trained.clear()
        nxp.accuracy(seqs, "forest", preset, seed, cache=tmp_path)
        return len(trained)

    assert n_trained() == 5
    assert n_trained(SEQS.astype(str)) == 0
    assert n_trained(SEQS.assign(place=SEQS["place"].mask(SEQS.index == 299, 99))) == 1
    next(tmp_path.iterdir()).write_bytes(b"")
    assert n_trained(pd.concat([SEQS, SEQS[240:].assign(user=9, place=[*SEQS["place"][240:299], 99])])) == 1
    assert n_trained(seed=1) == 5
    assert n_trained(preset=budget("quick", forest_trees=4)) == 5


def test_an_edited_predictor_is_not_answered_from_the_cache(tmp_path):
    two_back = nxp.accuracy(SEQS, [own_predictor(OWN_CODE)], cache=tmp_path)["mine"]
    one_back = nxp.accuracy(SEQS, [own_predictor(OWN_CODE.replace("BACK = 2", "BACK = 1"))], cache=tmp_path)["mine"]
    assert one_back.tolist() == nxp.accuracy(SEQS, "stay")["stay"].tolist() != two_back.tolist()


@pytest.mark.parametrize("edit", [("-BACK", "+BACK"), ("2.0", "3.0"), ("scale=5", "scale=6"), ("range(1)", "range(2)")])
def test_the_fingerprint_follows_code_and_values(edit):
    assert fingerprint(own_predictor(OWN_CODE)) != fingerprint(own_predictor(OWN_CODE.replace(*edit)))


def test_the_fingerprint_survives_a_new_kernel():
    assert fingerprint(own_predictor(OWN_CODE)) == fingerprint(own_predictor("\n\n" + OWN_CODE, file="cell-7"))


def test_what_cannot_be_fingerprinted_is_named():
    with pytest.raises(nxp.InputError, match="holds a generator"):
        fingerprint(own_predictor(OWN_CODE.replace("scale=5", "scale=(n for n in [5])")))
