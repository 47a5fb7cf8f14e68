"""One repeatability metric for every kind of sequence, joining what ESR and IGA each see."""

import numpy as np
from numpy.typing import NDArray

from nextplace.measures._merged import support
from nextplace.parallel import map_blocks
from nextplace.sequences.population import Population
from nextplace.sequences.split import MIN_LENGTH, WINDOW, train_length

AGREES = np.arange(2**WINDOW)[:, None] >> np.arange(WINDOW) & 1
WEIGHTS = np.exp(AGREES @ (3 / np.arange(1, WINDOW + 1))).astype(np.float32)


def merged_scores(population: Population) -> NDArray[np.float64]:
    """Each person's merged score in [0, 1], or NaN under 30 symbols. Time is O(training length × test length)."""
    scores, n_train = np.full(len(population), np.nan), train_length(population.lengths)
    scored = population.lengths >= MIN_LENGTH

    def score(first: int, stop: int) -> None:
        for person in first + np.flatnonzero(scored[first:stop]):
            share = support(population.sequence(person), n_train[person], WEIGHTS)
            scores[person] = np.mean(share**3 / (share**3 + (1 - share) ** 3))

    map_blocks(score, population.offsets)
    return scores
