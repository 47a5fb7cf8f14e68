"""Lempel-Ziv matches of a long sequence, whose automaton would not fit in the processor's cache.

Suffixes are sorted by induction (SA-IS), in linear time. Its reads do not wait on one another, as the automaton's do.
"""

from libc.stdint cimport int32_t

import numpy as np


cdef struct Match:
    int32_t length
    int32_t source


cdef struct Branch:
    int32_t depth  # the length of the prefix that its suffixes share
    int32_t earliest
    int32_t first_waiting


cdef inline bint is_valley(const int32_t* keys, Py_ssize_t i) noexcept nogil:
    return keys[i] & ~keys[i - 1] & 1


cdef int32_t[::1] induce(const int32_t[::1] keys, const int32_t[::1] bounds, const int32_t[::1] valleys):
    """Order every suffix, given the order of those that start at valleys."""
    cdef Py_ssize_t i, j, n = keys.shape[0] - 1
    cdef int32_t[::1] order = np.zeros(n, np.int32)
    cdef int32_t[::1] heads = np.array(bounds), seeds = np.array(bounds[1:]), tails = np.array(bounds[1:])
    with nogil:
        for i in reversed(range(valleys.shape[0])):
            seeds[keys[valleys[i]]] -= 1
            order[seeds[keys[valleys[i]]]] = valleys[i]
        for i in range(-1, n):
            j = (order[i] if i >= 0 else n) - 1
            if j >= 0 and not keys[j] & 1:
                order[heads[keys[j]]] = j
                heads[keys[j]] += 1
        for i in reversed(range(n)):
            j = order[i] - 1
            if j >= 0 and keys[j] & 1:
                tails[keys[j]] -= 1
                order[tails[keys[j]]] = j
    return order


cdef int32_t[::1] suffix_array(const int32_t[::1] symbols):
    cdef Py_ssize_t i, j, step, n = symbols.shape[0], n_valleys = 0, previous = n
    cdef int32_t name = -1
    # A key is twice the symbol, plus 1 if its suffix sorts before the next one. A valley is the first of such a run.
    cdef int32_t[::1] keys = np.empty(n + 1, np.int32), valleys = np.empty(n // 2 + 1, np.int32), order
    cdef int32_t[::1] bounds = np.zeros(2 * np.max(symbols) + 3, np.int32), names = np.empty(n // 2 + 1, np.int32)
    with nogil:
        keys[n] = -2
        for i in reversed(range(n)):
            keys[i] = 2 * symbols[i] + (2 * symbols[i] < keys[i + 1])
            bounds[keys[i] + 1] += 1
        for i in range(1, bounds.shape[0]):
            bounds[i] += bounds[i - 1]
        for i in range(1, n):
            valleys[n_valleys] = i
            n_valleys += is_valley(&keys[0], i)
    order = induce(keys, bounds, valleys[:n_valleys])
    if n_valleys < 2:
        return order
    with nogil:  # That sorted the stretches from each valley to the next. Their ranks make a shorter problem.
        j = 0
        for i in range(n):
            order[j] = order[i]
            j += order[i] > 0 and is_valley(&keys[0], order[i])
        for i in range(n_valleys):
            j, step = order[i], 0
            while keys[j + step] == keys[previous + step] and not (step and is_valley(&keys[0], j + step)):
                step += 1
            name += keys[j + step] != keys[previous + step]
            names[j // 2], previous = name, j
        for i in range(n_valleys):
            names[i] = names[valleys[i] // 2]
    if name + 1 < n_valleys:
        order = suffix_array(names[:n_valleys])
        for i in range(n_valleys):
            order[i] = valleys[order[i]]
    return induce(keys, bounds, order[:n_valleys])


def match_lengths(const int32_t[::1] symbols):
    """The lambdas of one or more symbols, which are numbered from 0."""
    cdef Py_ssize_t i, j, n = symbols.shape[0], n_waiting = 0, length = 0
    cdef int32_t[::1] order = suffix_array(symbols), shared = np.empty(n, np.int32), depths = np.empty(n, np.int32)
    cdef int32_t[::1] waiting = np.empty(n, np.int32)
    cdef int32_t[:, ::1] match_memory = np.empty((n, 2), np.int32), branch_memory = np.empty((n + 1, 3), np.int32)
    cdef Match* matches = <Match*>&match_memory[0, 0]
    cdef Branch* top = <Branch*>&branch_memory[0, 0]
    cdef int32_t depth, earliest
    cdef Match match
    with nogil:
        # How much each suffix shares with the next in order. That falls by at most 1 from one position to the next.
        for i in range(n):
            shared[order[i]] = order[i + 1] if i + 1 < n else n
        for i in range(n):
            j = shared[i]
            length = max(length - 1, 0) if j < n else 0
            while max(i, j) + length < n and symbols[i + length] == symbols[j + length]:
                length += 1
            shared[i] = length
        for i in range(n):
            depths[i] = shared[order[i]]
        depths[n - 1] = -1

        # A suffix's longest match, overlapping or not, ends at the deepest branch that holds an earlier suffix.
        top[0], matches[0] = Branch(-1, 0, 0), Match(0, 0)
        for i in range(n):
            earliest, depth = order[i], depths[i]
            while top.depth >= depth and top.depth >= 0:
                waiting[n_waiting] = max(earliest, top.earliest)
                n_waiting += 1
                earliest = top.earliest = min(earliest, top.earliest)
                if top.depth == depth:
                    break
                while n_waiting > top.first_waiting:
                    n_waiting -= 1
                    matches[waiting[n_waiting]] = Match(top.depth, earliest)
                top -= 1
            if top.depth < depth:
                top += 1
                top[0] = Branch(depth, earliest, n_waiting)

        # A match that overlaps is cut short, and then its source's own match, from further back, may be longer.
        for i in range(n):
            match, length = matches[i], 0
            while match.length > i - match.source:
                match, length = matches[match.source], i - match.source
            shared[i] = max(length, match.length) + 1
    return shared.base
