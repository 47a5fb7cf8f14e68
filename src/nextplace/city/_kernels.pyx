"""The loops over every count. Each site is a contiguous row, small enough to stay in the cache."""

import numpy as np

from libc.math cimport NAN, fabs, isnan
from libc.stdint cimport int64_t
from libc.string cimport memmove


def slot_means(
    const double[:, ::1] values,
    const int64_t[::1] week,
    const int64_t[::1] slot,
    const int64_t[::1] period,
    Py_ssize_t reach,
    bint trend,
    bint held_out,
    double[:, ::1] out,
):
    """The mean of each row's slot over the weeks within `reach` of its own, optionally rescaled to its period."""
    cdef Py_ssize_t n_weeks = np.max(week) + 1, n_slots = np.max(slot) + 1
    # Row w + 1 of these holds weeks 0 to w.
    cdef double[:, ::1] total = np.empty((n_weeks + 1, n_slots)), seen = np.empty((n_weeks + 1, n_slots))
    cdef double[::1] observed = np.empty(np.max(period) + 1), modelled = np.empty(np.max(period) + 1)
    cdef Py_ssize_t site, row, w, s, low, high
    cdef double value, mean, top, bottom
    with nogil:
        for site in range(values.shape[0]):
            total[:, :] = 0
            seen[:, :] = 0
            observed[:] = 0
            modelled[:] = 0
            for row in range(values.shape[1]):
                if not isnan(values[site, row]):
                    total[week[row] + 1, slot[row]] += values[site, row]
                    seen[week[row] + 1, slot[row]] += 1
            for w in range(n_weeks):
                for s in range(n_slots):
                    total[w + 1, s] += total[w, s]
                    seen[w + 1, s] += seen[w, s]
            for row in range(values.shape[1]):
                w, s, value = week[row], slot[row], values[site, row]
                low, high = max(w - reach, 0), min(w + reach + 1, n_weeks)
                if held_out:
                    top = (total[high, s] - total[w + 1, s]) + (total[w, s] - total[low, s])
                    bottom = (seen[high, s] - seen[w + 1, s]) + (seen[w, s] - seen[low, s])
                else:
                    top, bottom = total[high, s] - total[low, s], seen[high, s] - seen[low, s]
                mean = top / bottom if bottom > 0 else NAN
                out[site, row] = mean
                if trend and not isnan(value + mean):
                    observed[period[row]] += value
                    modelled[period[row]] += mean
            if not trend:
                continue
            for row in range(values.shape[1]):
                value, mean = values[site, row], out[site, row]
                top, bottom = observed[period[row]], modelled[period[row]]
                if held_out and not isnan(value + mean):
                    top, bottom = top - value, bottom - mean
                if bottom > 0:
                    out[site, row] = mean * top / bottom
                elif mean != 0:
                    out[site, row] = NAN


def error_sums(const double[:, ::1] counts, const double[:, ::1] expected, double[:, ::1] out):
    """For each site, over the rows where both are known: the sums of A, of A ε and of |δ|."""
    cdef Py_ssize_t site, row
    cdef double count, both, miss, volume, weighted, missed
    with nogil:
        for site in range(counts.shape[0]):
            volume = weighted = missed = 0
            for row in range(counts.shape[1]):
                count = counts[site, row]
                both = count + expected[site, row]
                if count > 0 and not isnan(both):
                    miss = fabs(count - expected[site, row])
                    volume += count
                    weighted += 2 * count * miss / both
                    missed += miss
            out[site, 0], out[site, 1], out[site, 2] = volume, weighted, missed


cdef inline Py_ssize_t rank_of(const float* window, Py_ssize_t size, float value) noexcept nogil:
    # Counting has no branch to mispredict, and beats bisection on windows this small.
    cdef Py_ssize_t i
    cdef int below = 0
    for i in range(size):
        below += window[i] < value
    return below


cdef inline float other(const float* window, Py_ssize_t rank, float own) noexcept nogil:
    """The value of this rank in a sorted window, once `own` is taken out of it. A NaN takes nothing out."""
    return window[rank + (window[rank] >= own)]


def neighbour_quantiles(
    const float[:, :, ::1] values, Py_ssize_t before, Py_ssize_t after, float quantile, float[:, :, ::1] out
):
    """Along the middle axis: a quantile of the known values from `before` back to `after` ahead, without its own."""
    cdef Py_ssize_t length = values.shape[1], site, column, at, size, rank, others
    cdef float[::1] buffer = np.empty(before + after + 2, np.float32)
    cdef float* window = &buffer[0]
    cdef float value, place, low
    with nogil:
        for site in range(values.shape[0]):
            for column in range(values.shape[2]):
                size = 0
                for at in range(-after, length):
                    if at + after < length and not isnan(values[site, at + after, column]):
                        value = values[site, at + after, column]
                        rank = rank_of(window, size, value)
                        memmove(window + rank + 1, window + rank, (size - rank) * sizeof(float))
                        window[rank] = value
                        size += 1
                    if at > before and not isnan(values[site, at - before - 1, column]):
                        rank = rank_of(window, size, values[site, at - before - 1, column])
                        size -= 1
                        memmove(window + rank, window + rank + 1, (size - rank) * sizeof(float))
                    if at < 0:
                        continue
                    value = values[site, at, column]
                    others = size - (not isnan(value))
                    if others == 0:
                        out[site, at, column] = NAN
                        continue
                    place = quantile * (others - 1)
                    rank = <Py_ssize_t>place
                    low = other(window, rank, value)
                    out[site, at, column] = low + (place - rank) * (other(window, min(rank + 1, others - 1), value) - low)


def accumulate_evidence(const float[:, ::1] z, float sign, float slack, Py_ssize_t patience, float[:, ::1] out):
    """Page's cumulative sum of `sign * z - slack`, which starts again after `patience` slots without a new height.

    `out` has the sum up to each excursion's peak and zero after it, so each run of positive values is one episode.
    """
    cdef Py_ssize_t site, at, peak_at, length = z.shape[1]
    cdef float total, peak
    with nogil:
        for site in range(z.shape[0]):
            out[site, :] = 0
            at = 0
            while at < length:
                total = peak = 0
                peak_at = at
                while at < length and at <= peak_at + patience:
                    if not isnan(z[site, at]):
                        total += sign * z[site, at] - slack
                    if total <= 0:
                        break
                    out[site, at] = total
                    if total > peak:
                        peak, peak_at = total, at
                    at += 1
                while at > peak_at + 1:
                    at -= 1
                    out[site, at] = 0
                at = peak_at + 1 + (peak > 0)
