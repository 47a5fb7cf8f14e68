"""Markov chains that back off, on a tree of the patterns in the training sequence."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

cdef enum:
    NONE = -1
    ROOT = 0

# A pattern. Its children are the pattern followed by one more place. Place p on its own is node p + 1.
cdef struct Node:
    int32_t place
    int32_t parent
    int32_t count
    int32_t child
    int32_t sibling
    int32_t shorter  # The same pattern without its oldest place.
    int32_t best     # The likeliest child, found when first needed.
    int32_t total    # The sum of the children's counts, found with it.

# An open-addressed hash table from a parent and a place to their node.
cdef struct Index:
    int32_t* slots
    int bits

cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL


cdef inline uint64_t scramble(uint64_t x) noexcept nogil:
    """SplitMix64's finaliser, so that a draw depends only on the seed, the training sequence and the position."""
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


cdef inline int32_t* slot_of(Index index, const Node* nodes, int32_t parent, int32_t place) noexcept nogil:
    """Where the index holds the child of `parent` for `place`, or would hold it if it is `NONE`."""
    cdef uint64_t slot = ((<uint64_t>parent << 32 | <uint64_t>place) * GOLDEN) >> (64 - index.bits)
    cdef int32_t node = index.slots[slot]
    while node != NONE and (nodes[node].parent != parent or nodes[node].place != place):
        slot = (slot + 1) & ((<uint64_t>1 << index.bits) - 1)
        node = index.slots[slot]
    return &index.slots[slot]


cdef inline int32_t find(Index index, const Node* nodes, int32_t parent, int32_t place) noexcept nogil:
    return place + 1 if parent == ROOT else slot_of(index, nodes, parent, place)[0]


cdef inline int index_bits(Py_ssize_t n_train, int order) noexcept nogil:
    """Enough for the index to stay at most half full."""
    cdef int bits = 1
    while <Py_ssize_t>1 << bits < 2 * n_train * order:
        bits += 1
    return bits


cdef inline void attach(Node* nodes, int32_t node, int32_t parent, int32_t place, int32_t shorter) noexcept nogil:
    nodes[node] = Node(place, parent, 0, NONE, nodes[parent].child, shorter, NONE, 0)
    nodes[parent].child = node


cdef inline bint beats(const Node* nodes, int32_t a, int32_t b) noexcept nogil:
    """Equal counts are settled by ever shorter contexts, and last by which place was seen first."""
    while nodes[a].count == nodes[b].count:
        if nodes[a].shorter == ROOT:
            return a < b
        a, b = nodes[a].shorter, nodes[b].shorter
    return nodes[a].count > nodes[b].count


cdef int32_t grow(
    Index index, Node* nodes, const int32_t* places, Py_ssize_t n_train, int32_t n_known, int order, int32_t* contexts
) noexcept nogil:
    """Count the patterns of up to `order + 1` places. Returns the longest context at the end of training."""
    cdef Py_ssize_t t
    cdef int32_t place, node, parent, shorter, n_nodes = n_known + 1
    cdef int32_t* slot
    cdef int length
    memset(index.slots, NONE, sizeof(int32_t) << index.bits)
    nodes[ROOT] = Node(NONE, NONE, 0, NONE, NONE, NONE, NONE, 0)
    for place in range(n_known):
        attach(nodes, place + 1, ROOT, place, ROOT)
    contexts[0] = ROOT
    for t in range(n_train):
        place = places[t]
        shorter = place + 1
        nodes[shorter].count += 1
        for length in range(1, min(order, t) + 1):
            parent = contexts[length]
            slot = slot_of(index, nodes, parent, place)
            if slot[0] == NONE:
                attach(nodes, n_nodes, parent, place, shorter)
                slot[0] = n_nodes
                n_nodes += 1
            node = slot[0]
            nodes[node].count += 1
            contexts[length], shorter = shorter, node
        if t < order:
            contexts[t + 1] = shorter
    return contexts[min(order, n_train)]


