"""How many symbols of each person's test sequence repeat their training sequence, by five measures.

They are those of Smolak et al. (2022). ESR counts the matches on every diagonal; the others have kernels of their own.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

from nextplace.measures.matching._alignment cimport Aligner
from nextplace.measures._automaton cimport Automaton
from nextplace.measures.matching._subsequence cimport STRIP_WORDS, longest_subsequence

cdef enum:
    DR, SR, ESR, GA, IGA

# In a stretch of columns without a match, all but the first have the same scores, and a path stops in at most two.
cdef enum:
    IDLE_COLUMNS = 4


cdef inline int32_t count_equal(const int32_t* a, const int32_t* b, Py_ssize_t n) noexcept nogil:
    cdef int32_t count = 0
    cdef Py_ssize_t i
    for i in range(n):
        count += a[i] == b[i]
    return count


cdef Py_ssize_t best_diagonal(const int32_t* train, Py_ssize_t n, const int32_t* test, Py_ssize_t m) noexcept nogil:
    cdef Py_ssize_t shift, best = 0
    for shift in range(n):
        if min(n - shift, m) > best:
            best = max(best, count_equal(train + shift, test, min(n - shift, m)))
    for shift in range(1, m):
        if min(m - shift, n) > best:
            best = max(best, count_equal(train, test + shift, min(m - shift, n)))
    return best


cdef Py_ssize_t shorten(
    const int32_t* train, Py_ssize_t n, const int32_t* test, Py_ssize_t m, unsigned char* in_test, int32_t* out
) noexcept nogil:
    """Copy `train` with stretches of places that `test` lacks cut short, which changes no score and no leftover.

    After a move to a new home, IGA takes very many rounds. This makes each of them cheap.
    """
    cdef Py_ssize_t i, idle = 0, length = 0
    for i in range(m):
        in_test[test[i]] = True
    for i in range(n):
        idle = (idle + 1) & (in_test[train[i]] - 1)  # Reset by a test symbol, without a branch.
        out[length] = train[i]
        length += idle <= IDLE_COLUMNS
    for i in range(m):
        in_test[test[i]] = False
    return length


def matched_symbols(
    const int32_t[::1] symbols,
    const int64_t[::1] offsets,
    const int64_t[::1] n_train,
    const int32_t[::1] n_places,
    const unsigned char[::1] wanted,
    Py_ssize_t max_words,
    int64_t[:, ::1] out,
):
    """Fill the `wanted` columns of `out` for each person who has both training and test symbols."""
    cdef Py_ssize_t most_train = 0, most_test = 0, most_places = 0, person, n, m
    for person in range(out.shape[0]):
        most_train, most_places = max(most_train, n_train[person]), max(most_places, n_places[person])
        most_test = max(most_test, offsets[person + 1] - offsets[person] - n_train[person])
    cdef bint aligns = wanted[GA] or wanted[IGA]
    cdef Aligner aligner = Aligner(most_train, most_test, most_places, max_words) if aligns else None
    cdef Automaton automaton = Automaton(most_test) if wanted[DR] else None
    cdef unsigned char[::1] in_test = np.zeros(most_places, np.uint8), carries = np.empty(most_train, np.uint8)
    cdef uint64_t[::1] masks = np.zeros(most_places * STRIP_WORDS, np.uint64)
    cdef int32_t[::1] shorter = np.empty(most_train, np.int32)
    cdef const int32_t* train
    cdef const int32_t* test
    with nogil:
        for person in range(out.shape[0]):
            n = n_train[person]
            m = offsets[person + 1] - offsets[person] - n
            if n == 0 or m == 0:
                continue
            train = &symbols[offsets[person]]
            test = train + n
            if wanted[DR]:
                out[person, DR] = automaton.longest_shared(test, m, train, n)
            if wanted[SR]:
                out[person, SR] = longest_subsequence(train, n, test, m, &masks[0], &carries[0])
            if wanted[ESR]:
                out[person, ESR] = best_diagonal(train, n, test, m)
            if aligns:
                aligner.load(&shorter[0], shorten(train, n, test, m, &in_test[0], &shorter[0]), n_places[person])
            if wanted[GA]:
                out[person, GA] = aligner.best_score(test, m)
            if wanted[IGA]:
                out[person, IGA] = aligner.iterated_score(test, m, NULL)


def self_transitions(const int32_t[::1] symbols, const int64_t[::1] offsets):
    cdef int64_t[::1] counts = np.zeros(len(offsets) - 1, np.int64)
    cdef Py_ssize_t person, start
    with nogil:
        for person in range(counts.shape[0]):
            start = offsets[person]
            if offsets[person + 1] - start > 1:
                counts[person] = count_equal(&symbols[start], &symbols[start + 1], offsets[person + 1] - start - 1)
    return counts.base
