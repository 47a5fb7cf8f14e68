import numpy as np
import pandas as pd
import pytest

from nextplace.core.population import encode
from nextplace.measures.matching.merged import credit, merged_scores
from nextplace.sequences.split import train_length


def scores(*sequences):
    rows = [(user, place) for user, sequence in enumerate(sequences) for place in sequence]
    return merged_scores(encode(pd.DataFrame(rows, columns=["user", "place"])))


def naive(sequence):
    n_train, credits = int(train_length(len(sequence))), []
    for t in range(n_train, len(sequence)):
        matched = total = 0
        for j in range(10, n_train):
            agrees = [sequence[t - back] == sequence[j - back] for back in range(1, 11)]
            weight = 2 ** sum(agrees) * (1 + [*agrees, False].index(False)) ** 2
            total += weight
            matched += weight * (sequence[t] == sequence[j])
        credits.append(1 / (1 + ((total - matched) / matched * 2 / 3) ** 1.5) if matched else 0)
    return np.mean(credits) if credits else np.nan


@pytest.mark.parametrize("seed", range(5))
def test_matches_the_definition(seed):
    rng = np.random.default_rng(seed)
    sequences = [
        rng.integers(rng.choice([2, 5, 60]), size=n).repeat(rng.integers(1, rng.choice([2, 8]), n))[:n].tolist()
        for n in rng.integers(20, 130, 8)
    ]
    np.testing.assert_allclose(scores(*sequences), [naive(sequence) for sequence in sequences])


def test_written_out_values():
    one_place, all_new, too_short, cycle = scores("A" * 40, range(40), "AB" * 14, "ABCDE" * 20)
    assert (one_place, all_new) == (1, 0)
    assert np.isnan(too_short)
    assert cycle == pytest.approx(1, abs=1e-6)
    assert credit(np.array([0, 0.4, 1])).tolist() == [0, 0.5, 1]


def test_the_test_sequence_never_supports_itself():
    assert scores("AB" * 21 + "C" * 8) == [0]


def test_nobody():
    assert scores().shape == (0,)


def test_threads_change_nothing(monkeypatch):
    sequences = np.random.default_rng(0).integers(4, size=(300, 200)).tolist()
    by_threads = []
    for threads in "13":
        monkeypatch.setenv("NEXTPLACE_THREADS", threads)
        by_threads.append(scores(*sequences))
    np.testing.assert_array_equal(*by_threads)


def test_weights_that_outgrow_half_a_word_are_summed_whole():
    assert scores([0] * 45_000).tolist() == [1]
