"""Fits the weights from which the pattern predictor starts, and how far people differ in them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from nextplace.predictors.pattern.predictor import Pattern
from nextplace.predictors.pattern.weights import PRIOR, Prior
from nextplace.predictors.splits import prepare
from nextplace.predictors.task import Task

FROZEN_AT = (0.2, 0.4, 0.6, 0.8)
HORIZON = 0.2
RIDGE = 10.0
NEWTON_STEPS = 15
LONGEST_STEP = 0.6
SETTLED_STEP = 1e-4  # The next would be about its square.
SPREAD_ROUNDS = 30
FIRST_SPREAD = 0.3

Floats = NDArray[np.float64]


class Choices(NamedTuple):
    """One person's answers to one question: a row of evidence for each option, `sizes` options to each choice."""

    evidence: Floats
    chosen: NDArray[np.bool_]
    sizes: NDArray[np.int64]


def fit_prior(populations: Iterable[pd.DataFrame]) -> Prior:
    """The most likely starting weights for these frames of sequences, with each weight's spread between people.

    Each sequence is frozen at several points and predicted for a further fifth of its length. All of it is used, so
    never report accuracy on these people. Kinds of sequence that are absent keep the built-in weights.
    """
    answers = defaultdict(list)
    for seqs in populations:
        task = prepare(seqs, [Pattern()]).task
        for index in np.flatnonzero(task.n_targets).tolist():
            for key, choices in _choices(task.block(index, index + 1)):
                answers[key].append(choices)
    prior = Prior(PRIOR.leave.copy(), PRIOR.where.copy())
    for (question, kind), people in answers.items():
        mean = _pooled_weights(Choices(*map(np.concatenate, zip(*people, strict=True))))
        getattr(prior, question)[kind] = mean, _spread(people, mean)
    return prior


def _choices(person: Task) -> Iterator[tuple[tuple[str, int], Choices]]:
    options: dict[tuple[str, int], list[tuple[ArrayLike, ...]]] = defaultdict(list)
    length = len(person.symbols)
    for share in FROZEN_AT:
        n_train, stop = int(share * length), int((share + HORIZON) * length)
        for now, reasons in zip(range(n_train, stop), Pattern().reasons(person, n_train), strict=False):
            current, truth, kind = person.symbols[now - 1], person.symbols[now], reasons.sequence_kind
            places = np.arange(len(reasons.where_evidence))
            if not reasons.restless:
                stay_or_leave = np.outer([0, 1], reasons.leave_evidence)
                options["leave", kind].append((stay_or_leave, [truth == current, truth != current], [2]))
                places = places[places != current]
            if truth in places:
                options["where", kind].append((reasons.where_evidence[places], places == truth, [len(places)]))
    return ((key, Choices(*map(np.concatenate, zip(*rows, strict=True)))) for key, rows in options.items())


def _gradient_and_curvature(choices: Choices, weights: Floats) -> tuple[Floats, Floats]:
    """The gradient and the negated Hessian of the conditional logit's log-likelihood."""
    starts = np.cumsum(choices.sizes) - choices.sizes
    odds = np.exp(choices.evidence @ weights)
    weighted = choices.evidence * (odds / np.repeat(np.add.reduceat(odds, starts), choices.sizes))[:, None]
    expected = np.add.reduceat(weighted, starts)
    gradient = choices.evidence[choices.chosen].sum(axis=0) - expected.sum(axis=0)
    return gradient, weighted.T @ choices.evidence - expected.T @ expected


def _pooled_weights(choices: Choices) -> Floats:
    weights = np.zeros(choices.evidence.shape[1])
    for _ in range(NEWTON_STEPS):
        gradient, curvature = _gradient_and_curvature(choices, weights)
        step = np.linalg.solve(curvature + RIDGE * np.eye(len(weights)), gradient - RIDGE * weights)
        weights += step / max(1, np.abs(step).max() / LONGEST_STEP)
        if np.abs(step).max() < SETTLED_STEP:
            break
    return weights


def _spread(people: list[Choices], mean: Floats) -> Floats:
    """Each weight's standard deviation between people, by expectation-maximisation on a Laplace approximation."""
    gradients, curvatures = map(
        np.array, zip(*(_gradient_and_curvature(person, mean) for person in people), strict=True)
    )
    variance = np.full(len(mean), FIRST_SPREAD**2)
    for _ in range(SPREAD_ROUNDS):
        covariances = np.linalg.inv(curvatures + np.diag(1 / variance))
        variance = np.mean(
            np.einsum("pij,pj->pi", covariances, gradients) ** 2 + np.einsum("pii->pi", covariances), axis=0
        )
    return np.sqrt(variance) * curvatures.any(axis=(0, 1))
