"""Counts of symbols by context, and how well each prior on a context's distribution explains them.

`row_evidence` is the Dirichlet-multinomial marginal likelihood, and `merge_children` the recursion of Willems, Shtarkov
and Tjalkens (1995), The context-tree weighting method: basic properties. `recency_ranks` is move-to-front coding.
"""

from libc.math cimport exp, fabs, log, log1p
from libc.stdint cimport int32_t

import numpy as np

cdef enum:
    LANES = 16  # Concentrations that are worked on side by side.

cdef Py_ssize_t SAFE_POWER = 24  # A higher power could overflow, so it is taken in logarithms.


def tabulate(const Py_ssize_t[::1] rows, const Py_ssize_t[::1] symbols):
    """Number the distinct (row, symbol) pairs, called cells, row by row, by a counting sort.

    Returns each position's cell, and each cell's row and symbol.
    """
    cdef Py_ssize_t n = rows.shape[0], n_rows = 0, n_symbols = 0, n_cells = 0, i, t, known
    for t in range(n):
        n_rows, n_symbols = max(n_rows, rows[t] + 1), max(n_symbols, symbols[t] + 1)
    result = np.empty((3, n), np.intp)
    cdef Py_ssize_t[:, ::1] found = result
    cdef Py_ssize_t[::1] scratch = np.zeros(n + n_rows + 1 + n_symbols, np.intp)
    cdef Py_ssize_t* order = &scratch[0]
    cdef Py_ssize_t* slot = order + n
    cdef Py_ssize_t* latest = slot + n_rows + 1
    with nogil:
        for t in range(n):
            slot[rows[t] + 1] += 1
        for i in range(n_rows):
            slot[i + 1] += slot[i]
        for t in range(n):
            order[slot[rows[t]]] = t
            slot[rows[t]] += 1
        for i in range(n):
            t = order[i]
            known = latest[symbols[t]] - 1
            if known < 0 or found[1, known] != rows[t]:
                known, n_cells = n_cells, n_cells + 1
                found[1, known], found[2, known], latest[symbols[t]] = rows[t], symbols[t], n_cells
            found[0, t] = known
    return result[0], result[1, :n_cells], result[2, :n_cells]


def row_evidence(
    const Py_ssize_t[::1] cell_rows,
    const Py_ssize_t[::1] counts,
    const double[::1] base,
    const double[::1] concentrations,
    const double[::1] strengths,
):
    """For each row and prior, the log of the marginal likelihood over the likelihood under `base` itself.

    The priors are a Dirichlet around `base` for each concentration, then one favourite symbol for each strength.
    The concentrations must ascend.
    """
    cdef Py_ssize_t n_cells = counts.shape[0], n_dirichlet = concentrations.shape[0], first = 0, stop, total, row, k
    result = np.zeros((cell_rows[n_cells - 1] + 1, n_dirichlet + strengths.shape[0]))
    cdef double[:, ::1] evidence = result
    cdef double[::1] log_rest = np.log1p(np.negative(strengths))
    if n_dirichlet > LANES:
        raise ValueError("There are too many concentrations.")
    with nogil:
        while first < n_cells:
            row, stop, total = cell_rows[first], first, 0
            while stop < n_cells and cell_rows[stop] == row:
                total += counts[stop]
                stop += 1
            if total > 1:  # A lone symbol is as likely under every prior.
                dirichlet(&counts[first], &base[first], stop - first, concentrations, &evidence[row, 0])
                for k in range(strengths.shape[0]):
                    evidence[row, n_dirichlet + k] = total * log_rest[k] + favourite(
                        &counts[first], &base[first], stop - first, strengths[k] / (1 - strengths[k])
                    )
            first = stop
    return result


