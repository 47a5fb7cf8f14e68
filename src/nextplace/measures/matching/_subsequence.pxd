from libc.stdint cimport int32_t, uint64_t

cdef enum:
    STRIP_WORDS = 4

cdef Py_ssize_t longest_subsequence(
    const int32_t* train, Py_ssize_t n, const int32_t* test, Py_ssize_t m, uint64_t* masks, unsigned char* carries
) noexcept nogil
