import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sequence_oracles as oracles
from Bio.Align import PairwiseAligner

import nextplace as nxp
from nextplace.measures.matching import _alignment
from nextplace.measures.matching import repeatability as module


def pairs(seed, count, most_train, most_test):
    """Two halves of one sequence, or two unrelated ones."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        n, m = rng.integers(1, most_train), rng.integers(2, most_test)
        whole = oracles.random_sequence(rng, n + m)
        yield whole[:n], whole[n:] if rng.random() < 0.7 else oracles.random_sequence(rng, m)


@pytest.mark.parametrize(
    ("train", "test", "sevenths"),
    [
        ("ABCDABCCD", "ABADABAD", [2, 5, 4, 2, 2]),
        ("ABCDEFGH", "EFGHABCD", [3, 3, 3, 3, 6]),
        ("ABCDEFGH", "ABCDEFGH", [7] * 5),
        ("ABCDEFGH", "STUVWXYZ", [0] * 5),
        ("", "ABCDEFGH", [0] * 5),
    ],
)
def test_written_out_values(train, test, sevenths):
    found = nxp.repeatability(train, test)
    assert [found.dr, found.sr, found.esr, found.ga, found.iga] == [k / 7 for k in sevenths]


@pytest.mark.parametrize("max_words", [module.MAX_WORDS, 1], ids=["whole matrix", "in bands"])
def test_random_pairs_match_the_oracles(max_words, monkeypatch):
    monkeypatch.setattr(module, "MAX_WORDS", max_words)
    for train, test in [*pairs(max_words, 150, 200, 50), *pairs(2, 400, 16, 30)]:
        assert nxp.repeatability(train, test) == oracles.repeatability(train, test), (train, test)


def test_every_short_binary_pair_matches_the_oracles():
    for symbols in itertools.product([0, 1], repeat=10):
        assert nxp.repeatability(symbols[:4], symbols[4:]) == oracles.repeatability(symbols[:4], symbols[4:])


def test_every_cell_and_the_tie_rule():
    for train, test in pairs(3, 150, 200, 40):
        scores, rounds, partners = _alignment.explain(np.int32(train), np.int32(test))
        np.testing.assert_array_equal(scores, oracles.alignment_matrix(train, test))
        best, expected = oracles.align(train, test)
        assert rounds[0].tolist() == [0, len(test), best]
        assert best < 2 or all(j in (-1, found) for j, found in zip(expected, partners, strict=True))


def test_stretches_of_places_that_the_test_lacks_change_nothing():
    rng = np.random.default_rng(4)
    for train, test in pairs(4, 400, 20, 25):
        train = [place for known in train for place in [known] + [999] * rng.choice([0, 0, 0, 0, 4, 5, 9])]
        assert nxp.repeatability([999] * 6 + train, test) == oracles.repeatability([999] * 6 + train, test)


def test_over_a_thousand_places():
    rng = np.random.default_rng(5)
    train = rng.permutation(1300).tolist()
    test = [train[(start + i + 512 * (i == 3)) % 1300] for start in rng.integers(0, 1300, 8) for i in range(7)]
    assert nxp.repeatability(train, test) == oracles.repeatability(train, test)


def test_ga_is_biopythons_score():
    aligner = PairwiseAligner(match_score=1, mismatch_score=-1, open_gap_score=-1, extend_gap_score=0, end_gap_score=0)
    for train, test in pairs(6, 200, 1500, 400):
        score = aligner.score(np.int32(train), np.int32(test))
        found = nxp.repeatability(train, test)
        assert found.ga == max(score - 1, 0) / (len(test) - 1)
        assert found.dr <= found.esr <= found.sr <= 1
        assert found.ga <= found.iga <= 1


def test_years_of_bins_need_little_memory():
    year = np.random.default_rng(7).integers(0, 5000, 17_500)
    tracemalloc.start()
    found = nxp.repeatability(np.tile(year, 4), np.tile(year, 2)[5000:22_500])
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == (1, 1, 1, 1, 1)
    assert peak_bytes < 40e6


def test_a_move_just_before_the_split_takes_thousands_of_rounds():
    assert nxp.repeatability("A" * 20_000 + "BBB", "B" * 6000).iga == 2000 * 2 / 5999


def test_both_sequences_share_one_alphabet_whatever_their_types():
    assert nxp.repeatability("ABC", ["A", None, "B", "C"]) == (1,) * 5
    assert nxp.repeatability(np.array([1, 2, 3]), pd.Series([1.0, np.nan, 2.0, 3.0])) == (1,) * 5
    assert nxp.repeatability(pd.Categorical([5, 6]), pd.Categorical([7, 8])) == (0,) * 5
    assert nxp.repeatability(np.array([1, 2]), np.array(["1", "2"])) == (0,) * 5
    assert nxp.repeatability("AB", np.int32([65, 66])) == (0,) * 5


@pytest.mark.parametrize("test", ["", "A"])
def test_without_a_transition_there_is_no_score(test):
    assert np.isnan(nxp.repeatability("ABC", test)).all()


def test_the_length_limit():
    with pytest.raises(nxp.InputError, match="500,001 symbols, over the limit of 500,000"):
        nxp.repeatability(np.zeros(400_000, int), np.zeros(100_001, int))


@pytest.mark.parametrize("n_test", [63, 64, 65, 128, 129, 192, 193, 256, 257, 512, 700])
def test_sr_across_word_boundaries(n_test):
    rng = np.random.default_rng(n_test)
    for n_places in (2, 4, 30):
        train, test = (oracles.random_sequence(rng, length, n_places) for length in (250, n_test))
        assert nxp.repeatability(train, test).sr == max(oracles.subsequence_matrix(train, test).max() - 1, 0) / (
            n_test - 1
        )


@pytest.mark.parametrize("n_test", [64, 65, 129, 193, 257, 600])
def test_sr_carries_through_words_that_match_everywhere_or_nowhere(n_test):
    for test in "A" * n_test, "A" + "B" * (n_test - 2) + "A":
        assert nxp.repeatability("A" * 100, test).sr == (min(test.count("A"), 100) - 1) / (n_test - 1)
