"""The limits that came after Song et al.'s: fewer reachable places, a known clock, and the routine alone."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.parallel import map_blocks
from nextplace.core.population import encode
from nextplace.measures.ceiling.successors import Floats, Indices, refine
from nextplace.measures.entropy import lz_entropies
from nextplace.measures.fano import fano
from nextplace.measures.weekly import WEEK_HOURS, clock_hours
from nextplace.sequences.split import MIN_LENGTH

CLOCKS = ["day", "week", "week_and_last"]
PRIOR_COUNTS = 4.0 ** np.arange(-5, 6)
CHUNK_SYMBOLS = 1 << 15  # People are counted a few at a time, so that temporaries stay in cache.


def refined_limits(seqs: pd.DataFrame, held_out: bool = True) -> pd.DataFrame:
    """Each person's limits of predictability given the reachable places, given the clock, and for the routine alone.

    Gaps are closed first, so every column describes the sequence that the predictors see. Takes linear time.

    Parameters
    ----------
    seqs
        A frame with `user` and `place`, in the order of `time` if it has one. The clock is that of the times' own zone.
    held_out
        Whether the clock is credited only with what holds on other days. False gives the published H(X, C) − H(C) of
        plain frequencies, which finds anyone with a short record predictable, since an hour seen once has no entropy.

    Returns
    -------
    pandas.DataFrame
        Indexed by user. Each limit `pi_` needs 30 symbols, and has its entropy in bits as `s_`.

        - `n`, `n_places`, `s_real` and `pi_max`, as from `predictability` with `gaps="drop"`.
        - `n_successors`, the most places that follow any one place, and `pi_refined`, the limit among so many. It is
          held to `pi_max`, which it would pass only where too few successors were seen to carry the entropy.
        - `first_visits`, the share of symbols whose place is new, and `new_moves`, that share of the changes of place.
        - `pi_routine`, the limit of the sequence without its first visits.
        - `pi_day` and `pi_week`, for a predictor that knows only the hour of the day, or of the week, of the symbol to
          be guessed; `pi_week_and_last` if it also knows the last place. They are missing without dates and times.

    References
    ----------
    Smith, Wieser, Goulding and Barrack (2014); Teixeira et al. (2021), on context and on routine.

    Examples
    --------
    >>> hours = pd.date_range("2024-01-01", periods=240, freq="h")
    >>> seqs = pd.DataFrame({"user": "a", "time": hours, "place": hours.hour // 8})
    >>> nxp.refined_limits(seqs)[["n_successors", "pi_refined", "pi_day"]].round(2).to_dict("records")
    [{'n_successors': 2, 'pi_refined': 0.98, 'pi_day': 1.0}]
    """
    people = encode(seqs)
    n, n_places = people.lengths, people.n_places.astype(np.int64)
    hours, is_timed = clock_hours(seqs, people)
    n_successors, n_moves, n_revisited = np.zeros((3, len(people)), np.int64)
    is_return, clock_bits = np.empty(len(people.symbols), bool), np.full((len(CLOCKS), len(people)), np.nan)

    def work(first: int, stop: int) -> None:
        present = first + np.flatnonzero(n[first:stop])
        cuts = np.unique(people.offsets[present] // CHUNK_SYMBOLS, return_index=True)[1]
        for start, end in pairwise([*cuts, len(present)]):
            own = present[start:end]
            rows = slice(people.offsets[own[0]], people.offsets[own[-1] + 1])
            chunk = _Chunk(people.symbols[rows], n[own], n_places[own])
            n_successors[own], n_moves[own] = chunk.successors(), chunk.moves()
            n_revisited[own], is_return[rows] = chunk.revisited(), chunk.returns()
            if is_timed[own].any():
                clock_bits[:, own] = np.where(is_timed[own], chunk.clock_entropies(hours[rows], held_out), np.nan)

    map_blocks(work, people.offsets)
    routine = replace(people, symbols=people.symbols[is_return], offsets=np.append(0, (n - n_places).cumsum()))
    s_real, s_routine = lz_entropies(people), lz_entropies(routine)
    pi_max = _limit(s_real, n_places, n)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = {"first_visits": n_places / n, "new_moves": np.where(n_moves, (n_places - 1) / n_moves, np.nan)}
    columns = {"n": n, "n_places": n_places, "s_real": s_real, "pi_max": pi_max, "n_successors": n_successors}
    columns |= {"pi_refined": np.minimum(_limit(s_real, n_successors, n), pi_max), **shares}
    columns |= {"s_routine": s_routine, "pi_routine": _limit(s_routine, n_revisited, routine.lengths)}
    for name, bits in zip(CLOCKS, clock_bits, strict=True):
        columns |= {f"s_{name}": bits, f"pi_{name}": _limit(bits, n_places, n)}
    return people.table(columns)


class _Chunk:
    """Several people's sequences end to end, none of them empty, with places numbered apart."""

    def __init__(self, symbols: NDArray[np.int32], lengths: Indices, n_places: Indices) -> None:
        self.lengths, self.starts, self.first_places = lengths, lengths.cumsum() - lengths, n_places.cumsum() - n_places
        self.person = np.arange(len(lengths)).repeat(lengths)
        self.place = symbols + self.first_places[self.person]
        self.n_places = int(n_places.sum())
        self.last = np.roll(self.place, 1)
        self.last[self.starts] = self.n_places + np.arange(len(lengths))  # A first symbol follows no place.

    def successors(self) -> Indices:
        origins = np.empty(len(self.place), np.intp)
        pairs = refine(self.last, self.place)
        origins[pairs] = self.last
        return np.maximum.reduceat(np.bincount(origins[: pairs.max() + 1])[: self.n_places], self.first_places)

    def moves(self) -> Indices:
        return np.add.reduceat(self.place != self.last, self.starts, dtype=np.intp) - 1

    def revisited(self) -> Indices:
        return np.add.reduceat(np.bincount(self.place) > 1, self.first_places, dtype=np.intp)

    def returns(self) -> NDArray[np.bool_]:
        return np.diff(np.maximum.accumulate(self.place), prepend=-1) == 0  # Places are numbered as they appear.

    def clock_entropies(self, hours: Indices, held_out: bool) -> Floats:
        """The entropy given the hour of the day, the hour of the week, and that with the last place."""
        daily, weekly = hours % 24, hours % WEEK_HOURS
        by_day, by_week, by_all = refine(self.person, daily), refine(self.person, weekly), refine(self.last, weekly)
        if not held_out:
            return np.array([self._bits(self._frequency(context)) for context in (by_day, by_week, by_all)])
        # The symbols of one stay would vouch for one another, unless the last place is known.
        day = pd.factorize(hours // 24)[0]
        given_day = self._blend(self._frequency(self.person), by_day, day)
        given_all = given_week = self._blend(given_day, by_week, day)
        for context in self.last, refine(self.last, daily), by_all:
            given_all = self._blend(given_all, context)
        return np.array([self._bits(probs) for probs in (given_day, given_week, given_all)])

    def _frequency(self, context: Indices) -> Floats:
        return _sizes(refine(context, self.place)) / _sizes(context)

    def _blend(self, prior: Floats, context: Indices, day: Indices | None = None) -> Floats:
        """Each symbol's chance by the others of its context, or those on other days, shrunk towards `prior`.

        Each person's prior counts for as many symbols as gives the least entropy, or for everything.
        """
        hits, totals = (
            _sizes(cells) - (1.0 if day is None else _sizes(refine(cells, day)))
            for cells in (refine(context, self.place), context)
        )
        options = [prior, *((hits + count * prior) / (totals + count) for count in PRIOR_COUNTS)]
        best = np.argmin([self._bits(probs) for probs in options], axis=0)
        return np.choose(best[self.person], options)

    def _bits(self, probs: Floats) -> Floats:
        return np.abs(np.add.reduceat(np.log2(probs), self.starts)) / self.lengths


def _sizes(groups: Indices) -> Floats:
    return np.bincount(groups).astype(float)[groups]


def _limit(bits: Floats, n_places: NDArray[np.integer], lengths: Indices) -> Floats:
    return fano(bits, np.where(lengths >= MIN_LENGTH, n_places, np.nan))
