"""From the rows of a task to each question's candidate places and the evidence for them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.geo import EARTH_RADIUS_M, spherical_mean, to_vectors
from nextplace.core.labels import ranges
from nextplace.predictors.ranker import _evidence
from nextplace.predictors.ranker.crowd import DAY_S, Crowd
from nextplace.predictors.task import NO_PLACE, Task
from nextplace.stays.places import find_places

if TYPE_CHECKING:
    from scipy.spatial import KDTree

MAX_CROWD_ROWS = 4_000_000  # Beyond this the crowd is a sample of the people, which bounds the model's size.
SITE_SIZE_M = 200
FURTHEST_S = 3 * 10**11  # From 1970. The kernel's calendar holds within 9,000 years or so.
LATEST_DAY_START_H = 16  # In UTC the Americas sleep before this hour of the same date, and Asia after it.


class Shortlists(NamedTuple):
    """A row of `places` for each question, padded with `NO_PLACE`. Column 0 stands for every place that is not listed.

    `evidence` and `log_prior` have a row for each cell that is `listed`, in order.
    """

    places: NDArray[np.int32]
    listed: NDArray[np.bool_]
    log_prior: NDArray[np.float32]
    evidence: NDArray[np.float32]


class Shortlister:
    """Draws up shortlists. From the training rows it takes the crowd, and the hour at which days start."""

    def __init__(self, train: Task, memory: int, rng: np.random.Generator) -> None:
        self.people = sample_people(train.lengths, rng)
        rows = ranges(train.offsets[self.people], train.offsets[self.people + 1])
        self.memory, self.repeats = memory, train.repeats
        self.timed, self.located = not np.isnat(train.times[rows]).all(), not np.isnan(train.lat[rows]).all()
        self.given_time = train.given_time and self.timed
        self.day_start_s = _day_start_s(train.times[rows][np.diff(train.places[rows], prepend=NO_PLACE) != 0])
        self.members = np.full(len(train.users) + 1, -1, np.int32)  # The last is for strangers, who are person -1.
        self.members[self.people] = np.arange(len(self.people))
        self.shared, rows = train.shared, rows if len(self.people) > 1 else rows[:0]
        self.site_tree = _site_tree(train, rows[:0] if self.shared else rows[train.first_visits[rows]])
        positions_m = self._positions_m(train, rows)
        sites = self._sites(train.places[rows], positions_m)
        known, person = sites != NO_PLACE, self.members[train.offsets.searchsorted(rows, "right") - 1].astype(np.int64)
        clock_s = self._clock_s(train.times[rows])
        self.crowd = Crowd(len(self.people), person[known], sites[known], clock_s[known], positions_m[known], rng)

    def shortlists(self, task: Task, stops: NDArray[np.int64], targets: NDArray[np.int64]) -> Shortlists:
        """For each target, from the person's rows before its stop. The stops must be in ascending order."""
        person = task.offsets.searchsorted(stops, "right") - 1
        starts = np.maximum(task.offsets[person], stops - self.memory)
        rows = ranges(np.maximum(starts, np.append(0, stops[:-1])), stops)
        starts, stops = rows.searchsorted(starts), rows.searchsorted(stops)
        places, positions_m = task.places[rows], self._positions_m(task, rows)
        candidates = np.full((len(targets), _evidence.WIDTH), NO_PLACE, np.int32)
        priors = np.zeros(candidates.shape, np.float32)
        evidence = np.empty((candidates.size, _evidence.N_EVIDENCE), np.float32)
        n_rows = _evidence.gather(
            places=places + self.site_tree.n,
            sites=self._sites(places, positions_m),
            clock_s=self._clock_s(task.times[rows]) if self.timed else None,
            positions_m=positions_m if self.located else None,
            starts=starts,
            stops=stops,
            asked_s=self._clock_s(task.times[targets]) if self.given_time else None,
            members=self.members[task.people[person]],
            nearby=self.crowd.nearby(positions_m[stops - 1]) if self.shared else np.empty((len(stops), 0), np.int32),
            crowd=self.crowd,
            shared=self.shared,
            repeats=self.repeats,
            candidates=candidates,
            priors=priors,
            evidence=evidence,
        )
        listed, candidates = priors > 0, np.maximum(candidates - self.site_tree.n, NO_PLACE)
        return Shortlists(candidates, listed, np.log(priors[listed]), np.log(1 + evidence[:n_rows]))

    def _positions_m(self, task: Task, rows: NDArray[np.int64]) -> NDArray[np.float32]:
        if not self.located:
            return np.broadcast_to(np.float32(np.nan), (len(rows), 3))
        return _to_metres(task.lat[rows], task.lon[rows])

    def _sites(self, places: NDArray[np.int32], positions_m: NDArray[np.float32]) -> NDArray[np.int32]:
        """The crowd's number for each row's place, or `NO_PLACE`. People's own places are matched by position."""
        if self.shared:
            return places
        sites, known = np.full(len(places), NO_PLACE, np.int32), np.isfinite(positions_m[:, 0])
        if self.site_tree.n:
            apart_m, nearest = self.site_tree.query(positions_m[known], distance_upper_bound=SITE_SIZE_M)
            sites[known] = np.where(np.isfinite(apart_m), nearest, NO_PLACE)
        return sites

    def _clock_s(self, times: NDArray[np.datetime64]) -> NDArray[np.int64]:
        """Seconds on a clock whose days start at 0. A missing time counts as long ago."""
        return np.where(np.isnat(times), 0, times.astype(np.int64)).clip(-FURTHEST_S, FURTHEST_S) - self.day_start_s


def _to_metres(lat: NDArray[np.float64], lon: NDArray[np.float64]) -> NDArray[np.float32]:
    return (EARTH_RADIUS_M * to_vectors(lat, lon)).astype(np.float32)


def _site_tree(train: Task, rows: NDArray[np.int64]) -> "KDTree":
    """The centres of the sites that these rows' places fall into, whoever they belong to."""
    from scipy.spatial import KDTree

    rows = rows[np.isfinite(train.lat[rows] + train.lon[rows])]
    if not len(rows):
        return KDTree(np.empty((0, 3)))
    points = pd.DataFrame({"user": 0, "lat": train.lat[rows], "lon": train.lon[rows]})
    sites = find_places(points, SITE_SIZE_M, shared=True)["place"]
    return KDTree(_to_metres(*spherical_mean(points["lat"], points["lon"], sites)))


def sample_people(lengths: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.int64]:
    """Everyone who has rows or, if those are too many, people at random until they have `MAX_CROWD_ROWS`."""
    order = rng.permutation(np.flatnonzero(lengths))
    return np.sort(order[lengths[order].cumsum() - lengths[order] < MAX_CROWD_ROWS])


def _day_start_s(arrivals: NDArray[np.datetime64]) -> int:
    """The quietest hour. It keeps a night out in one day, and finds the local days in times that are in UTC."""
    counts = np.bincount(arrivals[~np.isnat(arrivals)].astype(np.int64) % DAY_S // 3600, minlength=24)
    # Of equally quiet hours, the first from 04:00 wins.
    hour = (4 + int(np.roll(counts + np.roll(counts, 1) + np.roll(counts, -1), -4).argmin())) % 24
    return 3600 * (hour if hour < LATEST_DAY_START_H else hour - 24)
