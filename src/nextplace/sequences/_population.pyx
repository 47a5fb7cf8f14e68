"""The two passes over every row that turn columns of codes into a population."""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t

import numpy as np

ctypedef fused code_t:
    int8_t
    int16_t
    int32_t
    int64_t

cdef enum:
    GAP = -1
    UNSEEN = -2


def number_places(
    const code_t[::1] codes,
    Py_ssize_t n_codes,
    const int64_t[::1] bounds,
    bint keep_gaps,
    int32_t[::1] symbols,
    int64_t[::1] offsets,
    int32_t[::1] n_places,
    int64_t[::1] n_gaps,
):
    """Number each person's `codes[bounds[i]:bounds[i + 1]]`, which lie in [GAP, n_codes), writing from `offsets[0]` on."""
    cdef int32_t[:, ::1] memory = np.full((2, n_codes + 1), UNSEEN, np.int32)
    cdef int32_t* symbol_of = &memory[0, 1]
    cdef int32_t* code_of = &memory[1, 0]
    cdef Py_ssize_t person, row, gaps, end = offsets[0]
    cdef int32_t symbol, n
    symbol_of[GAP] = GAP
    with nogil:
        for person in range(n_places.shape[0]):
            n = gaps = 0
            for row in range(bounds[person], bounds[person + 1]):
                symbol = symbol_of[codes[row]]
                if symbol == UNSEEN:
                    symbol = symbol_of[codes[row]] = n
                    code_of[n] = codes[row]
                    n += 1
                symbols[end] = symbol
                gaps += symbol < 0
                end += keep_gaps | (symbol >= 0)
            for symbol in range(n):
                symbol_of[code_of[symbol]] = UNSEEN
            offsets[person + 1], n_places[person], n_gaps[person] = end, n, gaps


def destinations(const int32_t[::1] person, int64_t[::1] cursors):
    """Where each row goes when rows are grouped by person. `cursors` holds each person's next free row, and moves on."""
    result = np.empty(len(person), np.int64)
    cdef int64_t[::1] out = result
    cdef Py_ssize_t row
    with nogil:
        for row in range(person.shape[0]):
            out[row] = cursors[person[row]]
            cursors[person[row]] += 1
    return result
