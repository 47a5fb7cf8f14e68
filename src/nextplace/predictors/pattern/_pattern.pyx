"""The pattern predictor's loop: rehearse on the training sequence, then put its two questions to each target."""

cimport cython

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from nextplace.predictors.pattern._common cimport ARRIVALS, BINS, RESTLESS, UNTIMED, Sequence, is_move
from nextplace.predictors.pattern._leave cimport N_LEAVE, Leave
from nextplace.predictors.pattern._where cimport N_WHERE, Where

cdef enum:
    REHEARSAL = 512  # The latest training moves on which the weights of the destination are corrected.
    STALE = 16       # How many of the latest moves are hidden while a frozen predictor rehearses.

cdef float RESTLESS_SHARE = 0.4  # Without bins, someone who moves on this share of steps has no stays to speak of.


@cython.final
cdef class Matcher:
    """Working memory for people of up to `longest` symbols and `most_places` places, taken one at a time."""

    cdef Leave leave
    cdef Where where
    cdef Sequence sequence
    cdef bint learning

    def __init__(self, Py_ssize_t longest, Py_ssize_t most_places, bint learning, leave_prior, where_prior):
        self.leave, self.where = Leave(most_places, leave_prior), Where(longest, most_places, where_prior)
        self.learning = learning

    cdef void train(self, const int32_t* places, const double* hours, Py_ssize_t n_train, bint binned) noexcept nogil:
        """Go through the training sequence as if it were unfolding, predicting each step from those before it."""
        cdef Py_ssize_t t, n_moves = 0
        cdef float step_h, shortest_h = 1e9
        self.sequence = Sequence(places, hours, UNTIMED)
        for t in range(1, n_train):
            n_moves += places[t] != places[t - 1]
            step_h = hours[t] - hours[t - 1]
            if step_h > 0:
                self.sequence.kind, shortest_h = ARRIVALS, min(shortest_h, step_h)
        if binned:
            self.sequence.kind = BINS
        elif RESTLESS_SHARE * n_train < n_moves < n_train - 1:
            self.sequence.kind, n_moves = RESTLESS, n_train - 1
        self.leave.start(self.sequence, shortest_h)
        self.where.start(self.sequence)
        for t in range(1, n_train):
            self.leave.ask(t)
            if is_move(&self.sequence, t) and self.where.n_moves >= n_moves - REHEARSAL:
                if not self.learning:  # It will not remember the latest moves, so it must not learn to lean on them.
                    self.where.n_remembered -= min(self.where.n_moves // 4, STALE)
                self.where.ask(t)
                self.where.learn(places[t])
            self.reveal(t, True)
        self.leave.tally_stay(n_train - 1)

    cdef inline void reveal(self, Py_ssize_t t, bint learn) noexcept nogil:
        self.leave.reveal(t, learn)
        if is_move(&self.sequence, t):
            self.where.reveal(t, learn)

    cdef inline float chance(self, Py_ssize_t place, Py_ssize_t current) noexcept nogil:
        return self.leave.chance * self.where.chances[place] + (1 - self.leave.chance) * (place == current)

    cdef void answer(self, Py_ssize_t t, int32_t* guess, int32_t* rank) noexcept nogil:
        """Predict test symbol `t`, rank its truth, and move on."""
        cdef int32_t place, truth = self.sequence.places[t], current = self.sequence.places[t - 1]
        cdef float chance, own
        self.leave.ask(t)
        guess[0], rank[0] = current, 1
        # When staying is likelier than all moves together it is the guess, and the rest matters only if it was wrong.
        if self.leave.chance >= 0.5 or truth != current:
            self.where.ask(t)
            own = self.chance(truth, current)
            guess[0], rank[0] = 0, 1
            for place in range(self.where.n_seen):
                chance = self.chance(place, current)
                if chance > self.chance(guess[0], current):
                    guess[0] = place
                rank[0] += chance > own or (chance == own and place < truth)
            if truth == self.where.n_seen:
                rank[0] = 0
            if self.learning and is_move(&self.sequence, t):
                self.where.learn(truth)
        self.reveal(t, self.learning)

    def forecast(
        self,
        const int32_t[::1] symbols,
        const double[::1] hours,
        const int64_t[::1] offsets,
        const int64_t[::1] n_train,
        const uint8_t[::1] binned,
        const int64_t[::1] target_offsets,
        int32_t[::1] guess,
        int32_t[::1] rank,
    ):
        """Fill in the targets of a run of people."""
        cdef Py_ssize_t person, out
        with nogil:
            for person in range(n_train.shape[0]):
                if target_offsets[person] < target_offsets[person + 1]:
                    self.train(&symbols[offsets[person]], &hours[offsets[person]], n_train[person], binned[person])
                for out in range(target_offsets[person], target_offsets[person + 1]):
                    self.answer(n_train[person] + out - target_offsets[person], &guess[out], &rank[out])

    def reasons(self, const int32_t[::1] places, const double[::1] hours, Py_ssize_t n_train, bint binned):
        """Yield all that lies behind each test prediction of one person, as the fields of `pattern.Reasons`."""
        cdef Py_ssize_t t
        cdef int32_t guess, rank
        self.train(&places[0], &hours[0], n_train, binned)
        for t in range(n_train, places.shape[0]):
            self.leave.ask(t)
            self.where.ask(t)
            yield (
                self.sequence.kind,
                np.array(self.leave.evidence),
                np.array(self.leave.weights.mean)[:N_LEAVE],
                self.leave.caution,
                self.leave.chance,
                np.array(self.where.evidence[: self.where.n_seen + 1]),
                np.array(self.where.weights.mean)[:N_WHERE],
                np.array([self.chance(place, places[t - 1]) for place in range(self.where.n_seen + 1)]),
                *self.where.voters(),
            )
            self.answer(t, &guess, &rank)
