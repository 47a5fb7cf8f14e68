"""Turns a probability for each place into a list of the likeliest."""

from libc.stdint cimport int32_t


cdef inline void rise(
    const double* scores, int32_t place, int32_t* places, Py_ssize_t slot, Py_ssize_t depth
) noexcept nogil:
    """Move `place` up from `slot` in a list that holds `depth`, highest score first. Ties go to the lower number."""
    cdef double score = scores[place]
    while slot > 0 and scores[places[slot - 1]] <= score:
        if scores[places[slot - 1]] == score and places[slot - 1] < place:
            break
        if slot < depth:
            places[slot] = places[slot - 1]
        slot -= 1
    if slot < depth:
        places[slot] = place


cdef inline void list_likeliest(
    const double* probabilities, int32_t n_places, int32_t* places, float* listed, Py_ssize_t depth
) noexcept nogil:
    """Write up to `depth` places, and their probabilities, by insertion sort.

    A place whose probability is negative or NaN is left out.
    """
    cdef Py_ssize_t slot, n_listed = 0
    cdef int32_t place
    for place in range(n_places):
        if probabilities[place] >= 0:
            rise(probabilities, place, places, n_listed, depth)
            n_listed = min(n_listed + 1, depth)
    for slot in range(n_listed):
        listed[slot] = probabilities[places[slot]]
