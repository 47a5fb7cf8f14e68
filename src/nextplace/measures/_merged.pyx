"""Equally spaced matches between each test symbol's lead-up and every passage of the training sequence."""

from libc.stdint cimport int32_t, uint16_t

import numpy as np


def support(const int32_t[::1] symbols, Py_ssize_t n_train, const float[::1] weights):
    """For each test symbol, the weighted share of training positions that hold the same symbol.

    A position weighs `weights[pattern]`, where bit k of `pattern` says whether the symbols k + 1 steps before the two
    agree. `weights` has 2 ** window entries, and the first `window` positions have no whole lead-up, so do not count.
    """
    cdef Py_ssize_t n = symbols.shape[0], window = (len(weights) - 1).bit_length(), t, j
    cdef uint16_t full = weights.shape[0] - 1
    cdef uint16_t[::1] diagonals = np.zeros(n + window, np.uint16)
    cdef uint16_t* pattern
    cdef double[::1] shares = np.empty(n - n_train)
    cdef double matched, total
    cdef int32_t symbol
    with nogil:
        for t in range(n_train - window, n):
            # A diagonal keeps its slot from one test symbol to the next, so its pattern is updated in place.
            pattern, symbol = &diagonals[n - 1 - t], symbols[t]
            if t >= n_train:
                matched = total = 0
                for j in range(window, n_train):
                    total += weights[pattern[j]]
                    matched += weights[pattern[j]] * (symbols[j] == symbol)
                shares[t - n_train] = matched / total
            for j in range(n_train):
                pattern[j] = (pattern[j] << 1 | (symbols[j] == symbol)) & full
    return shares.base
