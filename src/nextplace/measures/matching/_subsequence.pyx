"""The length of the longest common subsequence, after Hyyrö (2004), A note on bit-parallel alignment computation.

One column of the dynamic programme is held as its differences: bit i of `no_step` is set unless test symbol i lengthens
the subsequence. At a new training symbol, each step moves back to the first match since the step before it. Adding the
matches to `no_step` does just that: the carry clears the match's bit and runs on until it sets the old step's.
"""

from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset


cdef extern from *:
    """
    #if defined(__x86_64__)
    #include <x86intrin.h>
    #define add_with_carry(carry, a, b, total) _addcarry_u64(carry, a, b, total)
    #else
    #define add_with_carry(carry, a, b, total) \\
        ((*(total) = (a) + (b) + (carry)), ((b) | ((a) & ~*(total))) >> 63) /* b's bits are among a's. */
    #endif
    """
    unsigned char add_with_carry(unsigned char carry, uint64_t a, uint64_t b, unsigned long long* total) noexcept nogil
    int count_ones "__builtin_popcountll"(uint64_t) noexcept nogil


cdef inline Py_ssize_t sweep(
    const int32_t* train, Py_ssize_t n, const uint64_t* masks, int n_words, unsigned char* carries, bint chained
) noexcept nogil:
    """How much one strip of test symbols adds. With `n_words` constant, the whole strip stays in registers."""
    cdef uint64_t[STRIP_WORDS] no_step, matches, total
    cdef unsigned long long word_total
    cdef unsigned char carry
    cdef Py_ssize_t j, word, length = 0
    for word in range(n_words):
        no_step[word] = ~(<uint64_t>0)
    for j in range(n):
        for word in range(n_words):
            matches[word] = no_step[word] & masks[<Py_ssize_t>train[j] * STRIP_WORDS + word]
        carry = carries[j] if chained else 0
        for word in range(n_words):
            carry = add_with_carry(carry, no_step[word], matches[word], &word_total)
            total[word] = word_total
        if chained:
            carries[j] = carry
        for word in range(n_words):
            no_step[word] = total[word] | (no_step[word] ^ matches[word])
    for word in range(n_words):
        length += count_ones(~no_step[word])
    return length


cdef Py_ssize_t longest_subsequence(
    const int32_t* train, Py_ssize_t n, const int32_t* test, Py_ssize_t m, uint64_t* masks, unsigned char* carries
) noexcept nogil:
    """`masks` has STRIP_WORDS zeros for each place, and is left so. `carries` has room for `n`."""
    cdef Py_ssize_t i, width, start = 0, length = 0
    if m > 64 * STRIP_WORDS:
        memset(carries, 0, n)
    while start < m:
        width = min(m - start, 64 * STRIP_WORDS)
        for i in range(width):
            masks[<Py_ssize_t>test[start + i] * STRIP_WORDS + (i >> 6)] |= <uint64_t>1 << (i & 63)
        if m <= 64:
            length += sweep(train, n, masks, 1, NULL, False)
        elif m <= 128:
            length += sweep(train, n, masks, 2, NULL, False)
        elif m <= 192:
            length += sweep(train, n, masks, 3, NULL, False)
        elif m <= 64 * STRIP_WORDS:
            length += sweep(train, n, masks, STRIP_WORDS, NULL, False)
        else:
            length += sweep(train, n, masks, STRIP_WORDS, carries, True)
        for i in range(width):
            masks[<Py_ssize_t>test[start + i] * STRIP_WORDS + (i >> 6)] = 0
        start += width
    return length
