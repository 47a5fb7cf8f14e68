"""Markov chains that go on counting after the split, and can forget.

Each order is smoothed towards the one below, as in the hierarchical Dirichlet model of MacKay and Peto (1995):

    P_k(x) = (C(context, x) + smoothing P_{k-1}(x)) / (C(context) + smoothing).

With whole counts and a smoothing of 1, this ranks places exactly as backing off does. To make counts halve every
`half_life` rows, each new row counts for more than the last, which spares multiplying all the old ones.

Only the most visited places, and those that have followed the last one, can be the likeliest. No other is looked at.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from nextplace.predictors._ranking cimport rise

cdef enum:
    NONE = -1

cdef double RESCALE_AT = 1e100

# An n-gram in a trie. Place p on its own is node p + 1; longer n-grams are found by walking their parent's children.
cdef struct Node:
    int32_t place
    int32_t child
    int32_t sibling
    double count
    double total  # The sum of the children's counts.


cdef inline int32_t child_of(Node* nodes, int32_t* n_nodes, int32_t parent, int32_t place) noexcept nogil:
    """Find the node, or add it."""
    cdef int32_t node = nodes[parent].child
    while node != NONE and nodes[node].place != place:
        node = nodes[node].sibling
    if node == NONE:
        node, n_nodes[0] = n_nodes[0], n_nodes[0] + 1
        nodes[node] = Node(place, NONE, nodes[parent].child, 0, 0)
        nodes[parent].child = node
    return node


cdef inline void estimate(
    const Node* nodes, const int32_t* contexts, int order, double smoothing, int32_t* places, int32_t size, double* p
) noexcept nogil:
    """Turn `p`, of order 0, into the probability of each of these `places`."""
    cdef double total
    cdef int32_t k, node
    cdef int length
    for length in range(1, order + 1):
        total = nodes[contexts[length]].total + smoothing
        for k in range(size):
            p[places[k]] *= smoothing / total
        node = nodes[contexts[length]].child
        while node != NONE:
            p[nodes[node].place] += nodes[node].count / total
            node = nodes[node].sibling


def answer(
    const int32_t[::1] symbols,
    const int64_t[::1] offsets,
    const int64_t[::1] target_offsets,
    const int64_t[::1] targets,
    int order,
    double half_life,
    double smoothing,
    bint repeats,
    int32_t[:, ::1] lists,
    float[:, ::1] listed,
):
    """List places, and their probabilities, for the targets of a run of people."""
    cdef Py_ssize_t longest = np.diff(offsets).max(initial=0), person, out, t
    cdef int32_t most_places = np.max(symbols[offsets[0] : offsets[offsets.shape[0] - 1]], initial=0) + 1
    cdef uint8_t[::1] memory = np.empty((1 + most_places + order * longest) * sizeof(Node), np.uint8)
    cdef Node* nodes = <Node*>&memory[0]
    cdef int32_t[::1] contexts = np.empty(order + 2, np.int32)  # Item k is the node of the last k places.
    cdef double[::1] p = np.zeros(most_places), visits = np.empty(most_places)
    cdef int32_t depth = lists.shape[1], n_leaders = depth + 1  # One of them may be barred.
    cdef int32_t[::1] leaders = np.empty(n_leaders, np.int32), shortlist = np.empty(most_places, np.int32)
    cdef int64_t[::1] shortlisted_for = np.full(most_places, NONE, np.int64)
    cdef double weight, all_visits, total, growth = 2 ** (1 / half_life)
    cdef int32_t place, node, n_nodes, n_seen, slot, size
    cdef int length, n_contexts
    with nogil:
        for person in range(offsets.shape[0] - 1):
            t, weight, n_nodes, n_seen, n_contexts = offsets[person], 1, most_places + 1, 0, 0
            all_visits = 0
            for out in range(target_offsets[person], target_offsets[person + 1]):
                while t < targets[out]:
                    place, t, slot = symbols[t], t + 1, 0
                    while slot < min(n_seen, n_leaders) and leaders[slot] != place:
                        slot += 1
                    if place == n_seen:
                        nodes[place + 1], visits[place], n_seen = Node(place, NONE, NONE, 0, 0), 0, n_seen + 1
                    visits[place] += weight
                    all_visits += weight
                    rise(&visits[0], place, &leaders[0], slot, n_leaders)
                    for length in range(n_contexts, 0, -1):
                        node = child_of(nodes, &n_nodes, contexts[length], place)
                        nodes[node].count += weight
                        nodes[contexts[length]].total += weight
                        contexts[length + 1] = node
                    contexts[1], n_contexts, weight = place + 1, min(n_contexts + 1, order), weight * growth
                    if weight > RESCALE_AT:
                        for node in range(1, n_nodes):
                            if node <= n_seen or node > most_places:
                                nodes[node].count /= weight
                                nodes[node].total /= weight
                        for place in range(n_seen):
                            visits[place] /= weight
                        all_visits, weight = all_visits / weight, 1

                total, size = all_visits + smoothing * weight, 0
                if not repeats:  # The present place is barred.
                    total, shortlisted_for[symbols[t - 1]] = total - visits[symbols[t - 1]], out
                slot, node = 0, nodes[contexts[1]].child if n_contexts else NONE
                while slot < min(n_seen, n_leaders) or node != NONE:
                    if slot < min(n_seen, n_leaders):
                        place, slot = leaders[slot], slot + 1
                    else:
                        place, node = nodes[node].place, nodes[node].sibling
                    if shortlisted_for[place] != out:
                        shortlisted_for[place], shortlist[size], p[place] = out, place, visits[place] / total
                        size += 1
                estimate(nodes, &contexts[0], n_contexts, smoothing * weight, &shortlist[0], size, &p[0])
                for slot in range(size):
                    rise(&p[0], shortlist[slot], &lists[out, 0], min(slot, depth), depth)
                for slot in range(min(size, depth)):
                    listed[out, slot] = p[lists[out, slot]]
