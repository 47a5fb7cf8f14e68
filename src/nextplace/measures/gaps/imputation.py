"""Plausible completions of one sequence with gaps, drawn from a model of that sequence alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextplace.core.population import GAP
from nextplace.measures.gaps import _chains, rhythm
from nextplace.measures.gaps._imputation import FIRST_AGES, MAX_STATES, SPELL_BINS, GibbsSampler
from nextplace.measures.gaps._rates import Rates
from nextplace.measures.gaps.rhythm import Symbols, Whole

Floats = NDArray[np.float64]

WARM_UP_SWEEPS, KEPT_SWEEPS, CONTEXT_SWEEPS = 4, 8, 6
FEW_VISITS = 70
MIN_VISITS, MIN_BINS = 3, 8  # A place that was seen on fewer visits, and in fewer bins, is rare.
RESTLESS_SHARE = 0.3  # Of the steps that are moves.
TIMETABLE_SLACK = 1.25  # How many more moves than the known bins a filling by phase may have.
STAY_EXPONENT = 0.8  # Of the share of visits that outlast an age: Song, Koren, Wang and Barabási (2010).
POWER_LAW_ODDS = (1 + 1 / FIRST_AGES[:, None]) ** STAY_EXPONENT - 1
MEAN_OVER_MEDIAN = 2  # The factors of a rate have mean 1, but their product is typically less.


class Freedom(NamedTuple):
    """How far the odds of leaving may stray from their prior: the variances of each table's rows, columns and cells."""

    max_phases: int
    by_age: tuple[float, float, float]
    by_phase: tuple[float, float, float]
    by_spell: tuple[float, float, float]


# More visits can support a finer model. These were chosen on simulated people and StudentLife's even-numbered ones.
FEW = Freedom(8, by_age=(0.2, 1, 0.3), by_phase=(1.5, 0, 0.4), by_spell=(0.5, 0, 0))
MANY = Freedom(24, by_age=(0.4, 1, 1), by_phase=(1.5, 0, 1), by_spell=(0.05, 0, 0))
RESTLESS = Freedom(168, by_age=(0.02, 0.1, 0.02), by_phase=(0.1, 0, 0.3), by_spell=(0.02, 0, 0))
ORIGINS, ARRIVALS = (0.3, 0, 2), (0, 0, 0.5)  # The cells' variances are only where their fits start.


