"""A transparent predictor that matches the recent past against the training sequence."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.parallel import map_blocks
from nextplace.predictors.base import BatchPredictor
from nextplace.predictors.pattern._pattern import Matcher
from nextplace.predictors.pattern.weights import PRIOR, SEQUENCE_KINDS, Prior
from nextplace.predictors.task import Answers, Task

A_MONDAY = np.datetime64("1970-01-05", "s")
SYMBOLS_PER_THREAD = 2_000


class Reasons(NamedTuple):
    """What lies behind one prediction. Arrays by place have a last entry for "somewhere new"."""

    sequence_kind: int
    leave_evidence: NDArray[np.float64]
    leave_weights: NDArray[np.float64]
    leave_caution: float
    leave_probability: float
    where_evidence: NDArray[np.float32]
    where_weights: NDArray[np.float64]
    probabilities: NDArray[np.float64]
    remembered: NDArray[np.int64]
    votes: NDArray[np.float32]

    @property
    def restless(self) -> bool:
        return SEQUENCE_KINDS[self.sequence_kind] == "restless"


class Pattern(BatchPredictor):
    """Asks whether the person will leave, and then where to. Each answer is a weighted sum of named evidence.

    Past moves vote for their destination if they resemble the present: in the last one to three places, in an
    equally spaced pattern, or in the time of day or week. The weights start from `prior` and are corrected at each
    step of the person's own training sequence. `explain` shows the evidence behind any prediction.

    Time is O(length + moves × (places + min(moves, 2048))), and memory O(length + places).

    Parameters
    ----------
    learning
        False freezes the remembered moves, the tallies and the weights at the split; the last 30 moves and the last
        week are context, read from the true past. True adds each test symbol to all three once it has been predicted.
    prior
        Starting weights, such as those that `fitting.fit_prior` finds for another population.
    """

    max_symbols_times_places = 10**10

    def __init__(self, learning: bool = False, prior: Prior = PRIOR) -> None:
        if [array.shape for array in prior] != [array.shape for array in PRIOR]:
            raise InputError("The prior does not have the shape of the built-in one: make it with fit_prior.")
        self.learning, self.prior = learning, prior
        self.name = "pattern_learning" if learning else "pattern"

    def answer(self, task: Task, depth: int) -> Answers:
        lists = task.blank_answers(depth)
        listed = np.zeros(lists.shape, np.float32)

        def work(first: int, stop: int) -> None:
            block, own = task.block(first, stop), slice(task.target_offsets[first], task.target_offsets[stop])
            sizes = block.lengths.max(initial=0), block.symbols.max(initial=0) + 1
            people = block.offsets, block.n_train, block.target_offsets, block.targets
            matcher = Matcher(*sizes, self.learning, *self.prior)
            matcher.answer(block.symbols, _hours(block.times), *people, task.binned, lists[own], listed[own])

        map_blocks(work, task.offsets, SYMBOLS_PER_THREAD)
        return Answers(lists, listed)

    def reasons(self, person: Task, n_train: int) -> Iterator[Reasons]:
        """The reasons for the prediction of each of one person's rows after the first `n_train`, in order."""
        matcher = Matcher(len(person.symbols), person.symbols.max() + 1, self.learning, *self.prior)
        steps = matcher.reasons(person.symbols, _hours(person.times), n_train, person.binned)
        return (Reasons(*fields) for fields in steps)


def _hours(times: NDArray[np.datetime64]) -> NDArray[np.float64]:
    return (times - A_MONDAY) / np.timedelta64(1, "h")
