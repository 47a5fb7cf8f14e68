"""Quantiles that skip missing values. The rolling one inserts into a sorted window: O(window) for each value.

Its state is `window[:size]`, the known values from `at - before` to `at + after` in ascending order, and then ∞. Each
step puts the value that enters in place of the one that leaves. The quantile is linear between ranks, as in NumPy.
"""

import numpy as np

from cython cimport floating
from libc.math cimport INFINITY, NAN, isnan


cdef inline void exchange(const float* old, float* new, Py_ssize_t width, float leaving, float entering) noexcept nogil:
    """Swap one value of a sorted window for another, with no branch. `old[-1]` is -∞ and `old[width]` is ∞."""
    cdef Py_ssize_t i
    cdef float previous, own, following, lower, upper
    for i in range(width):
        previous, own, following = old[i - 1], old[i], old[i + 1]
        lower, upper = previous if previous < leaving else own, own if own < leaving else following
        new[i] = min(upper, max(lower, entering))


cdef inline float without_own(const float* window, Py_ssize_t rank, float own) noexcept nogil:
    """The value of this rank in a sorted window, once `own` is taken out of it. A NaN takes nothing out."""
    return window[rank + (window[rank] >= own)]


def rolling_quantiles(
    const float[:, :, ::1] values, Py_ssize_t before, Py_ssize_t after, float quantile, float[:, :, ::1] out
):
    """Along the middle axis: a quantile of the known values from `before` back to `after` ahead, without its own."""
    cdef Py_ssize_t length = values.shape[1], site, column, at, size, rank, others
    cdef Py_ssize_t width = (min(before + after + 1, length) + 3) // 4 * 4  # Whole vectors.
    cdef float[:, ::1] buffers = np.full((2, width + 2), -np.inf, np.float32)
    cdef float* window = &buffers[0, 1]
    cdef float* spare = &buffers[1, 1]
    cdef float entering, leaving, value, position, low, high
    after = min(after, length - 1)
    with nogil:
        for site in range(values.shape[0]):
            for column in range(values.shape[2]):
                size = 0
                buffers[:, 1:] = INFINITY
                for at in range(-after, length):
                    entering = values[site, at + after, column] if at + after < length else NAN
                    leaving = values[site, at - before - 1, column] if at > before else NAN
                    size += (entering == entering) - (leaving == leaving)
                    leaving = INFINITY if isnan(leaving) else leaving
                    exchange(window, spare, width, leaving, INFINITY if isnan(entering) else entering)
                    window, spare = spare, window
                    if at < 0:
                        continue
                    value = values[site, at, column]
                    others = size - (not isnan(value))
                    if others == 0:
                        out[site, at, column] = NAN
                        continue
                    position = quantile * (others - 1)
                    rank = <Py_ssize_t>position
                    low = without_own(window, rank, value)
                    high = without_own(window, min(rank + 1, others - 1), value)
                    out[site, at, column] = low + (position - rank) * (high - low)


def sorted_quantiles(const floating[:, ::1] rows, double quantile, floating[::1] out):
    """A quantile of each row, which is in ascending order with its missing values last."""
    cdef Py_ssize_t row, size, rank
    cdef double position
    cdef floating low, part
    with nogil:
        for row in range(rows.shape[0]):
            size = rows.shape[1]
            while size and isnan(rows[row, size - 1]):
                size -= 1
            if size == 0:
                out[row] = NAN
                continue
            position = quantile * (size - 1)
            rank = <Py_ssize_t>position
            low, part = rows[row, rank], position - rank
            out[row] = low + part * (rows[row, rank + (position > rank)] - low)
