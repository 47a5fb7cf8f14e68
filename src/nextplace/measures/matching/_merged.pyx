"""Equally spaced matches between each test symbol's lead-up and every passage of the training sequence.

Each diagonal of the comparison matrix keeps its latest matches in a shift register, much as in Baeza-Yates and Gonnet
(1992), A new approach to text searching, and the register indexes a table of weights.
"""

from libc.stdint cimport int32_t, int64_t, uint16_t, uint64_t

import numpy as np


cdef inline uint64_t look_up(const int64_t* table, volatile uint16_t* keys, Py_ssize_t n) noexcept nogil:
    """The sum of the keys' entries, in four parts that do not wait for one another.

    `volatile` keeps compilers from emulating a vector gather, which is slower.
    """
    cdef uint64_t a = 0, b = 0, c = 0, d = 0
    cdef Py_ssize_t i
    for i in range(0, n - 3, 4):
        a, b, c, d = a + table[keys[i]], b + table[keys[i + 1]], c + table[keys[i + 2]], d + table[keys[i + 3]]
    for i in range(n & ~3, n):
        a += table[keys[i]]
    return a + b + c + d


def support(
    const int32_t[::1] symbols, const int64_t[::1] offsets, const int64_t[::1] n_train, const int64_t[::1] weights
):
    """For each person's test symbols in turn, the weighted share of training positions that hold the same symbol.

    A position weighs `weights[pattern]`, where bit k of `pattern` says whether the symbols k + 1 steps before the two
    agree. `weights` has 2 ** window entries. The first `window` positions have no whole lead-up, and do not count.
    """
    lengths = np.diff(offsets)
    result = np.empty(np.sum(lengths - n_train))
    cdef double[::1] shares = result
    cdef Py_ssize_t window = (len(weights) - 1).bit_length(), n, trained, person, t, j, done = 0
    cdef uint16_t[::1] diagonals = np.zeros(lengths.max(initial=0) + window, np.uint16)
    cdef uint16_t kept_bits = 2 * weights.shape[0] - 1
    cdef uint16_t* pattern
    cdef const int32_t* own
    # One look-up adds a weight to both sums: to the low half of a word, and if the symbols match to the high half too.
    cdef const int64_t[::1] both = np.outer(weights, [1, 1 + 2**32]).ravel()
    cdef Py_ssize_t start, batch = (2**32 - 1) // np.max(weights)  # So many fit in a half.
    cdef uint64_t matched, total, sums
    cdef int32_t symbol
    with nogil:
        for person in range(n_train.shape[0]):
            n, trained = offsets[person + 1] - offsets[person], n_train[person]
            if trained == n:
                continue
            own = &symbols[offsets[person]]
            for t in range(trained - window, n):
                # A diagonal keeps its slot from one symbol to the next, and `window` shifts flush what it held before.
                pattern, symbol = &diagonals[n - 1 - t], own[t]
                for j in range(trained):
                    pattern[j] = (pattern[j] << 1 | (own[j] == symbol)) & kept_bits
                if t >= trained:
                    matched, total, start = 0, 0, window
                    while start < trained:
                        sums = look_up(&both[0], pattern + start, min(batch, trained - start))
                        matched, total, start = matched + (sums >> 32), total + (sums & 0xFFFFFFFFU), start + batch
                    shares[done] = <double> matched / total
                    done += 1
    return result
