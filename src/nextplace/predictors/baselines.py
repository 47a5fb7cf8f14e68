"""What any predictor of the next place should beat. Where no row repeats a place, none names the present one."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from nextplace.core.geo import to_vectors
from nextplace.core.parallel import map_blocks
from nextplace.predictors import _adaptive
from nextplace.predictors.base import BatchPredictor
from nextplace.predictors.task import NO_PLACE, Answers, Task

# The first of each wins a tie, as when there are no validation rows.
HALF_LIVES = (100, 30, 300, 10, 1000, 3000)
SMOOTHINGS = (3, 1, 10, 0.1, 30, 100)
PEOPLE_APART = 3  # On a fourth axis, this puts people further apart than any two points of the unit sphere.


class LearningMarkov(BatchPredictor):
    """A Markov chain that counts each row once it has been predicted. Order 0 is the person's own `frequency`.

    Time is O(order × (places listed + places that have followed the last one)) for each row.
    """

    uses_times = False
    suffix, half_life, smoothing = "learning", np.inf, 1.0

    def __init__(self, order: int) -> None:
        self.order, self.name = order, f"markov{order}_{self.suffix}" if order else "frequency"
        self.max_symbols_times_places = 10**9 if order else np.inf

    def answer(self, task: Task, depth: int) -> Answers:
        lists = task.blank_answers(depth)
        listed = np.zeros(lists.shape, np.float32)

        def work(first: int, stop: int) -> None:
            people = task.offsets[first : stop + 1], task.target_offsets[first : stop + 1], task.targets
            _adaptive.answer(
                task.symbols, *people, self.order, self.half_life, self.smoothing, task.repeats, lists, listed
            )

        map_blocks(work, task.offsets)
        return Answers(lists, listed)


class DecayingMarkov(LearningMarkov):
    """A learning chain whose counts fade. Its half-life and smoothing are tuned on everyone's validation rows."""

    across_people = True
    suffix = "decay"

    def fit(self, train: Task, seed: int) -> None:
        def hits(settings: tuple[float, float]) -> int:
            chain = LearningMarkov(self.order)
            chain.half_life, chain.smoothing = settings
            return int(np.sum(chain.answer(train, 1).places[:, 0] == train.symbols[train.targets]))

        self.half_life, self.smoothing = max(product(HALF_LIVES, SMOOTHINGS), key=hits)

    def answer(self, task: Task, depth: int) -> Answers:
        own, visits = super().answer(task, depth), np.flatnonzero(task.first_visits)
        first_visit = np.repeat(np.searchsorted(visits, task.offsets[:-1]), task.n_targets)[:, None]
        places = np.where(own.places == NO_PLACE, NO_PLACE, task.places[visits][first_visit + own.places])
        return own._replace(places=places)


class Popularity(BatchPredictor):
    """The places with the most training rows: of everybody if places are shared, or else of the person."""

    uses_times = False
    across_people = True

    def fit(self, train: Task, seed: int) -> None:
        groups = _groups_of_places(train)
        self._order = np.lexsort([-np.bincount(train.places, minlength=train.n_known), groups]).astype(np.int32)
        self._groups = groups[self._order]

    def answer(self, task: Task, depth: int) -> Answers:
        groups = _groups_of_targets(task)
        first, stop = (np.searchsorted(self._groups, groups, side)[:, None] for side in ("left", "right"))
        slots = first + np.arange(min(depth, (stop - first).max()) + 1)
        return _without_present(
            task, np.append(self._order, np.int32(NO_PLACE))[np.where(slots < stop, slots, -1)], depth
        )


class Distance(BatchPredictor):
    """The training places nearest to the last row: everybody's if places are shared, or else the person's."""

    uses_times = False
    across_people = True
    needs_coordinates = True

    def fit(self, train: Task, seed: int) -> None:
        from scipy.spatial import KDTree

        rows = np.flatnonzero(np.isfinite(train.lat + train.lon))
        places, first = np.unique(train.places[rows], return_index=True)
        self._places = np.append(places, np.int32(NO_PLACE))
        self._tree = KDTree(_points(train, rows[first], _groups_of_places(train)[places]))

    def answer(self, task: Task, depth: int) -> Answers:
        points = _points(task, task.targets - 1, _groups_of_targets(task))
        points[np.isnan(points).any(axis=1)] = -PEOPLE_APART
        ranks = range(1, min(depth, self._tree.n) + 2)
        return _without_present(task, self._places[self._tree.query(points, ranks, distance_upper_bound=2)[1]], depth)


def _groups_of_places(train: Task) -> NDArray[np.int64]:
    """Who may be offered each known place: its owner's index, or 0 for everybody if places are shared."""
    groups = np.zeros(train.n_known, np.int64)
    if not train.shared:
        groups[train.places] = np.repeat(train.people, train.lengths)
    return groups


def _groups_of_targets(task: Task) -> NDArray[np.int64]:
    return np.repeat(task.people * (not task.shared), task.n_targets)


def _points(task: Task, rows: NDArray[np.int64], groups: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.column_stack([to_vectors(task.lat[rows], task.lon[rows]), PEOPLE_APART * groups])


def _without_present(task: Task, lists: NDArray[np.int32], depth: int) -> Answers:
    """From lists that are one longer than they need be."""
    if not task.repeats:
        from_present = np.logical_or.accumulate(lists == task.places[task.targets - 1, None], axis=1)
        lists = np.where(from_present, np.column_stack([lists[:, 1:], np.full(len(lists), NO_PLACE, np.int32)]), lists)
    return Answers(lists[:, :depth])
