"""The length of the longest common subsequence, after Hyyrö (2004), A note on bit-parallel alignment computation.

One column of the dynamic programme is held as its differences: bit i of `no_step` is set unless test symbol i lengthens
the subsequence. At a new training symbol, each step moves back to the first match since the step before it. Adding the
matches to `no_step` does just that: the carry clears the match's bit and runs on until it sets the old step's.
"""

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset


cdef extern from *:
    int count_ones "__builtin_popcountll"(uint64_t) noexcept nogil

# A word's top bit matches nothing, so a sum never comes full circle, and one comparison finds its carry.
cdef enum:
    BITS = 63


cdef inline Py_ssize_t sweep(
    const int32_t* train, Py_ssize_t n, const uint64_t* masks, int n_words, unsigned char* carries, bint chained
) noexcept nogil:
    """How much one strip of test symbols adds. With `n_words` constant, the whole strip stays in registers."""
    cdef uint64_t[STRIP_WORDS] no_step
    cdef uint64_t matches, total, carry
    cdef Py_ssize_t j, word, length = 0
    for word in range(n_words):
        no_step[word] = ~(<uint64_t>0)
    for j in range(n):
        carry = carries[j] if chained else 0
        for word in range(n_words):
            matches = no_step[word] & masks[<Py_ssize_t>train[j] * STRIP_WORDS + word]
            total = no_step[word] + matches + carry
            carry = total < no_step[word]
            no_step[word] = total | (no_step[word] ^ matches)
        if chained:
            carries[j] = carry
    for word in range(n_words):
        length += count_ones(~no_step[word])
    return length


cdef Py_ssize_t longest_subsequence(
    const int32_t* train, Py_ssize_t n, const int32_t* test, Py_ssize_t m, uint64_t* masks, unsigned char* carries
) noexcept nogil:
    """`masks` has STRIP_WORDS zeros for each place, and is left so. `carries` has room for `n`."""
    cdef Py_ssize_t i, word, width, start = 0, length = 0
    cdef uint64_t bit
    if m > BITS * STRIP_WORDS:
        memset(carries, 0, n)
    while start < m:
        width = min(m - start, BITS * STRIP_WORDS)
        for word in range(STRIP_WORDS):
            bit = 1
            for i in range(start + word * BITS, start + min(word * BITS + BITS, width)):
                masks[<Py_ssize_t>test[i] * STRIP_WORDS + word] |= bit
                bit <<= 1
        if m <= BITS:
            length += sweep(train, n, masks, 1, NULL, False)
        elif m <= 2 * BITS:
            length += sweep(train, n, masks, 2, NULL, False)
        elif m <= 3 * BITS:
            length += sweep(train, n, masks, 3, NULL, False)
        elif m <= BITS * STRIP_WORDS:
            length += sweep(train, n, masks, STRIP_WORDS, NULL, False)
        else:
            length += sweep(train, n, masks, STRIP_WORDS, carries, True)
        for i in range(start, start + width):
            memset(&masks[<Py_ssize_t>test[i] * STRIP_WORDS], 0, STRIP_WORDS * sizeof(uint64_t))
        start += width
    return length