def completions(symbols: Symbols, bin_hours: float = 1) -> Symbols:
    """Several versions of a sequence with its gaps filled, one a row. The same sequence always gives the same rows.

    The sequence must start and end with a known bin, have a gap, and number its places from 0. Higher numbers in the
    result are places that were never seen.

    The model has the person leave a place with odds that depend on the place, on how long they have been there, on the
    phase of their rhythm and on how busy those days are. Where they go depends on the origin and the phase. A sequence
    that seldom stays put and shows a longer memory gets a Markov chain of that order, and one whose phase alone
    accounts for its stays is filled by phase.
    """
    known = np.flatnonzero(symbols != GAP)
    places, spans = symbols[known], np.diff(known)
    moved = places[1:] != places[:-1]
    visits, move_share = places[np.append(True, moved)], _share(moved[spans == 1])
    state_of, n_states = _states(places, visits)
    states, is_restless = state_of[places], move_share >= RESTLESS_SHARE
    # Few visits make for completions that differ much, so such sequences get more of them.
    sweeps = np.empty((KEPT_SWEEPS, 3 if len(visits) < FEW_VISITS else 1, len(symbols)), np.int32)
    rows = sweeps.reshape(-1, len(symbols))

    period, evidence = rhythm.strict_period(known, states)
    phase = np.arange(len(symbols)) % period
    if period > 1 and move_share < 0.5 and _follows_timetable(known, states, period, move_share):
        return _filled_by_phase(symbols, phase, len(rows))
    if is_restless:
        odds = np.full((len(FIRST_AGES), n_states), move_share / (1 - move_share))
    else:
        odds = _odds_by_age(n_states, from_home=(states[:-1] == 0), moved=moved, spans=spans)
        if (hours := rhythm.daily_hours(symbols, int(state_of.argmin()), bin_hours)) is not None:
            is_daily = period == 1 or period * bin_hours in (24, 168)
            if is_daily or rhythm.strict_period(hours[known], states, np.array([24]))[1] > evidence:
                phase, period = hours, 24

    freedom = RESTLESS if is_restless else FEW if len(visits) < FEW_VISITS else MANY
    n_phases = min(period, freedom.max_phases)
    phases = (phase * n_phases // period).astype(np.int32)
    rates = _prior_rates(odds, state_of[visits], n_phases, len(symbols), freedom)
    rare_visits = _rare_visits(visits, state_of[visits] == n_states - 1)
    GibbsSampler(symbols, state_of, rare_visits, phases, rates).run(WARM_UP_SWEEPS, sweeps)

    order, prior = rhythm.markov_order(symbols, len(state_of)) if is_restless and period == 1 else (1, 0.0)
    if order > 1:
        path, hidden = rows[-1] % len(state_of), np.flatnonzero(symbols == GAP)
        for _ in range(4):  # All but the last round only warm up.
            _chains.resample(path, hidden, len(state_of), order, prior, CONTEXT_SWEEPS, rows)
    return rows


def _states(places: Symbols, visits: Symbols) -> tuple[Symbols, int]:
    """Each place's state, from 0 for the commonest, which is home, to the last, which the rare ones share."""
    n_bins = np.bincount(places)
    commonest = np.argsort(-n_bins, kind="stable")
    is_common = (np.bincount(visits) >= MIN_VISITS) | (n_bins >= min(MIN_BINS, n_bins.max()))
    common = commonest[is_common[commonest]][: MAX_STATES - 1]
    state_of = np.full(len(n_bins), len(common), np.int32)
    state_of[common] = np.arange(len(common))
    return state_of, len(common) + 1


def _rare_visits(visits: Symbols, is_rare: NDArray[np.bool_]) -> Symbols:
    """Where a hidden visit to a rare place may lead. As Good and Turing showed, the places that were seen once stand
    for those never seen, which are -1."""
    rare = visits[is_rare]
    return np.where(np.bincount(visits)[rare] > 1, rare, -1) if len(rare) else np.array([-1], np.int32)


def _odds_by_age(n_states: int, from_home: NDArray[np.bool_], moved: NDArray[np.bool_], spans: Whole) -> Floats:
    """The prior odds of leaving: at home the rate that was seen, and elsewhere those of a power law of stays."""
    odds = POWER_LAW_ODDS.repeat(n_states, axis=1)
    odds[:, 0] = (np.count_nonzero(moved & from_home) + 0.5) / (spans @ from_home + 1)
    return MEAN_OVER_MEDIAN * odds


def _prior_rates(odds: Floats, visited: Symbols, n_phases: int, n_bins: int, freedom: Freedom) -> list[Rates]:
    """The sampler's five tables. A state draws moves as it drew the visits that were seen."""
    n_states = odds.shape[1]
    targets = (np.bincount(visited, minlength=n_states).astype(float)[:, None] + 0.1).repeat(n_states, axis=1)
    np.fill_diagonal(targets[:-1], 0)  # Only the rare places' state can follow itself.
    even = np.ones((n_phases, n_states))
    return [
        Rates(odds, freedom.by_age, fits_level=True),
        Rates(even, freedom.by_phase),
        Rates(np.ones((n_bins // SPELL_BINS + 1, 1)), freedom.by_spell),
        Rates(targets, ORIGINS, fits_variance=True),
        Rates(even, ARRIVALS, fits_variance=True),
    ]


def _follows_timetable(known: Whole, states: Symbols, period: int, move_share: float) -> bool:
    """Whether bins that were drawn from the known ones of their phase would stay put as much as the known ones do."""
    n_states = int(states.max()) + 1
    counts = np.bincount(known % period * n_states + states, minlength=period * n_states).reshape(period, n_states)
    if not (totals := counts.sum(axis=1, keepdims=True)).all():
        return False
    shares = counts / totals
    return 1 - np.vdot(shares, np.roll(shares, 1, axis=0)) / period < TIMETABLE_SLACK * move_share


def _filled_by_phase(symbols: Symbols, phase: Whole, n_rows: int) -> Symbols:
    known = np.flatnonzero(symbols != GAP)
    donors, n_donors = symbols[known[np.argsort(phase[known], kind="stable")]], np.bincount(phase[known])
    picks = np.random.default_rng(0).integers(n_donors[phase], size=(n_rows, len(symbols)))
    return np.where(symbols == GAP, donors[(np.cumsum(n_donors) - n_donors)[phase] + picks], symbols)


def _share(outcomes: NDArray[np.bool_]) -> float:
    return (np.count_nonzero(outcomes) + 0.5) / (len(outcomes) + 1)
