"""Slow, literal readings of the definitions, and seeded sequences to try them on."""

import numpy as np
import pandas as pd


def random_sequence(rng, length, n_places=None):
    """Independent, sticky or periodic with slips: the last two are full of long and overlapping matches."""
    n_places = n_places or int(rng.choice([1, 2, 3, 5, 25, 200]))
    symbols = rng.integers(0, n_places, length)
    kind = rng.integers(3)
    if kind == 1:
        symbols = symbols[np.cumsum(rng.random(length) < rng.choice([0.05, 0.3])) - 1]
    elif kind == 2:
        symbols = np.where(rng.random(length) < 0.05, symbols, np.resize(symbols[: rng.integers(1, 12)], length))
    return symbols.tolist()


def frame_of(sequences):
    return pd.DataFrame(
        [(user, place) for user, sequence in sequences.items() for place in sequence], columns=["user", "place"]
    )


def match_lengths(symbols):
    text, lambdas = "".join(map(chr, symbols)), []
    for start in range(len(text)):
        length = 1
        while start + length <= len(text) and text[start : start + length] in text[:start]:
            length += 1
        lambdas.append(length)
    return lambdas


def dr(train, test):
    text, pattern = "".join(map(chr, train)), "".join(map(chr, test))
    return max(j - i for i in range(len(test)) for j in range(i, len(test) + 1) if pattern[i:j] in text)


def subsequence_matrix(train, test):
    scores = [[0] * (len(train) + 1)]
    for symbol in test:
        above, row = scores[-1], [0]
        for j, other in enumerate(train):
            row.append(above[j] + 1 if symbol == other else max(above[j + 1], row[j]))
        scores.append(row)
    return np.array(scores)


def esr(train, test):
    equal = np.equal.outer(test, train)
    return max(np.trace(equal, offset) for offset in range(-len(test), len(train)))


def alignment_matrix(train, test):
    scores = [[0] * (len(train) + 1)]
    column_best = [0] * (len(train) + 1)
    for symbol in test:
        above, row, row_best = scores[-1], [0], 0
        for j, other in enumerate(train):
            row.append(max(above[j] + (1 if symbol == other else -1), row_best - 1, column_best[j + 1] - 1))
            row_best, column_best[j + 1] = max(row_best, row[-1]), max(column_best[j + 1], row[-1])
        scores.append(row)
    return np.array(scores)


def align(train, test):
    """The best score, and the training position opposite each test symbol (-1 for none), by the tie rule."""
    scores, m, n = alignment_matrix(train, test), len(test), len(train)
    ends = [(m, j) for j in range(n + 1)] + [(i, n) for i in range(m + 1)]
    best, i, j = max((scores[end], *end) for end in ends)
    partners = [-1] * m
    while i and j:
        here = scores[i, j]
        if scores[i - 1, j - 1] + (1 if test[i - 1] == train[j - 1] else -1) == here:
            i, j = i - 1, j - 1
            partners[i] = j
        elif here + 1 in scores[i, :j]:
            j = np.flatnonzero(scores[i, :j] == here + 1)[-1]
        else:
            i = np.flatnonzero(scores[:i, j] == here + 1)[-1]
    return best, partners


def iga(train, test):
    """The summed gains, which are already in transitions."""
    score, partners = align(train, test)
    if score <= 1:
        return 0
    runs = [[]]
    for symbol, partner in zip(test, partners, strict=True):
        if partner < 0:
            runs[-1].append(symbol)
        else:
            runs.append([])
    return score - 1 + sum(iga(train, run) for run in runs if len(run) >= 2)


def repeatability(train, test):
    counts = dr(train, test), subsequence_matrix(train, test)[-1, -1], esr(train, test), align(train, test)[0]
    return (*(max(k - 1, 0) / (len(test) - 1) for k in counts), iga(train, test) / (len(test) - 1))