cdef inline void dirichlet(
    const Py_ssize_t* counts, const double* base, Py_ssize_t size, const double[::1] concentrations, double* logarithms
) noexcept nogil:
    """The Pólya urn as a running product, which is several times faster than log-gamma for small counts."""
    cdef double[LANES] alpha, above, below
    cdef double seen = 0, step
    cdef Py_ssize_t cell, repeat, k, n = concentrations.shape[0]
    for k in range(LANES):
        alpha[k], above[k], below[k] = concentrations[min(k, n - 1)], 1, 1
    for cell in range(size):
        step = 1 / base[cell]
        for repeat in range(counts[cell]):
            for k in range(LANES):
                above[k] *= alpha[k] + repeat * step
                below[k] *= alpha[k] + seen
            seen += 1
            if above[LANES - 1] + below[LANES - 1] > 1e250 or above[0] < 1e-250 * max(below[0], 1):
                for k in range(LANES):
                    if k < n:
                        logarithms[k] += log(above[k] / below[k])
                    above[k] = below[k] = 1
    for k in range(n):
        logarithms[k] += log(above[k] / below[k])


cdef inline double favourite(
    const Py_ssize_t* counts, const double* base, Py_ssize_t size, double odds
) noexcept nogil:
    """log Σ centre × (1 + odds / centre) ^ count over every symbol that could be the favourite."""
    cdef double total = 1, logarithm, gain, term
    cdef Py_ssize_t cell, repeat
    for cell in range(size):
        gain = 1 + odds / base[cell]
        if counts[cell] < SAFE_POWER:
            term = base[cell]
            for repeat in range(counts[cell]):
                term *= gain
            total += term - base[cell]
    logarithm = log(total)
    for cell in range(size):
        if counts[cell] >= SAFE_POWER:
            gain = counts[cell] * log1p(odds / base[cell])
            logarithm = log_sum(logarithm, log(base[cell]) + gain + log1p(-exp(-gain)))
    return logarithm


cdef inline double log_sum(double a, double b) noexcept nogil:
    return max(a, b) + log1p(exp(-fabs(a - b)))


def merge_children(
    const double[:, ::1] own, const double[:, ::1] children, const Py_ssize_t[::1] parents, double split
):
    """One step up a context tree: each row's evidence if it is split, and averaged over stopping and splitting."""
    if_split, averaged = np.zeros((2, own.shape[0], own.shape[1]))
    cdef double[:, ::1] below = if_split, mixed = averaged
    cdef double log_split = log(split), log_stop = log1p(-split)
    cdef Py_ssize_t row, k
    with nogil:
        for row in range(children.shape[0]):
            for k in range(own.shape[1]):
                below[parents[row], k] += children[row, k]
        for row in range(own.shape[0]):
            for k in range(own.shape[1]):
                if own[row, k] == below[row, k]:
                    mixed[row, k] = own[row, k]
                else:
                    mixed[row, k] = log_sum(log_stop + own[row, k], log_split + below[row, k])
    return if_split, averaged


def recency_ranks(const Py_ssize_t[::1] symbols, Py_ssize_t[::1] queue):
    """Each symbol's position in `queue`, to whose front it then moves."""
    result = np.empty(symbols.shape[0], np.intp)
    cdef Py_ssize_t[::1] ranks = result
    cdef Py_ssize_t t, rank, displaced
    with nogil:
        for t in range(symbols.shape[0]):
            rank, displaced, queue[0] = 0, queue[0], symbols[t]
            while displaced != symbols[t]:
                rank += 1
                displaced, queue[rank] = queue[rank], displaced
            ranks[t] = rank
    return result


def matches_by_lag(const int32_t[::1] targets, const int32_t[::1] symbols, Py_ssize_t longest):
    """For each lag up to `longest`, how often a target equals the symbol that many steps before it."""
    result = np.zeros(longest + 1)
    cdef double[::1] matches = result
    cdef Py_ssize_t lag, t
    cdef int32_t count
    with nogil:
        for lag in range(1, longest + 1):
            count = 0
            for t in range(lag, symbols.shape[0]):
                count += targets[t] == symbols[t - lag]
            matches[lag] = count
    return result
