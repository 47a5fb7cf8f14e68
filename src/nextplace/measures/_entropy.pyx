"""Entropies of whole populations, and the root of Fano's equation.

The Lempel-Ziv estimator is that of Kontoyiannis, Algoet, Suhov and Wyner (1998), as Song et al. (2010) use it.
"""

from libc.math cimport M_LN2, NAN, isnan, log, log2, sqrt
from libc.stdint cimport int32_t, int64_t

import numpy as np

from nextplace.measures._automaton cimport Automaton

cdef enum:
    MAX_STEPS = 60


def match_lengths(const int32_t[::1] symbols):
    cdef int32_t[::1] lambdas = np.empty(len(symbols), np.int32)
    cdef Automaton automaton = Automaton(len(symbols))
    if len(symbols):
        automaton.match(&symbols[0], len(symbols), &lambdas[0])
    return lambdas.base


def lz_entropies(const int32_t[::1] symbols, const int64_t[::1] offsets, double[::1] out):
    cdef Py_ssize_t person, n = 0
    for person in range(out.shape[0]):
        n = max(n, offsets[person + 1] - offsets[person])
    cdef Automaton automaton = Automaton(n)
    with nogil:
        for person in range(out.shape[0]):
            n = offsets[person + 1] - offsets[person]
            out[person] = n * log2(n) / automaton.match(&symbols[offsets[person]], n, NULL) if n else NAN


def uncorrelated_entropies(
    const int32_t[::1] symbols, const int64_t[::1] offsets, const int32_t[::1] n_places, double[::1] out
):
    cdef Py_ssize_t person, i, place, count, n = 0
    for person in range(out.shape[0]):
        n = max(n, n_places[person])
    # Gaps count in slot 0. Neighbours count in different columns, so that a run does not wait on one counter.
    cdef int64_t[:, ::1] counts = np.zeros((n + 1, 4), np.int64)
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
    # Newton's method. The entropy is concave in the error rate, so after the first step it climbs to the root.
    cdef double share = bits / log2(n_places), others = log(n_places - 1), step, slope, log_right
    cdef double error = (1 - 1 / n_places) * share / (1 + sqrt(1 - share))
    cdef int n_steps
    for n_steps in range(MAX_STEPS):
        log_right = log(1 - error)
        slope = others + log_right - log(error)
        if not (slope > 1e-7 and error > 0):
            break
        step = (bits * M_LN2 + log_right) / slope - error
        error += step
        if n_steps and step < 1e-8:  # What is left is about its square.
            break
    return min(max(1 - error, 1 / n_places), 1)


def fano(const double[::1] bits, const double[::1] n_places, double[::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = fano_root(bits[i], n_places[i])
