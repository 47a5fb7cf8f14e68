"""Bit-parallel alignment of a test sequence (rows) with a training sequence (columns), 64 cells at a time.

A gap costs 1 whatever its length, so two gaps lead from any cell to any later one, and a score is at most 2 below its
level (see `Cells`). Levels follow the recurrence of the longest common subsequence, in which a match counts only after
a cell that is on its level. So a few bits hold a cell, and the carries of two additions run along the row.
"""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

import numpy as np


cdef extern from *:
    int count_ones "__builtin_popcountll"(uint64_t) noexcept nogil
    int leading_zeros "__builtin_clzll"(uint64_t) noexcept nogil

# A place's columns are those of its low digit and of its high digit, so that many places need few masks.
cdef enum:
    BASE = 512

cdef uint64_t ALL = ~(<uint64_t>0)


cdef inline Py_ssize_t n_masks(Py_ssize_t n_places) noexcept nogil:
    return n_places if n_places <= BASE else BASE + n_places // BASE + 1


cdef inline const uint64_t* columns_of(Aligner self, int32_t place) noexcept nogil:
    cdef Py_ssize_t word, n = self.n_words
    if self.n_places <= BASE:
        return self.masks + place * n
    for word in range(n):
        self.scratch[word] = self.masks[place % BASE * n + word] & self.masks[(BASE + place // BASE) * n + word]
    return self.scratch


cdef inline uint64_t spread(uint64_t sources, uint64_t through, uint64_t* carry) noexcept nogil:
    """Extend each bit of `sources` to the right for as long as `through`, which includes them, holds."""
    cdef uint64_t reached = sources | (through & ~(through + sources + carry[0]))
    carry[0] = reached >> 63
    return reached


cdef inline void advance(const Cells* above, Cells* cells, const uint64_t* equal, Py_ssize_t n_words) noexcept nogil:
    cdef uint64_t top_carry = 1, near_carry = 1, row_carry = 1, rise_carry = 0
    cdef uint64_t after_top, after_near, gains, rises, same_level, flat, top, column_top, row_top
    cdef Cells old
    cdef Py_ssize_t word
    for word in range(n_words):
        old = above[word]
        after_top, top_carry = old.top << 1 | top_carry, old.top >> 63
        after_near, near_carry = old.near << 1 | near_carry, old.near >> 63
        # Each step of the level moves left to the first gain since the step before, and the cells between rise.
        gains = old.flat & equal[word] & after_top
        cells[word].level, flat = old.level + rise_carry, (old.flat + gains + rise_carry) | (old.flat ^ gains)
        rises = spread(gains, old.flat, &rise_carry)
        same_level = old.flat & ~rises  # as the diagonal neighbour
        top = equal[word] & (after_top | (after_near & same_level))
        column_top = top | (old.column_top & ~rises)
        row_top = spread(top, top | flat, &row_carry)
        cells[word].flat, cells[word].top, cells[word].column_top = flat, top, column_top
        cells[word].near = row_top | column_top | (equal[word] & (after_near | same_level)) | (after_top & same_level)


cdef inline const Cells* row(Aligner self, Py_ssize_t i) noexcept nogil:
    """Row `i`, from 1, with the row above it just before. Only one band of rows is kept, and each band's first row."""
    if not self.first_row < i <= self.first_row + self.stride:
        fill_band(self, (i - 1) // self.stride)
    return self.rows + (i - self.first_row) * self.n_words


cdef void fill_band(Aligner self, Py_ssize_t wanted) noexcept nogil:
    cdef Py_ssize_t band, i, n = self.n_words
    for band in range(min(wanted, self.n_checkpoints - 1), wanted + 1):
        if band == self.n_checkpoints:
            memcpy(self.checkpoints + band * n, self.rows + self.stride * n, n * sizeof(Cells))
            self.n_checkpoints += 1
        memcpy(self.rows, self.checkpoints + band * n, n * sizeof(Cells))
        self.first_row = band * self.stride
        for i in range(min(self.stride, self.n_test - self.first_row)):
            advance(self.rows + i * n, self.rows + (i + 1) * n, columns_of(self, self.test[self.first_row + i]), n)


cdef inline Py_ssize_t level(const Cells* cells, Py_ssize_t j) noexcept nogil:
    return cells[(j - 1) >> 6].level + count_ones(~cells[(j - 1) >> 6].flat << (-j & 63))


cdef inline Py_ssize_t score(const Cells* cells, Py_ssize_t j) noexcept nogil:
    if j == 0:
        return 0
    cdef const Cells* word = cells + ((j - 1) >> 6)
    return level(cells, j) - 2 + (word.top >> ((j - 1) & 63) & 1) + (word.near >> ((j - 1) & 63) & 1)


cdef Py_ssize_t last_with(const Cells* cells, Py_ssize_t j, Py_ssize_t value) noexcept nogil:
    """The last column up to `j` whose score is `value`, or -1. Cells on one level are searched together."""
    cdef const Cells* word
    cdef uint64_t hits, steps
    cdef Py_ssize_t below, width
    while j > 0:
        word, below = cells + ((j - 1) >> 6), level(cells, j) - value
        if below < 0:
            return -1
        hits = word.top if below == 0 else word.near & ~word.top if below == 1 else ~word.near if below == 2 else 0
        hits, steps = hits << (-j & 63), (~word.flat | 1) << (-j & 63)
        width = leading_zeros(steps) + 1
        if hits and leading_zeros(hits) < width:
            return j - leading_zeros(hits)
        j -= width
    return 0 if value == 0 else -1


cdef void trace(Aligner self, Py_ssize_t i, Py_ssize_t value, int32_t* partners) noexcept nogil:
    """Note the training position opposite each of the `i` test symbols just aligned, for the best score `value`."""
    cdef Py_ssize_t step, j = last_with(row(self, i), self.n_train, value)
    cdef const Cells* cells
    if j < 0:
        j = self.n_train
        while score(row(self, i), j) != value:
            i -= 1
    while i and j:
        cells, step = row(self, i), 1 if self.test[i - 1] == self.train[j - 1] else -1
        if score(cells - self.n_words, j - 1) + step == value:
            i, j, value = i - 1, j - 1, value - step
            partners[i] = j
            continue
        value += 1
        step = last_with(cells, j - 1, value)
        if step >= 0:
            j = step
        else:
            i -= 1
            while i and score(row(self, i), j) != value:
                i -= 1


@cython.final
cdef class Aligner:
    """Reusable memory for pairs up to these sizes. A matrix of over `max_words` words is kept only in part."""

    def __cinit__(self, Py_ssize_t n_train, Py_ssize_t n_test, Py_ssize_t n_places, Py_ssize_t max_words):
        cdef Py_ssize_t n_words = n_train // 64 + 1
        self.memory = []
        self.stride = max(<Py_ssize_t>sqrt(n_test) + 1, min(n_test, max_words // n_words))
        self.masks = <uint64_t*>self.allocate(n_masks(n_places) * n_words * sizeof(uint64_t))
        self.scratch = <uint64_t*>self.allocate(n_words * sizeof(uint64_t))
        self.rows = <Cells*>self.allocate((self.stride + 1) * n_words * sizeof(Cells))
        self.checkpoints = <Cells*>self.allocate((n_test // self.stride + 1) * n_words * sizeof(Cells))
        self.pending = <Piece*>self.allocate((n_test + 1) * sizeof(Piece))
        self.partners = <int32_t*>self.allocate(n_test * sizeof(int32_t))

    cdef void* allocate(self, Py_ssize_t n_bytes) except NULL:
        cdef uint64_t[::1] block = np.empty(n_bytes // 8 + 1, np.uint64)
        self.memory.append(block.base)
        return &block[0]

    cdef void load(self, const int32_t* train, Py_ssize_t n_train, Py_ssize_t n_places) noexcept nogil:
        """Take the training sequence for the calls that follow. All symbols are in [0, n_places)."""
        cdef Py_ssize_t j, n = (n_train + 63) // 64
        cdef uint64_t* masks = self.masks
        self.train, self.n_train, self.n_places, self.n_words, self.test = train, n_train, n_places, n, NULL
        memset(masks, 0, n_masks(n_places) * n * sizeof(uint64_t))
        for j in range(n_train):
            masks[(train[j] & (BASE - 1)) * n + (j >> 6)] |= <uint64_t>1 << (j & 63)
        if n_places > BASE:
            for j in range(n_train):
                masks[(BASE + train[j] // BASE) * n + (j >> 6)] |= <uint64_t>1 << (j & 63)
        for j in range(n):
            self.checkpoints[j] = Cells(ALL, ALL, ALL, ALL, 0)

    cdef Py_ssize_t best_score(self, const int32_t* test, Py_ssize_t n_test) noexcept nogil:
        """The best score in the last row or column: +1 a match, -1 a mismatch or an inner gap."""
        if test != self.test or n_test > self.n_test:  # A prefix of the last test sequence shares its rows.
            self.test, self.n_test, self.n_checkpoints, self.first_row = test, n_test, 1, n_test
        cdef const Cells* cells = row(self, n_test)
        cdef Py_ssize_t best = level(cells, self.n_train)
        if cells[self.n_words - 1].column_top >> ((self.n_train - 1) & 63) & 1:
            return best
        return best - (last_with(cells, self.n_train, best) < 0)

    cdef Py_ssize_t iterated_score(self, const int32_t* test, Py_ssize_t n_test, Piece* rounds) noexcept nogil:
        """One plus the gains of all rounds. Each is also written to `rounds`, unless that is NULL."""
        cdef Py_ssize_t i, stop, total = 1, n_pending = 1
        cdef Piece piece
        memset(self.partners, -1, n_test * sizeof(int32_t))
        self.pending[0] = Piece(0, n_test, 0)
        while n_pending:
            n_pending -= 1
            piece = self.pending[n_pending]
            piece.score = self.best_score(test + piece.start, piece.stop - piece.start)
            if rounds:
                rounds[0] = piece
                rounds += 1
            if piece.score <= 1:
                continue
            total += piece.score - 1
            trace(self, piece.stop - piece.start, piece.score, self.partners + piece.start)
            stop = piece.stop
            for i in range(piece.stop - 1, piece.start - 2, -1):
                if i < piece.start or self.partners[i] >= 0:
                    if stop - i > 2:
                        self.pending[n_pending] = Piece(i + 1, stop, 0)
                        n_pending += 1
                    stop = i
        return total


def explain(const int32_t[::1] train, const int32_t[::1] test):
    """The first round's score matrix; each round's start, stop and score; and each test symbol's training position."""
    cdef Py_ssize_t i, j, n = len(train), m = len(test), n_places = max(np.max(train), np.max(test)) + 1
    cdef Aligner aligner = Aligner(n, m, n_places, n * m)
    cdef int32_t[:, ::1] scores = np.zeros((m + 1, n + 1), np.int32), rounds = np.zeros((m, 3), np.int32)
    aligner.load(&train[0], n, n_places)
    aligner.best_score(&test[0], m)
    for i in range(1, m + 1):
        for j in range(n + 1):
            scores[i, j] = score(row(aligner, i), j)
    aligner.iterated_score(&test[0], m, <Piece*>&rounds[0, 0])
    return scores.base, rounds.base[rounds.base[:, 1] > 0], np.array([aligner.partners[i] for i in range(m)])
