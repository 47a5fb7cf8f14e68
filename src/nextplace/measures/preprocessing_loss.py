"""What a sequence has lost of the trace that it was made from, judged without knowing the true places."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core import geo
from nextplace.core.timelines import end_to_end

Detector = Callable[[pd.DataFrame, float], pd.DataFrame]  # From fixes and a radius to stays.

# With Gaussian noise, one still fix in 500 lies further than this many median steps from another.
STEPS_IN_RADIUS = 3
FIXES_A_PERSON = 1000


class Evidence:
    """The stops and moves that stand clear of each phone's own noise, and a sample of the fixes taken at those stops.

    `fixes` is in order of user and time, and its users are numbered from 0. A phone's noise is its median step between
    successive fixes during the stays found with the widest radius. Its stops are its stay-points at three such steps,
    or at the narrowest radius if that is more. A move joins two successive stops that are further apart than that.
    """

    def __init__(self, fixes: pd.DataFrame, narrowest_m: float, widest_m: float, detect: Detector) -> None:
        person, lat, lon = (fixes[name].to_numpy() for name in ("user", "lat", "lon"))
        time = end_to_end(person, fixes["time"])
        self.n_people = person[-1] + 1

        stay = _stay_at(time, detect(fixes, widest_m))
        still = np.flatnonzero((stay[1:] == stay[:-1]) & (stay[1:] >= 0))
        steps_m = pd.Series(geo.distance_m(lat[still], lon[still], lat[still + 1], lon[still + 1]))
        noise_m = steps_m.groupby(person[still]).median().reindex(range(self.n_people)).to_numpy()
        self.step_m = float(np.nan_to_num(pd.Series(noise_m).median()))
        radius_m = np.fmax(STEPS_IN_RADIUS * noise_m, narrowest_m)
        stops = pd.concat(detect(own, radius_m[i]) for i, own in fixes.groupby("user"))

        self.stop_person, stop_lat, stop_lon = (stops[name].to_numpy() for name in ("user", "lat", "lon"))
        self.stop_time = (
            end_to_end(self.stop_person, stops["start"]) + end_to_end(self.stop_person, stops["end"])
        ) // 2
        length_m = geo.distance_m(stop_lat[:-1], stop_lon[:-1], stop_lat[1:], stop_lon[1:])
        self.moves = np.flatnonzero((np.diff(self.stop_person) == 0) & (length_m > radius_m[self.stop_person[1:]]))

        rows = np.flatnonzero(_stay_at(time, stops) >= 0)
        rank = np.arange(len(rows)) - np.searchsorted(person[rows], person[rows])
        rows = rows[rank % (np.bincount(person[rows]) // FIXES_A_PERSON + 1)[person[rows]] == 0]
        self.fix_person, self.fix_time, self.fix_lat, self.fix_lon = person[rows], time[rows], lat[rows], lon[rows]

    def losses(self, seqs: pd.DataFrame, stays: pd.DataFrame) -> dict[str, geo.Floats]:
        """Each person's `spatial_error_m` and `moves_retained` under sequences made from `stays`.

        A sequence puts a person at the centre of its latest place until its next symbol. Someone with no stay
        has lost every move, and has no error.
        """
        seqs = seqs[seqs["place"].notna()] if seqs["place"].hasnans else seqs
        mover = self.stop_person[self.moves]
        if seqs.empty:
            lost = self._means(mover, np.zeros(len(mover)))
            return {"moves_retained": lost, "spatial_error_m": np.full(self.n_people, np.nan)}
        n_places = np.zeros(self.n_people, np.int64)
        owner, visited = stays["user"].to_numpy(), stays["place"].to_numpy()
        np.maximum.at(n_places, owner, visited.astype(np.int64) + 1)
        first_place = n_places.cumsum() - n_places
        dwell_s = (stays["end"].array - stays["start"].array).total_seconds().clip(min=1)
        degrees = stays["lat"].to_numpy(), stays["lon"].to_numpy()
        lat, lon = geo.spherical_mean(*degrees, first_place[owner] + visited, dwell_s)

        person = seqs["user"].to_numpy()
        place, time = first_place[person] + seqs["place"].to_numpy(np.int64), end_to_end(person, seqs["time"])
        first_symbol = np.searchsorted(person, np.arange(self.n_people)).clip(max=len(person) - 1)

        def place_at(who: NDArray[np.int64], when: NDArray[np.int64]) -> NDArray[np.int64]:
            return place[np.maximum(np.searchsorted(time, when, side="right") - 1, first_symbol[who])]

        said, stopped = place_at(self.fix_person, self.fix_time), place_at(self.stop_person, self.stop_time)
        error_m = geo.distance_m(self.fix_lat, self.fix_lon, lat[said], lon[said])
        is_retained = (stopped[self.moves] != stopped[self.moves + 1]) & (n_places[mover] > 0)
        return {
            "moves_retained": self._means(mover, is_retained),
            "spatial_error_m": np.where(n_places > 0, self._means(self.fix_person, error_m), np.nan),
        }

    def _means(self, person: NDArray[np.int64], values: NDArray) -> geo.Floats:
        counts = np.bincount(person, minlength=self.n_people)
        return np.bincount(person, values, self.n_people) / np.where(counts, counts, np.nan)


def _stay_at(time: NDArray[np.int64], stays: pd.DataFrame) -> NDArray[np.int64]:
    """The stay that each time falls in, or -1."""
    start, end = (end_to_end(stays["user"].to_numpy(), stays[name]) for name in ("start", "end"))
    latest = np.searchsorted(start, time, side="right") - 1
    return np.where(np.searchsorted(end, time) <= latest, latest, -1)
