"""The passes over every row that number labels, find their runs and group their rows. Each takes linear time."""

from libc.stdint cimport INT64_MAX, int8_t, int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

import numpy as np

ctypedef fused code_t:
    int8_t
    int16_t
    int32_t
    int64_t

ctypedef fused key_t:
    int64_t
    double

cdef enum:
    GAP = -1
    UNSEEN = -2
    BLOCK = 32  # Inside a long run, this many labels are compared at once.

cdef extern from *:
    bint unlikely(bint) noexcept nogil


def renumber(
    const code_t[::1] codes,
    Py_ssize_t n_codes,
    const int64_t[::1] bounds,
    int32_t[::1] symbols,
    int32_t[::1] n_places,
    int64_t[::1] n_gaps,
):
    """Number each person's `codes`, which lie in [GAP, n_codes), as they first appear, into `symbols`.

    Both arrays begin at row `bounds[0]`. Returns the last person's distinct codes. `symbol_of` is a direct-address
    table, and its inverse `code_of` lets it be cleared between people at the cost of their own places only.
    """
    cdef int32_t[:, ::1] memory = np.empty((2, n_codes + 2), np.int32)
    cdef int32_t* symbol_of = &memory[0, 1]
    cdef int32_t* code_of = &memory[1, 0]
    cdef Py_ssize_t person, i, first, stop, n_missing
    cdef int32_t symbol, n = 0, any_bits
    with nogil:
        symbol_of[GAP] = GAP
        for i in range(n_codes):
            symbol_of[i] = UNSEEN
        for person in range(n_places.shape[0]):
            first, stop = bounds[person] - bounds[0], bounds[person + 1] - bounds[0]
            n = any_bits = n_missing = 0
            for i in range(first, stop):
                symbol = symbol_of[codes[i]]
                if unlikely(symbol == UNSEEN):
                    symbol = symbol_of[codes[i]] = n
                    code_of[n] = codes[i]
                    n += 1
                symbols[i] = symbol
                any_bits |= symbol
            for i in range(n):
                symbol_of[code_of[i]] = UNSEEN
            if any_bits < 0:  # Only a gap has the sign bit.
                for i in range(first, stop):
                    n_missing += symbols[i] == GAP
            n_places[person], n_gaps[person] = n, n_missing
    return memory.base[1, :n]


def close_gaps(int32_t[::1] symbols):
    """Move the known symbols to the front, and return that part."""
    cdef Py_ssize_t i, n_kept = 0
    cdef int32_t symbol
    with nogil:
        for i in range(symbols.shape[0]):
            symbol = symbols[n_kept] = symbols[i]
            n_kept += symbol != GAP
    return symbols.base[:n_kept]


def count_rows(const int32_t[::1] codes, const int64_t[:] lengths, int64_t[::1] counts):
    cdef Py_ssize_t run
    with nogil:
        for run in range(codes.shape[0]):
            counts[codes[run]] += lengths[run]


def group_rows(
    code_t[::1] out, const int32_t[::1] codes, const int64_t[:] lengths, int64_t[::1] cursors, const code_t[::1] values
):
    """A stable counting sort: each run's `values`, or if None its row numbers, go to its code's cursor, which moves."""
    cdef int64_t run, i, at, row = 0
    with nogil:
        for run in range(codes.shape[0]):
            at = cursors[codes[run]]
            cursors[codes[run]] = at + lengths[run]
            i = row + lengths[run]
            while row < i:
                out[at] = row if values is None else values[row]
                at, row = at + 1, row + 1


def step_range(const key_t[::1] keys, const int32_t[::1] codes, const int64_t[:] lengths, int64_t[::1] last_rows):
    """The least and greatest rise in `keys` from a label's row to its next: () if there is no next, None after a fall.

    `last_rows` starts at -1 for each label.
    """
    cdef Py_ssize_t run, row = 0, stop, before
    cdef key_t least = <key_t>INT64_MAX, step = -1, greatest = -1
    with nogil:
        for run in range(codes.shape[0]):
            stop, before = row + lengths[run], last_rows[codes[run]]
            last_rows[codes[run]] = stop - 1
            if before < 0:
                before, row = row, row + 1
            while row < stop:
                if unlikely(keys[row] - keys[before] != step or step < 0):
                    step = keys[row] - keys[before]
                    if not (step >= 0 and keys[row] >= keys[before]):  # Either alone is fooled by an overflow.
                        with gil:
                            return None
                    least, greatest = min(least, step), max(greatest, step)
                row += 1
                while row < stop and keys[row] - keys[row - 1] == step:
                    row += 1
                before = row - 1
    return (least, greatest) if least <= greatest else ()


def number_runs(const code_t[::1] labels):
    """`run_bounds` of whole numbers."""
    cdef Py_ssize_t i, block = 1, n = labels.shape[0], n_runs = 1
    cdef int64_t[::1] bounds = np.empty(n + 1, np.int64)
    with nogil:
        while block < n:
            if block + BLOCK > n or memcmp(&labels[block - 1], &labels[block], BLOCK * sizeof(code_t)):
                for i in range(block, min(block + BLOCK, n)):
                    bounds[n_runs] = i  # Written always and kept only at a change, which saves a branch.
                    n_runs += labels[i] != labels[i - 1]
            block += BLOCK
        bounds[0], bounds[n_runs] = 0, n
    return bounds.base[: n_runs + 1]


cdef inline bint all_equal(const uint8_t* text, const int64_t* offsets) noexcept nogil:
    """Whether BLOCK + 1 strings are the same: they are if they have one length, and shifting by it changes nothing."""
    cdef int64_t length = offsets[1] - offsets[0], uneven = 0
    cdef Py_ssize_t i
    if memcmp(text + offsets[0], text + offsets[1], offsets[BLOCK + 1] - offsets[1]):
        return False
    for i in range(1, BLOCK + 1):
        uneven |= offsets[i + 1] - offsets[i] - length
    return uneven == 0


cdef inline bint strings_differ(const uint8_t* text, int64_t first, int64_t second, int64_t end) noexcept nogil:
    """Compare two neighbours backwards, eight little-endian bytes at a time, and shift out what precedes them."""
    cdef uint64_t a, b, difference = 0
    cdef int64_t rest = end - second
    if first < 8:  # Nothing precedes the buffer.
        return rest != second - first or memcmp(text + first, text + second, rest) != 0
    while rest > 0:
        memcpy(&a, text + first + rest - 8, 8)
        memcpy(&b, text + second + rest - 8, 8)
        difference |= (a ^ b) >> 8 * max(8 - rest, 0)
        rest -= 8
    return (difference != 0) | (end - second != second - first)


def text_runs(const uint8_t[::1] text, const int64_t[::1] offsets):
    """`run_bounds` of an Arrow array, whose string i is `text[offsets[i]:offsets[i + 1]]`."""
    cdef Py_ssize_t i, block = 1, n = offsets.shape[0] - 1, n_runs = 1
    cdef int64_t[::1] bounds = np.empty(n + 1, np.int64)
    cdef const uint8_t* data = &text[0] if len(text) else <const uint8_t*>b""
    with nogil:
        while block < n:
            if block + BLOCK > n or not all_equal(data, &offsets[block - 1]):
                for i in range(block, min(block + BLOCK, n)):
                    bounds[n_runs] = i
                    n_runs += strings_differ(data, offsets[i - 1], offsets[i], offsets[i + 1])
            block += BLOCK
        bounds[0], bounds[n_runs] = 0, n
    return bounds.base[: n_runs + 1]
