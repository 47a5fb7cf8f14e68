"""Finds the rhythm of a sequence among its known bins."""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

import numpy as np

cdef enum:
    DAY = 24
    BLOCK = 6  # The clock can slip once in this many bins.


def evidence(const int64_t[::1] keys, const int64_t[::1] periods, const int32_t[::1] places, marginal, double weight):
    """For each period, the log of how much likelier the places are when each is forecast from the earlier ones whose
    key has the same remainder.

    The forecast is a Dirichlet-multinomial's, in which the `marginal` share of each place counts for `weight` places.
    """
    cdef const double[::1] per_share = 1 / marginal
    cdef Py_ssize_t i, which, width = len(marginal) + 1
    cdef float[::1] counts = np.empty(np.asarray(periods).max() * width, np.float32)
    cdef double[::1] gains = np.zeros(len(periods))
    cdef double product
    cdef float* row
    with nogil:
        for which in range(periods.shape[0]):
            memset(&counts[0], 0, periods[which] * width * sizeof(float))
            product = 1
            for i in range(places.shape[0]):
                row = &counts[<uint32_t>keys[i] % <uint32_t>periods[which] * width]
                product *= (row[places[i]] * per_share[places[i]] + weight) / (row[width - 1] + weight)
                row[places[i]] += 1
                row[width - 1] += 1
                if not 1e-200 < product < 1e200:
                    gains[which], product = gains[which] + log(product), 1
            gains[which] += log(product)
    return gains.base


def daily_events(const int32_t[::1] symbols, int32_t home):
    """Whether each bin is hidden (0), away (1) or at home (2), in a context, since silences and visits last: plus 3 if
    the last known bin was at home, and 6 if that is the bin just before."""
    cdef int64_t[::1] events = np.empty(symbols.shape[0], np.int64)
    cdef Py_ssize_t t
    cdef bint known = False, was_home = False
    for t in range(symbols.shape[0]):
        events[t] = 6 * known + 3 * was_home + (symbols[t] >= 0) + (symbols[t] == home)
        known = symbols[t] >= 0
        was_home = (symbols[t] == home) | (was_home & (not known))
    return events.base


def likeliest_hours(
    const int64_t[::1] events, const int64_t[::1] clock, const float[:, ::1] scores, float slip_cost, int64_t[::1] hours
):
    """Write the `hours` with the best total of `scores[event, hour]`. This is Viterbi's algorithm.

    The hours are those of the `clock` plus a shift, and each change of the shift has a cost. `scores` spans two days.
    Returns that total, and the count of each event in each hour.
    """
    cdef double[:, ::1] counts = np.zeros((scores.shape[0], DAY))
    cdef Py_ssize_t n = events.shape[0], n_blocks = (n + BLOCK - 1) // BLOCK, block, t, shift, best = 0
    cdef float[:, ::1] totals = np.zeros((n_blocks + 1, DAY), np.float32)
    cdef int32_t[::1] leaders = np.zeros(n_blocks + 1, np.int32)
    cdef float[DAY] total
    cdef float on_slipping, most
    cdef const float* row
    with nogil:
        for block in range(n_blocks):
            on_slipping = totals[block, best] - slip_cost
            for shift in range(DAY):
                total[shift] = max(totals[block, shift], on_slipping)
            for t in range(block * BLOCK, min(block * BLOCK + BLOCK, n)):
                row = &scores[events[t], clock[t]]
                for shift in range(DAY):
                    total[shift] += row[shift]
            most = total[best]
            for shift in range(DAY):
                totals[block + 1, shift] = total[shift]
                if total[shift] > most:
                    best, most = shift, total[shift]
            leaders[block + 1] = best
        shift = best
        for block in range(n_blocks - 1, -1, -1):
            for t in range(block * BLOCK, min(block * BLOCK + BLOCK, n)):
                hours[t] = <size_t>(clock[t] + shift) % DAY
                counts[events[t], hours[t]] += 1
            if totals[block, shift] < totals[block, leaders[block]] - slip_cost:
                shift = leaders[block]
    return totals[n_blocks, best], counts.base
