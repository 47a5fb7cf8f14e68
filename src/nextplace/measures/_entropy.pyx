"""Entropies of whole populations, and the root of Fano's equation."""

from libc.math cimport M_LN2, NAN, isnan, log, log1p, log2
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nextplace.measures._automaton cimport Automaton


def match_lengths(const int32_t[::1] symbols, int32_t[::1] out):
    cdef Automaton automaton = Automaton(len(symbols))
    if len(symbols):
        with nogil:
            automaton.match(&symbols[0], symbols.shape[0], &out[0])


def lz_entropies(const int32_t[::1] symbols, const int64_t[::1] offsets, double[::1] out):
    cdef Automaton automaton = Automaton(np.diff(offsets).max(initial=0))
    cdef Py_ssize_t person, n
    with nogil:
        for person in range(out.shape[0]):
            n = offsets[person + 1] - offsets[person]
            out[person] = automaton.entropy(&symbols[offsets[person]], n) if n else NAN


def uncorrelated_entropies(
    const int32_t[::1] symbols, const int64_t[::1] offsets, const int32_t[::1] n_places, double[::1] out
):
    # Gaps count in slot 0. Neighbours count in different columns, so that a run does not wait on one counter.
    cdef int64_t[:, ::1] counts = np.zeros((np.max(n_places, initial=0) + 1, 4), np.int64)
    cdef Py_ssize_t person, i, place, n, count
    cdef double bits
    with nogil:
        for person in range(out.shape[0]):
            for i in range(offsets[person], offsets[person + 1]):
                counts[symbols[i] + 1, i & 3] += 1
            n, bits = offsets[person + 1] - offsets[person], 0
            for place in range(n_places[person] + 1):
                count = 0
                for i in range(4):
                    count += counts[place, i]
                    counts[place, i] = 0
                if place:
                    bits += count * log2(<double>n / count)
                else:
                    n -= count
            out[person] = bits / n if n else NAN


cdef double fano_root(double bits, double n_places) noexcept nogil:
    if isnan(bits) or isnan(n_places):
        return NAN
    if n_places == 1 or bits == 0:
        return 1
    if bits >= log2(n_places):
        return 1 / n_places
    # The entropy is concave in the error rate, so Newton's steps climb from 0 to the root and never overshoot.
    cdef double others = log(n_places - 1), error = 1e-300, step = 1, log_right, slope
    while step > 1e-15 and error < 1 - 1 / n_places:
        log_right = log1p(-error)
        slope = others + log_right - log(error)
        if slope <= 0:
            break
        step = (bits * M_LN2 + log_right) / slope - error
        error += step
    return max(1 - error, 1 / n_places)


def fano(const double[::1] bits, const double[::1] n_places, double[::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = fano_root(bits[i], n_places[i])
