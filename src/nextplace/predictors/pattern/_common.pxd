"""What the pattern predictor's two questions share.

Times are hours on the local clock. An unknown time is NaN, which fails every comparison and so matches nothing.
"""

from libc.math cimport floor
from libc.stdint cimport int32_t
from libc.string cimport memset

cdef enum:  # The kinds of sequence, in the order of their names in weights.py.
    BINS, ARRIVALS, UNTIMED, RESTLESS

cdef enum:
    DAY = 24
    WEEK_HOURS = 168
    MOST_KINDS = 20  # Room for either question's kinds of evidence.

cdef struct Sequence:
    const int32_t* places
    const double* hours
    int kind

cdef struct Clock:
    float day   # Hours since midnight.
    float week  # Hours since Monday began.

cdef struct Weights:
    float mean[MOST_KINDS]
    float doubt[MOST_KINDS * MOST_KINDS]  # The covariance, which shrinks as the weights are put to the test.


cdef inline Clock clock(double hours) noexcept nogil:
    return Clock(hours - floor(hours / DAY) * DAY, hours - floor(hours / WEEK_HOURS) * WEEK_HOURS)


cdef inline Clock asked_at(const Sequence* sequence, Py_ssize_t t) noexcept nogil:
    """Only a bin's own time is known in advance. Otherwise the clock stands at the last arrival."""
    return clock(sequence.hours[t if sequence.kind == BINS else t - 1])


cdef inline bint is_move(const Sequence* sequence, Py_ssize_t t) noexcept nogil:
    return sequence.kind == RESTLESS or sequence.places[t] != sequence.places[t - 1]


cdef inline void start_weights(Weights* weights, const float* means, const float* deviations, int n) noexcept nogil:
    cdef int k
    memset(weights, 0, sizeof(Weights))
    for k in range(n):
        weights.mean[k], weights.doubt[k * (n + 1)] = means[k], deviations[k] * deviations[k]


cdef inline float points(const Weights* weights, const float* evidence, int n) noexcept nogil:
    cdef float total = 0
    cdef int k
    for k in range(n):
        total += weights.mean[k] * evidence[k]
    return total


cdef inline void correct(Weights* weights, const float* direction, int n, float error, float curvature) noexcept nogil:
    """An online Newton step for a gradient of `error * direction`."""
    cdef float step[MOST_KINDS]
    cdef float spread = 0, scale, shrink
    cdef int i, j
    memset(step, 0, sizeof(step))
    for i in range(n):
        for j in range(n):
            step[j] += weights.doubt[i * n + j] * direction[i]
    for i in range(n):
        spread += direction[i] * step[i]
    scale = 1 / (1 + curvature * spread)
    for i in range(n):
        weights.mean[i] += step[i] * scale * error
        shrink = step[i] * scale * curvature
        for j in range(n):
            weights.doubt[i * n + j] -= shrink * step[j]
