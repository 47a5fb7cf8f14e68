import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from nextplace import InputError
from nextplace.core import population
from nextplace.core.labels import number_labels, run_bounds
from nextplace.core.population import GAP, encode, encode_sequence

# Each turns a nullable column of small numbers into labels of another type.
FORMS = {
    "nullable": lambda c: c,
    "plain or float": lambda c: c.astype(float if c.hasnans else int),
    "int8": lambda c: c.astype("Int8" if c.hasnans else "int8"),
    "unsigned": lambda c: c.astype("UInt16" if c.hasnans else "uint16"),
    "negative": lambda c: c - 2 if c.hasnans else c.astype(int) - 2,
    "huge": lambda c: c + 2**62,
    "text": lambda c: c.astype("str"),
    "python text": lambda c: c.astype("string[python]"),
    "object": lambda c: c.astype(object),
    "tuples": lambda c: pd.Series([None if pd.isna(x) else (x, "a") for x in c], dtype=object),
    "category": lambda c: c.astype(pd.CategoricalDtype(range(60, -1, -1))),
    "unused categories": lambda c: c.astype(pd.CategoricalDtype(range(9000))),
    "arrow": lambda c: c.astype("int32[pyarrow]"),
    "arrow text": lambda c: c.astype("str").astype(pd.ArrowDtype(pa.string())),
    "arrow dictionary": lambda c: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(c).dictionary_encode())),
    "dates": lambda c: pd.to_datetime(c, unit="D"),
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(population, "CHUNK_ROWS", 1500)


def naive(users, places, keep_gaps):
    people = {}
    for row, (user, place) in enumerate(zip(users, places, strict=True)):
        numbers, symbols, rows = people.setdefault(user, ({}, [], []))
        if keep_gaps or place is not pd.NA:
            symbols.append(GAP if place is pd.NA else numbers.setdefault(place, len(numbers)))
            rows.append(row)
    return list(people.values())


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("gap_share", [0, 0.3])
def test_every_type_of_label_matches_a_naive_numbering(form, interleaved, gap_share):
    rng = np.random.default_rng(len(form))
    users = np.repeat(rng.permutation(7), [1, 1800, 3, 700, 400, 96, 1000])
    users = pd.Series(rng.permutation(users) if interleaved else users, dtype="Int64")
    places = pd.Series(np.repeat(rng.integers(0, 50, 800), 5), dtype="Int64")
    places = places.mask(np.repeat(rng.random(800) < gap_share, 5))
    frame = pd.DataFrame({"user": FORMS[form](users), "place": FORMS[form](places)})
    for keep_gaps in (False, True):
        found, expected = encode(frame, keep_gaps), naive(users, places, keep_gaps)
        assert found.users.tolist() == list(dict.fromkeys(frame["user"]))
        assert found.users.dtype == frame["user"].dtype
        assert [found.sequence(i).tolist() for i in range(len(found))] == [symbols for _, symbols, _ in expected]
        assert found.n_places.tolist() == [len(numbers) for numbers, _, _ in expected]
        assert found.rows.tolist() == [row for _, _, rows in expected for row in rows]
        assert found.n_gaps.tolist() == places.isna().groupby(users, sort=False).sum().tolist()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("run_length", [1, 7])
def test_labels_and_runs_match_pandas(form, run_length):
    numbers = pd.Series(np.random.default_rng(0).integers(50, size=300).repeat(run_length), dtype="Int64")
    column = FORMS[form](numbers)
    changes = np.flatnonzero(np.diff(numbers.to_numpy(int))) + 1
    assert run_bounds(column).tolist() == [0, *changes, len(column)]
    assert run_bounds(column[:0]).tolist() == [0]
    for labels in (column, FORMS[form](numbers.mask(numbers == 3))):
        for sort in (False, True) if form != "arrow dictionary" else (False,):
            (codes, distinct), expected = number_labels(labels, sort), pd.factorize(labels, sort=sort)
            assert (codes.tolist(), distinct.tolist()) == (expected[0].tolist(), expected[1].tolist())


