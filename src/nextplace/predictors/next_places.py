"""Where each person goes next, from a model that can be kept and asked again."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.columns import instants, require_columns
from nextplace.core.configuration import Configuration
from nextplace.core.errors import InputError, NotEnoughData
from nextplace.core.geo import distance_m
from nextplace.core.labels import label_runs, ranges
from nextplace.predictors.base import BasePredictor, BatchPredictor
from nextplace.predictors.catalogue import resolve
from nextplace.predictors.ranker.evidence import MAX_CROWD_ROWS, sample_people
from nextplace.predictors.sharing import FAR_APART_M
from nextplace.predictors.splits import Bench, has_clock, prepare
from nextplace.predictors.task import NO_PLACE, Task
from nextplace.predictors.wording import Visitors, word_reasons

BLOCK_ROWS = 1_000_000

Time = str | date | np.datetime64


def predict_next(
    seqs: pd.DataFrame,
    k: int = 5,
    at: Time | None = None,
    predictor: str | BasePredictor = "ranker",
    *,
    reasons: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """Each person's likeliest next places, learnt from every row.

    Parameters
    ----------
    seqs
        `user` and `place`, and optionally `time`, `lat` and `lon`, as for `evaluate`. If no row repeats a place, the
        present one is never named. For time bins the answer is about the next bin.
    k
        The most places to list for a person. One who has been to few places may get fewer.
    at
        When the next visit begins or, for time bins, a time in the bin to predict: a timestamp or text such as
        `"2024-03-05 18:00"`, which is on the rows' own clock unless it has a zone. Rows from then on are left out.
    predictor
        One that states probabilities: `ranker`, `pattern`, `frequency`, or a Markov chain that keeps learning.
    reasons
        Whether to add `reason`: in words, the count from the person's history that speaks most for the place.
    seed
        It settles every random choice.

    Returns
    -------
    pandas.DataFrame
        `user`, `rank`, `place`, `probability`, `lat` and `lon`. What a person's probabilities leave of 1 is elsewhere.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": ["home", "work", "gym"] * 9 + ["home", "work"]})
    >>> nxp.predict_next(seqs, k=1, reasons=True)[["place", "reason"]]
      place                                       reason
    0   gym  after work they went to gym, 9 times in 9
    """
    _check_k(k)
    seqs, _ = _before(seqs, at)
    return NextPlaceModel(seqs, predictor, given_time=at is not None, seed=seed).predict(seqs, k, at, reasons=reasons)


class NextPlaceModel:
    """A predictor that is fitted once, and then answers for any history, of the same people or of new ones.

    It can be pickled. It holds people's places and visits, so keep it as private as they are. Beyond four million
    rows it learns from a sample of the people.

    Parameters
    ----------
    seqs, predictor, seed
        As for `predict_next`.
    given_time
        Whether each question will say, by `at`, when the next visit begins. Time bins may be asked either way.

    Examples
    --------
    >>> model = nxp.NextPlaceModel(pd.DataFrame({"user": "ann", "place": ["home", "work", "gym"] * 10}))
    >>> history = pd.DataFrame({"user": "bob", "place": ["flat", "lab", "pub"] * 3 + ["flat"]})
    >>> model.predict(history, k=1)["place"].item()
    'lab'
    """

    def __init__(
        self, seqs: pd.DataFrame, predictor: str | BasePredictor = "ranker", given_time: bool = False, seed: int = 0
    ) -> None:
        chosen = deepcopy(resolve([predictor], "quick")[0].predictor)
        if not isinstance(chosen, BatchPredictor):
            raise _no_probabilities(chosen)
        if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**64:
            raise InputError(f"The seed must be a whole number of 0 or more, not {seed!r}.")
        if len(seqs) > MAX_CROWD_ROWS:
            seqs = _sample(seqs, seed)
        bench = prepare(seqs, [chosen], None, given_time=given_time)
        if not len(bench.task.places):
            raise NotEnoughData("There is nothing to learn from: no row has a place.")
        self._predictor, self._given_time, self._timed = chosen, given_time, has_clock(seqs)
        self._users, self._repeats, self._shared = bench.task.users, bench.task.repeats, bench.task.shared
        self._configuration = replace(Configuration.of(seqs), shared_places=self._shared)
        self._width = np.timedelta64(self._configuration.width_s or 0, "s")
        self._known = _places_at(seqs, bench.known_rows if self._shared else bench.known_rows[:0])
        self._known_ids, self._known_at = pd.Index(self._known["place"]), self._known[["lat", "lon"]].to_numpy()
        self._visitors = Visitors(bench.task) if self._shared else None
        chosen.seed = seed
        if chosen.across_people:
            train = bench.task.training()
            del bench, seqs  # Training is the peak of memory.
            chosen.fit(train, seed)

    def predict(
        self, history: pd.DataFrame, k: int = 5, at: Time | None = None, *, reasons: bool = False
    ) -> pd.DataFrame:
        """What `predict_next` returns, for each person in `history`, which holds all that is known of them."""
        _check_k(k)
        if (at is not None) != self._given_time and not self._width:
            wanted = "given" if self._given_time else "left out"
            raise InputError(f"This model was made with given_time={self._given_time}, so `at` must be {wanted}.")
        require_columns(history, "user", "place")
        if Configuration.of(history).width_s not in (None, self._configuration.width_s):
            raise InputError("The history holds time bins of a kind that this model did not learn from.")
        history, start = _before(self._configuration.stated_on(history), at)
        if self._timed and not has_clock(history):
            raise InputError("This model learnt from times, so the history needs a column 'time' of dates and times.")
        tables = [self._answer(block, k, start, reasons) for block in _blocks(history)]
        if not tables:
            raise NotEnoughData("There is nothing to predict from: no row has a place.")
        return pd.concat(tables, ignore_index=True)

    def _answer(self, history: pd.DataFrame, k: int, start: np.datetime64 | None, reasons: bool) -> pd.DataFrame:
        bench = self._renumbered(prepare(history, [self._predictor], None))
        task = self._ask(bench.task, start)
        answers = self._predictor.answer(task, k)
        if answers.probabilities is None:
            raise _no_probabilities(self._predictor)
        question, slot = np.nonzero(answers.places != NO_PLACE)
        person, places = np.flatnonzero(task.n_targets)[question], answers.places[question, slot]
        chances = np.nan_to_num(answers.probabilities).astype(float) * (answers.places != NO_PLACE)
        chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1)  # Single precision can pass 1 by a hair.
        # A place is looked up among the person's own rows, and otherwise among those that the model learnt from.
        rows = bench.rows_of(person, places, across_people=True)
        own, is_own = _places_at(history, rows[rows >= 0]), rows >= 0
        both = pd.concat([own, self._known.iloc[places[~is_own]]] if not is_own.all() else [own], ignore_index=True)
        table = both.iloc[np.argsort(~is_own, kind="stable").argsort()].reset_index(drop=True)
        table.insert(0, "user", task.users[person])
        table.insert(1, "rank", slot + 1)
        table.insert(3, "probability", chances[question, slot])
        if reasons:
            visited, labels = history["place"].array.take(bench.people.rows), table["place"].array
            table["reason"] = word_reasons(task, visited, person, places, labels, self._visitors, self._width)
        return table

    def _renumbered(self, bench: Bench) -> Bench:
        """With the model's numbers for the places that it knows, and each person's own numbers after those."""
        task, n_known = bench.task, len(self._known)
        places = task.symbols
        if n_known:
            known = self._known_ids.get_indexer(bench.seqs["place"].iloc[bench.people.rows])
            theirs = np.flatnonzero(task.first_visits & (known >= 0))
            apart_m = distance_m(task.lat[theirs], task.lon[theirs], *self._known_at[known[theirs]].T)
            if pd.Series(apart_m).dropna().median() > FAR_APART_M:
                raise InputError("The history's place ids are not the model's: the same ones lie far apart.")
            places = np.where(known < 0, n_known + task.symbols, known).astype(np.int32)
        return replace(bench, task=replace(task, places=places, n_known=n_known, shared=False))

    def _ask(self, task: Task, start: np.datetime64 | None) -> Task:
        task = replace(task, people=self._users.get_indexer(task.users), shared=self._shared, repeats=self._repeats)
        if start is None and task.binned:
            return task.with_next(task.times[task.offsets[1:] - 1] + self._width)
        return task.with_next(None if start is None else np.array(start))


def _check_k(k: int) -> None:
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k must be a whole number of 1 or more, not {k!r}.")


def _no_probabilities(predictor: BasePredictor) -> InputError:
    return InputError(f"The predictor {predictor.name!r} states no probabilities; ranker and markov1_decay do.")


def _before(seqs: pd.DataFrame, at: Time | None) -> tuple[pd.DataFrame, np.datetime64 | None]:
    """The rows before `at`, and that time on their local clock. For time bins it is the start of its bin."""
    require_columns(seqs, "user", "place")
    if at is None:
        return seqs, None
    start = pd.to_datetime(at, format="ISO8601", errors="coerce") if isinstance(at, Time) else pd.NaT
    if pd.isna(start):
        raise InputError(f"The time must be a date and time such as '2024-03-05 18:00', not {at!r}.")
    if not has_clock(seqs):
        raise InputError("The sequences have no dates and times, so they cannot be asked about a time.")
    times = instants(seqs, "time")
    start = (start if None in (start.tz, times.tz) else start.tz_convert(times.tz)).tz_localize(None)
    if width_s := Configuration.of(seqs).width_s:
        start = start.floor(pd.Timedelta(seconds=width_s))
    later = times.tz_localize(None) >= start
    if len(seqs) and later.all():
        raise NotEnoughData(f"No row is before {start}, so there is nothing to predict it from.")
    return seqs[~later] if later.any() else seqs, np.datetime64(start, "s")


def _by_person(seqs: pd.DataFrame) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Offsets and rows, in order of people's first appearance. `encode` would take twice the memory."""
    require_columns(seqs, "user", "place")
    people = label_runs(seqs["user"])
    if people.codes.min(initial=0) < 0:
        raise InputError("Some rows of the sequences have no user.")
    offsets = people.offsets()
    return offsets, people.rows(offsets)


def _sample(seqs: pd.DataFrame, seed: int) -> pd.DataFrame:
    offsets, rows = _by_person(seqs)
    people = sample_people(np.diff(offsets), np.random.default_rng(seed))
    return seqs.iloc[rows[ranges(offsets[people], offsets[people + 1])]]


def _blocks(seqs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Whole people, about `BLOCK_ROWS` at a time, without their gaps."""
    offsets, rows = _by_person(seqs)
    cuts = offsets[offsets.searchsorted(range(0, len(rows), BLOCK_ROWS))]
    for start, stop in pairwise(sorted({*cuts.tolist(), len(rows)})):
        if len(block := seqs.iloc[rows[start:stop]].dropna(subset="place")):
            yield block


def _places_at(seqs: pd.DataFrame, rows: NDArray[np.int64]) -> pd.DataFrame:
    table = seqs.iloc[rows].reindex(columns=["place", "lat", "lon"]).astype({"lat": float, "lon": float})
    table.attrs = {}
    return table