cdef void summarise(Node* nodes, int32_t context) noexcept nogil:
    cdef int32_t node = nodes[context].child
    nodes[context].best = node
    while node != NONE:
        nodes[context].total += nodes[node].count
        if beats(nodes, node, nodes[context].best):
            nodes[context].best = node
        node = nodes[node].sibling


cdef int32_t draw(const Node* nodes, int32_t context, uint64_t random) noexcept nogil:
    cdef int64_t left = ((random >> 32) * <uint64_t>nodes[context].total) >> 32
    cdef int32_t node = nodes[context].child
    while left >= nodes[node].count:
        left -= nodes[node].count
        node = nodes[node].sibling
    return nodes[node].place


cdef int32_t rank_of(
    Index index, const Node* nodes, int32_t context, int32_t truth, int64_t* counted, int64_t stamp
) noexcept nogil:
    """Every place that followed a longer context ranks ahead of those that followed only a shorter one."""
    cdef int32_t node, own = NONE, rank = 1
    while own == NONE:
        own = find(index, nodes, context, truth)
        node = nodes[context].child
        while node != NONE:
            if counted[nodes[node].place] != stamp and (own == NONE or beats(nodes, node, own)):
                counted[nodes[node].place] = stamp
                rank += 1
            node = nodes[node].sibling
        context = nodes[context].shorter
    return rank


cdef int32_t advance(Index index, const Node* nodes, int32_t context, int32_t place) noexcept nogil:
    """The longest known pattern that ends in `place`, a training place, after `context`."""
    cdef int32_t node = NONE
    while node == NONE:
        node, context = find(index, nodes, context, place), nodes[context].shorter
    return node


def forecast(
    const int32_t[::1] symbols,
    const int64_t[::1] offsets,
    const int64_t[::1] n_train,
    const int64_t[::1] target_offsets,
    int order,
    uint64_t seed,
    int32_t[::1] guess,
    int32_t[::1] rank,
    int32_t[::1] drawn,
):
    """Fill in the targets of a run of people. The rank of a place unseen in training is left as it is."""
    cdef Py_ssize_t person, t, out, longest = 1
    cdef const int32_t* places
    cdef int32_t context, n_known, truth
    cdef uint64_t stream
    for person in range(n_train.shape[0]):
        longest = max(longest, n_train[person])
    cdef Node* nodes = <Node*>malloc((longest * (order + 1) + 1) * sizeof(Node))
    cdef int64_t* counted = <int64_t*>malloc(longest * sizeof(int64_t))
    cdef int32_t* contexts = <int32_t*>malloc((order + 1) * sizeof(int32_t))
    cdef Index index = Index(<int32_t*>malloc(sizeof(int32_t) << index_bits(longest, order)), 0)
    try:
        if not (nodes and counted and contexts and index.slots):
            raise MemoryError
        with nogil:
            for person in range(n_train.shape[0]):
                out = target_offsets[person]
                if out == target_offsets[person + 1]:
                    continue
                places = &symbols[offsets[person]]
                n_known, stream = 0, scramble(seed)
                for t in range(n_train[person]):
                    n_known = max(n_known, places[t] + 1)
                    stream = stream * 0x100000001B3ULL + <uint64_t>places[t] + 1
                for t in range(n_known):
                    counted[t] = NONE
                index.bits = index_bits(n_train[person], order)
                context = grow(index, nodes, places, n_train[person], n_known, order, contexts)
                for t in range(n_train[person], offsets[person + 1] - offsets[person]):
                    while nodes[context].child == NONE:
                        context = nodes[context].shorter
                    if nodes[context].best == NONE:
                        summarise(nodes, context)
                    guess[out] = nodes[nodes[context].best].place
                    stream += GOLDEN
                    drawn[out] = draw(nodes, context, scramble(stream))
                    truth = places[t]
                    if truth < n_known:
                        rank[out] = 1 if truth == guess[out] else rank_of(index, nodes, context, truth, counted, t)
                        context = advance(index, nodes, context, truth)
                    else:
                        context = ROOT
                    out += 1
    finally:
        free(nodes)
        free(counted)
        free(contexts)
        free(index.slots)