@pytest.mark.parametrize("clock", [lambda t: t, lambda t: t / 100, lambda t: pd.to_datetime(t, unit="h", utc=True)])
def test_rows_out_of_time_order_are_sorted(clock):
    frame = pd.DataFrame(
        {"user": list("aaaabbb"), "time": clock(np.array([1, 2, 3, 4, 0, 1, 2])), "place": list("XYYZYYX")}
    )
    frame.loc[1, "place"] = None
    for order in ([0, 1, 2, 3, 4, 5, 6], [3, 2, 1, 0, 4, 5, 6], [0, 1, 2, 3, 4, 6, 5], [2, 6, 0, 4, 3, 5, 1]):
        found = encode(frame.iloc[order])
        assert found.symbols.tolist() == [0, 1, 2, 0, 0, 1]
        assert np.take(order, found.rows).tolist() == [0, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("time", [np.nan, pd.NaT, None, 7])
def test_a_time_that_says_nothing_keeps_the_order(time):
    frame = pd.DataFrame({"user": np.arange(600) % 3, "place": np.random.default_rng(0).integers(9, size=600)})
    assert encode(frame.assign(time=time)).rows.tolist() == encode(frame).rows.tolist()


@pytest.mark.parametrize("rows", [[0, 1, 2, 3, 4, 5], [0, 3, 5, 1, 4, 2]], ids=["together", "interleaved"])
@pytest.mark.parametrize(
    ("hours", "step", "order"),
    [
        ([4, 6, 8, 1, 3, 0], 2, [0, 1, 2, 3, 4, 5]),
        ([4, 6, 8, 1, 4, 0], None, [0, 1, 2, 3, 4, 5]),
        ([4, 6, 8, 3, 1, 0], None, [0, 1, 2, 4, 3, 5]),
        ([None, 6, 8, 1, 3, None], None, [0, 1, 2, 3, 4, 5]),
        ([4, None, 2, 1, 3, 0], None, [2, 0, 1, 3, 4, 5]),
    ],
)
def test_the_step_is_everyones_or_nobodys(rows, hours, step, order, monkeypatch):
    monkeypatch.setattr(population, "MIN_ROWS", 1)
    for time, unit in (np.array(hours, float), 1), (pd.to_datetime(hours, unit="h").as_unit("s"), 3600):
        found = encode(pd.DataFrame({"user": list("aaabbc"), "time": time, "place": 0}).iloc[rows])
        assert (found.step, np.take(rows, found.rows).tolist()) == (step and step * unit, order)


def test_tables_share_no_names():
    people = encode(pd.DataFrame({"user": ["a", "b"], "place": 0}))
    columns = {"n": people.lengths, "word": pd.array(["x", "y"], "str")}
    people.table(columns).columns.name = "changed"
    pd.testing.assert_frame_equal(people.table(columns), pd.DataFrame(columns, people.users))


def test_a_person_who_returns_at_a_chunk_boundary():
    found = encode(pd.DataFrame({"user": np.repeat([5, 6, 5], [750, 750, 10]), "place": 0}))
    assert found.lengths.tolist() == [760, 750]


@pytest.mark.parametrize("dtype", [object, int, "str", "Int64", "category"])
def test_an_empty_frame(dtype):
    found = encode(pd.DataFrame({"user": [], "place": []}).astype(dtype))
    assert (len(found), found.offsets.tolist(), len(found.symbols), len(found.rows)) == (0, [0], 0, 0)


def test_a_person_with_only_gaps_stays_in_the_population():
    found = encode(pd.DataFrame({"user": ["a", "b", "b", "c"], "place": [7, None, None, 7]}))
    assert (found.lengths.tolist(), found.n_gaps.tolist()) == ([1, 0, 1], [0, 2, 0])


def test_rows_describe_the_frame_as_it_was_and_survive_pickling():
    frame = pd.DataFrame({"user": [1, 2, 1], "place": [4.0, 5.0, 6.0]})
    found = encode(frame)
    frame.loc[0, ["user", "place"]] = 2, np.nan
    assert pickle.loads(pickle.dumps(found)).rows.tolist() == [0, 2, 1]


@pytest.mark.parametrize(
    ("seqs", "message"),
    [
        (pd.DataFrame({"user": [1]}), "no column 'place'"),
        (pd.DataFrame([[1, 2, 3]], columns=["user", "user", "place"]), "more than one column 'user'"),
        (pd.DataFrame({"user": ["a", None], "place": 1}), "no user"),
        (pd.DataFrame({"user": pd.array([1] * 1400 + [None], "Int64"), "place": 1}), "no user"),
        (pd.DataFrame({"user": 1, "place": [[1], [2]]}), "not lists"),
        ("ABC", "must be a data frame"),
    ],
)
def test_bad_frames_are_refused(seqs, message):
    with pytest.raises(InputError, match=message):
        encode(seqs)


@pytest.mark.parametrize(
    "seq",
    [
        "é😀éa",
        b"xyxz",
        [8, "8", 8, 89],
        [(1, 2), (2, 1), (1, 2), (0, 0)],
        np.array(["ab", "a", "ab", "b"]),
        np.array([3, 0, -1, 0, 3, 0, 2, 0])[::2],
        np.array([3, 1, 3, 2], ">i4"),
        pd.Series([0.5, 2, 0.5, 1], index=[3, 2, 1, 0]),
        pd.Categorical(list("zyzx")),
    ],
)
def test_one_sequence_in_any_form(seq):
    assert encode_sequence(seq).tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize("seq", [5, None, {1, 2}, np.zeros((2, 2)), pd.DataFrame({"place": [1]}), [[1], [2]]])
def test_what_is_not_a_sequence_is_refused(seq):
    with pytest.raises(InputError):
        encode_sequence(seq)


def test_text_that_differs_in_one_byte_or_is_empty_or_is_in_pieces():
    words = ["", None, "", "é"] + [
        word for n in range(20) for k in range(n + 1) for word in ["x" * n, ("x" * k + "y").ljust(n, "x")]
    ]
    places = [word for word in words for _ in range(4)]
    column = pd.concat([pd.Series(places[:700], dtype="str"), pd.Series(places[700:], dtype="str")])
    for start in (0, 13):
        assert encode_sequence(column.iloc[start:]).tolist() == encode_sequence(places[start:]).tolist()
    assert encode_sequence(pd.Series([""] * 300 + [None], dtype="str")).tolist() == [0] * 300 + [GAP]
