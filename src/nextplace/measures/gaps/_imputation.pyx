"""Fills the gaps of one sequence from a semi-Markov model that is learnt along the way, by blocked Gibbs sampling.

The model knows a person's common places as states, and lumps the rare ones into its last state. Step `t` leads from bin
`t` to bin `t + 1`. Its odds of being a move are the product of three rates: for the state and the age of the visit, for
the state and the phase, and for the spell of bins that holds it. A move's target has a weight for the origin, times one
for the phase. Given the rates, all gaps are drawn together and exactly: messages pass backward and visits are sampled
forward, as in Johnson and Willsky (2013), Bayesian nonparametric hidden semi-Markov models.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from nextplace.core._random cimport draw, uniform
from nextplace.measures.gaps._rates cimport LANES, Rates

import numpy as np

cdef enum:
    N_AGES = 32  # Older visits count as this old.
    N_STATES = 64
    SPELL = 64

MAX_STATES, SPELL_BINS = N_STATES, SPELL
# Young visits are told apart bin by bin, since routines keep their lengths; older ones share a row of rates.
FIRST_AGES = np.array([*range(1, 13), 14, 16, 20, 25, N_AGES])
cdef int32_t[N_AGES] BAND = np.digitize(np.arange(1, N_AGES + 1), FIRST_AGES[1:])


cdef inline void step_back(
    float* now, const float* later, const float* by_age, const float* by_time, const float* on_leaving
) noexcept nogil:
    """For LANES visits, the chance of all that follows: by staying, or by leaving."""
    cdef float[LANES] result
    cdef float odds
    cdef int lane
    for lane in range(LANES):
        odds = by_age[lane] * by_time[lane]
        result[lane] = (later[lane] + odds * on_leaving[lane]) / (<float>1 + odds)
    memcpy(now, result, sizeof(result))


cdef inline void weigh_rows(
    float* out, const float* rows, const float* weights, Py_ssize_t n_rows, Py_ssize_t width, const float* scale
) noexcept nogil:
    """The weighted sum of the rows, with each column scaled."""
    cdef float[LANES] total
    cdef Py_ssize_t block, row, lane
    for block in range(width // LANES):
        memset(total, 0, sizeof(total))
        for row in range(n_rows):
            for lane in range(LANES):
                total[lane] += weights[row] * rows[row * width + block * LANES + lane]
        for lane in range(LANES):
            total[lane] *= scale[block * LANES + lane]
        memcpy(out + block * LANES, total, sizeof(total))


cdef inline float rescale(float* chances) noexcept nogil:
    """Scale N_AGES chances to a sum of 1, with none that is 0, and return the factor."""
    cdef float[LANES] totals
    cdef float total = 1e-30
    cdef int i
    for i in range(LANES):
        totals[i] = chances[i] + chances[i + LANES] + chances[i + 2 * LANES] + chances[i + 3 * LANES]
    for i in range(LANES):
        total += totals[i]
    cdef float factor = 1 / total
    for i in range(N_AGES):
        chances[i] = chances[i] * factor + <float>1e-20
    return factor


@cython.final
cdef class GibbsSampler:
    """`state_of` gives each place's state. A hidden visit to the last state takes its place from `rare_visits`, where
    -1 stands for a place never seen. The columns of `by_age`, `by_phase` and `arrivals` are states, and `origins` has a
    row for each target and a column for each origin."""

    cdef Rates by_age, by_phase, by_spell, origins, arrivals
    cdef const int32_t[::1] symbols, rare_visits, phase
    cdef int32_t[::1] state, band, last_known
    cdef uint8_t[::1] moved
    cdef int32_t[N_STATES] place_of
    cdef float[:, ::1] on_arriving, on_leaving  # The chance of the known bins that follow, in each bin and state.
    cdef float[::1] rescale  # What those chances were multiplied by in each bin, to keep them in range.
    cdef float[:, ::1] per_weight  # One over the weight of all targets, for each phase and origin.
    cdef float on_starting
    cdef Py_ssize_t n_bins, n_places, n_states, width, rare
    cdef uint64_t random

    def __init__(self, symbols, const int32_t[::1] state_of, rare_visits, phase, rates):
        cdef Py_ssize_t t, place
        self.symbols, self.rare_visits, self.phase = symbols, rare_visits, phase
        self.by_age, self.by_phase, self.by_spell, self.origins, self.arrivals = rates
        self.n_bins, self.n_places = len(symbols), len(state_of)
        self.n_states, self.width, self.rare = self.by_age.n_columns, self.by_age.width, self.by_age.n_columns - 1
        self.state, self.band, self.last_known = np.zeros((3, self.n_bins), np.int32)
        self.moved, self.rescale = np.zeros(self.n_bins, np.uint8), np.ones(self.n_bins, np.float32)
        self.on_arriving, self.on_leaving = np.empty((2, self.n_bins, self.width), np.float32)
        self.per_weight = np.empty((self.by_phase.n_rows, self.width), np.float32)
        for place in range(self.n_places):
            self.place_of[state_of[place]] = place
        self.place_of[self.rare] = -1
        for t in range(self.n_bins):
            place = self.symbols[t]
            self.state[t] = state_of[place] if place >= 0 else -1
            self.last_known[t] = t if place >= 0 else self.last_known[t - 1]
        for t in range(self.n_bins - 1):
            self.moved[t] = self.symbols[t] != self.symbols[t + 1] and min(self.symbols[t], self.symbols[t + 1]) >= 0
        self.total_weights()

    cdef inline float odds(self, Py_ssize_t t, int32_t band, int32_t state) noexcept nogil:
        cdef float by_time = self.by_phase.value[self.phase[t], state] * self.by_spell.value[<size_t>t // SPELL, 0]
        return self.by_age.value[band, state] * by_time

    cdef void draw_leaving(self, Rates rates) noexcept nogil:
        """Redraw one of the three rates of leaving, given the others and the completed sequence."""
        cdef const int32_t* rows = <const int32_t*>&self.band[0] if rates is self.by_age else &self.phase[0]
        cdef bint is_spell = rates is self.by_spell
        cdef Py_ssize_t first, t, row, column, stride = SPELL if is_spell else 1
        cdef float odds
        for first in range(stride):  # The spells take turns, so that no step waits for the sum of the last.
            t = first
            while t < self.n_bins - 1:
                row, column = <size_t>t // SPELL if is_spell else rows[t], 0 if is_spell else self.state[t]
                odds = self.odds(t, self.band[t], self.state[t])
                rates.seen[row, column] += self.moved[t]
                rates.exposure[row, column] += odds / ((1 + odds) * rates.value[row, column])
                t += stride
        rates.draw(&self.random)

    cdef void draw_targets(self, Rates rates) noexcept nogil:
        """Redraw one of the two weights of a move's target."""
        cdef Py_ssize_t t, here, there, phase
        cdef float share
        for t in range(self.n_bins - 1):
            if not self.moved[t]:
                continue
            here, there, phase = self.state[t], self.state[t + 1], self.phase[t]
            share = self.per_weight[phase, here]
            if rates is self.origins:
                rates.seen[there, here] += 1
                for there in range(self.n_states):
                    rates.exposure[there, here] += share * self.arrivals.value[phase, there]
            else:
                rates.seen[phase, there] += 1
                for there in range(self.n_states):
                    rates.exposure[phase, there] += share * self.origins.value[there, here]
        rates.draw(&self.random)
        self.total_weights()

    cdef void total_weights(self) noexcept nogil:
        cdef Py_ssize_t phase, state
        cdef float* totals
        cdef const float* origins = &self.origins.value[0, 0]
        for phase in range(self.per_weight.shape[0]):
            totals = &self.per_weight[phase, 0]
            self.per_weight[phase, :] = 1
            weigh_rows(totals, origins, &self.arrivals.value[phase, 0], self.n_states, self.width, totals)
            for state in range(self.n_states):
                totals[state] = 1 / totals[state]

    cdef void filter_backward(self) noexcept nogil:
        """Find `on_arriving` and `on_leaving`, from the last bin to the first.

        `held` has the chance of what follows for each age of the visit that holds the last known bin, and `fresh` for
        each age and state of a visit that began since then.
        """
        cdef float[N_AGES + 1] held
        cdef float[(N_AGES + 1) * N_STATES] fresh
        cdef float[N_STATES * N_AGES] by_age
        cdef float[N_STATES] weights
        cdef float[LANES] by_time, leaving
        cdef Py_ssize_t t, age, state, block, lane, left, here, there, phase, n_ages, width = self.width
        cdef float factor
        cdef float* on_leaving
        cdef float* message
        cdef const float* origins = &self.origins.value[0, 0]
        for age in range(N_AGES):
            held[age] = 1
            for state in range(self.n_states):
                by_age[state * N_AGES + age] = self.by_age.value[BAND[age], state]
        for t in range(self.n_bins - 2, -1, -1):
            left, phase, on_leaving = self.last_known[t], self.phase[t], &self.on_leaving[t, 0]
            here, n_ages = self.state[left], min(t - left, N_AGES)
            if self.symbols[t + 1] >= 0:
                there = self.state[t + 1]
                self.rescale[t + 1] = rescale(held)
                memset(fresh, 0, (n_ages + 1) * width * sizeof(float))
                # Nobody leaves a rare place and is back by the next known bin.
                if there != self.rare or self.symbols[t + 1] != self.symbols[left]:
                    for age in range(min(n_ages + 1, N_AGES)):
                        fresh[age * width + there] = held[age]
                if self.symbols[t + 1] != self.symbols[left]:
                    memset(held, 0, sizeof(held))
                self.on_arriving[t + 1, there] = fresh[there]
                weights[0] = fresh[there] * self.arrivals.value[phase, there]
                weigh_rows(on_leaving, origins + there * width, weights, 1, width, &self.per_weight[phase, 0])
            else:
                for block in range(width // LANES):
                    memcpy(&self.on_arriving[t + 1, block * LANES], fresh + block * LANES, sizeof(leaving))
                    for lane in range(block * LANES, block * LANES + LANES):
                        weights[lane] = fresh[lane] * self.arrivals.value[phase, lane]
                weigh_rows(on_leaving, origins, weights, self.n_states, width, &self.per_weight[phase, 0])

            factor, held[N_AGES] = self.by_spell.value[t // SPELL, 0], held[N_AGES - 1]
            for lane in range(LANES):
                by_time[lane], leaving[lane] = factor * self.by_phase.value[phase, here], on_leaving[here]
            for block in range(N_AGES // LANES):
                age = block * LANES
                step_back(held + age, held + age + 1, by_age + here * N_AGES + age, by_time, leaving)
            if n_ages == N_AGES:
                memcpy(fresh + N_AGES * width, fresh + (N_AGES - 1) * width, width * sizeof(float))
            for block in range(width // LANES if n_ages else 0):
                state = block * LANES
                for lane in range(LANES):
                    by_time[lane] = factor * self.by_phase.value[phase, state + lane]
                    leaving[lane] = on_leaving[state + lane]
                for age in range(n_ages):
                    message = fresh + age * width + state
                    step_back(message, message + width, &self.by_age.value[BAND[age], state], by_time, leaving)
        self.on_starting = held[0]

    cdef void sample_forward(self, int32_t* path) noexcept nogil:
        """Draw how long each visit lasts and where the next is, given what `filter_backward` found."""
        cdef double[N_STATES] weights
        cdef Py_ssize_t t = 0, start, there
        cdef int32_t here = self.state[0], place, band, new_place = self.n_places
        cdef float luck = self.on_starting, survival, odds
        while True:
            start, survival, place, luck = t, 1, self.place_of[here], luck * uniform(&self.random)
            while True:
                band = BAND[min(t - start, N_AGES - 1)]
                self.state[t], self.band[t], self.moved[t] = here, band, False
                place = max(place, self.symbols[t])
                if t == self.n_bins - 1:
                    break
                if self.symbols[t + 1] >= 0 and (self.state[t + 1] != here or 0 <= place != self.symbols[t + 1]):
                    break
                odds = self.odds(t, band, here)
                survival *= self.rescale[t] / (1 + odds)
                luck -= survival * odds * self.on_leaving[t, here]
                if luck < 0:
                    break
                t += 1
            if place < 0:
                place = self.rare_visits[<Py_ssize_t>(uniform(&self.random) * self.rare_visits.shape[0])]
            if place < 0:
                place, new_place = new_place, new_place + 1
            for start in range(start, t + 1):
                path[start] = place
            if t == self.n_bins - 1:
                return
            if self.symbols[t + 1] >= 0:
                here = self.state[t + 1]
            else:
                for there in range(self.n_states):
                    weights[there] = self.origins.value[there, here] * self.arrivals.value[self.phase[t], there]
                    weights[there] *= self.on_arriving[t + 1, there]
                here = draw(weights, self.n_states, &self.random)
            self.moved[t] = True
            t += 1
            luck = self.on_arriving[t, here]

    def run(self, Py_ssize_t warm_up, int32_t[:, :, ::1] completions):
        """Draw rates and gaps in turn. Each sweep beyond the first `warm_up` fills one block of rows.

        The first sweep has the prior rates of leaving, and learns its targets from the moves between known bins.
        """
        cdef Py_ssize_t sweep, row
        with nogil:
            for sweep in range(warm_up + completions.shape[0]):
                if sweep:
                    self.draw_leaving(self.by_age)
                    self.draw_leaving(self.by_spell)
                if sweep and self.by_phase.n_rows > 1:
                    self.draw_leaving(self.by_phase)
                if self.by_phase.n_rows > 1:
                    self.draw_targets(self.arrivals)
                self.draw_targets(self.origins)
                self.filter_backward()
                for row in range(completions.shape[1] if sweep >= warm_up else 1):
                    self.sample_forward(&completions[max(sweep - warm_up, 0), row, 0])
