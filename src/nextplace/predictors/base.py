"""The kinds of predictor. Each only answers: none is told whether it was right."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from nextplace.predictors.task import NO_TIME, Answers, Task
from nextplace.sequences.split import WINDOW


@dataclass(frozen=True)
class Past:
    """All that a predictor may know of a person at one moment. The arrays are read-only.

    Attributes
    ----------
    places
        The places so far, oldest first, numbered from 0 in order of first appearance. A `PopulationPredictor` gets the
        numbers of its training rows instead, and each person's other places are numbered on from those.
    times
        When each began, on the local clock; not-a-time if the sequences have no times.
    n_places
        How many place numbers are in use so far.
    next_time
        The start of the time bin to be predicted. It is not-a-time for next places, whose arrival is yet to come,
        unless `evaluate` is told to give it.
    user, lat, lon
        For a `PopulationPredictor`: whose past it is, and the position of each row, NaN where unknown.
    """

    places: NDArray[np.int32]
    times: NDArray[np.datetime64]
    n_places: int
    next_time: np.datetime64 = NO_TIME
    user: Hashable = None
    lat: NDArray[np.float64] | None = None
    lon: NDArray[np.float64] | None = None


class BasePredictor:
    """What every kind of predictor says of itself. One that works `across_people` answers in `Task.places`."""

    uses_times = True
    across_people = False
    needs_coordinates = False
    cache_key: str | None = None
    max_symbols_times_places: float = np.inf  # For one person, where the time grows with that product.

    @cached_property
    def name(self) -> str:
        """The predictor's label in results, which is its class name in lower case, unless you set `name`."""
        return type(self).__name__.lower()


class Predictor(BasePredictor, ABC):
    """Guesses one person's next place. Write `predict`, and `fit` if there is anything to learn.

    Each person gets a fresh copy of the predictor. It is fitted once, and then asked about one target at a time.
    The truth is added to the past only after the answer is in, so there is no future to look at by mistake.

    Attributes
    ----------
    cache_key
        None, so that every call trains afresh. To let `cache` keep its answers, set it to any text that you change
        whenever its code or settings change.

    Examples
    --------
    >>> class TwoBack(nxp.Predictor):
    ...     def predict(self, past):
    ...         return past.places[-2]
    >>> seqs = pd.DataFrame({"user": "ann", "place": ["home", "work"] * 20})
    >>> nxp.accuracy(seqs, [TwoBack()])["twoback"].tolist()
    [1.0]
    """

    def fit(self, train: Past, rng: np.random.Generator) -> None:
        """Learn from the training sequence. Take all randomness from `rng`, so that the seed settles the result."""

    @abstractmethod
    def predict(self, past: Past) -> ArrayLike:
        """Return a place from `past.places`, or an array of scores by place number, in which the highest wins.

        Scores give the truth a rank, and so top-k accuracy. Of equal scores, the place seen first wins.
        """


class PopulationPredictor(BasePredictor, ABC):
    """Learns from everybody's training rows, and then guesses each person's next place.

    One copy is fitted once. It is then asked about one target at a time, in order of time if rows have times, so even
    what it remembers of other people's questions is no later than the target.

    Examples
    --------
    >>> class Crowd(nxp.PopulationPredictor):
    ...     def fit(self, train, rng):
    ...         self.visits = np.bincount(train["place"])
    ...     def predict(self, past):
    ...         return self.visits
    >>> seqs = pd.DataFrame({"user": ["ann"] * 5 + ["bob"] * 5, "place": [*"AAABA", *"CBDEA"]})
    >>> nxp.evaluate(seqs, [Crowd()])["acc1"].to_dict()
    {'crowd': 1.0}
    """

    across_people = True

    def fit(self, train: pd.DataFrame, rng: np.random.Generator) -> None:
        """Learn from the training rows. Take all randomness from `rng`, so that the seed settles the result.

        `train` has `user`, `place`, `place_id`, `time` (on the local clock), `lat`, `lon` and `validation`, which marks
        the rows to tune on: those of the split, or else each person's last fifth. `place` numbers your ids from 0. One
        number is one place for everybody, so where ids were each person's own, no two people have a number in common.
        """

    @abstractmethod
    def predict(self, past: Past) -> ArrayLike:
        """Return a place number below `past.n_places`, or an array of scores by place number, as `Predictor` does."""


class WindowPredictor(Predictor):
    """A classifier from the last `WINDOW` places to the next. It answers each distinct test window once."""

    uses_times = False
    max_symbols_times_places = 10**8  # Five years of half-hour bins among 1,000 places stay below this.

    @abstractmethod
    def probabilities(self, windows: NDArray[np.int32]) -> NDArray[np.floating]:
        """A row for each window, which depends on that window alone, and a column for each training place."""

    def predict(self, past: Past) -> ArrayLike:
        return self.probabilities(past.places[None, -WINDOW:])[0]


class BatchPredictor(BasePredictor, ABC):
    """A built-in predictor that answers for many people in one call.

    Its kernel walks whole sequences, so it is the tests, which alter the future, that show it reads only the past.
    """

    seed = 0  # Set before it is asked.

    def fit(self, train: Task, seed: int) -> None:
        """Learn from `Task.training`. Only a predictor that works across people is fitted."""

    @abstractmethod
    def answer(self, task: Task, depth: int) -> Answers:
        """List up to `depth` places for each target."""


def cut_windows(places: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Every run of `WINDOW` places, and the target that follows each."""
    return sliding_window_view(places[:-1], WINDOW), places[WINDOW:]
