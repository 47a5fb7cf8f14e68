from libc.stdint cimport int32_t, uint64_t


cdef inline double uniform(uint64_t* state) noexcept nogil:
    """SplitMix64, scaled to [0, 1)."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = state[0]
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return ((z ^ (z >> 31)) >> 11) / 9007199254740992.0


cdef inline int32_t draw(const double* weights, Py_ssize_t n, uint64_t* state) noexcept nogil:
    """An index below `n`, with a chance proportional to its weight."""
    cdef Py_ssize_t i
    cdef double left = 0
    for i in range(n):
        left += weights[i]
    left *= uniform(state)
    for i in range(n - 1):
        left -= weights[i]
        if left < 0:
            return i
    return n - 1
