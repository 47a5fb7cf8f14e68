"""Puts a task to any kind of predictor, and is the one place where answers are compared with the truth."""

import warnings
from collections.abc import Iterator
from copy import deepcopy
from itertools import pairwise
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.labels import ranges
from nextplace.predictors import storage
from nextplace.predictors.base import BasePredictor, BatchPredictor, PopulationPredictor, Predictor
from nextplace.predictors.catalogue import Entry
from nextplace.predictors.outside import RankedAnswers
from nextplace.predictors.splits import Bench
from nextplace.predictors.stepping import answer_population
from nextplace.predictors.task import NO_PLACE, Answers, Task
from nextplace.predictors.training import train_each

UNRANKED = 0
LISTED_PER_BLOCK = 1 << 23  # Long lists are judged a block of people at a time, so that they need not all be kept.

Cache = str | PathLike[str] | None


class Outcome(NamedTuple):
    """For each target: whether it was put to the predictor, the first place listed, and the rank of the truth."""

    asked: NDArray[np.bool_]
    guess: NDArray[np.int32]
    rank: NDArray[np.int32]

    def within(self, k: int) -> NDArray[np.bool_]:
        return (self.rank != UNRANKED) & (self.rank <= k)

    def rank_column(self) -> pd.arrays.IntegerArray:
        return pd.arrays.IntegerArray(self.rank.astype(np.int64), self.rank == UNRANKED)


def judge(bench: Bench, entries: list[Entry], depth: int, seed: int, cache: Cache) -> Iterator[tuple[str, Outcome]]:
    """Run each predictor once, and yield the outcome for each of its names. Ranks beyond `depth` are `UNRANKED`."""
    if not isinstance(seed, Integral) or not 0 <= seed < 2**64:
        raise InputError(f"The seed must be a whole number of 0 or more, not {seed!r}.")
    task, n_targets = bench.task, len(bench.task.targets)
    for predictor in {id(entry.predictor): entry.predictor for entry in entries}.values():
        if isinstance(predictor, RankedAnswers):
            truth, answers = predictor.numbered(bench, depth)
            blocks = iter([(slice(None), answers)])
        else:
            truth = (task.places if predictor.across_people else task.symbols)[task.targets]
            blocks = answer_blocks(predictor, bench, depth, seed, cache)
        asked = np.zeros(n_targets, np.bool_)
        drawn = {entry.name: entry.drawn for entry in entries if entry.predictor is predictor}
        outcomes = {
            name: Outcome(asked, np.full(n_targets, NO_PLACE, np.int32), np.full(n_targets, UNRANKED, np.int32))
            for name in drawn
        }
        for own, answers in blocks:
            asked[own] = True
            for name, outcome in outcomes.items():
                lists = answers.drawn[:, None] if drawn[name] and answers.drawn is not None else answers.places
                outcome.guess[own], outcome.rank[own] = lists[:, 0], _ranks(lists[:, :depth], truth[own])
        yield from outcomes.items()


def answer_blocks(
    predictor: BasePredictor, bench: Bench, depth: int, seed: int = 0, cache: Cache = None
) -> Iterator[tuple[slice | NDArray[np.intp], Answers]]:
    """Runs of the targets, each with its answers. The people in `refusals` get none."""
    task, bounds, refused = bench.task, bench.task.target_offsets, list(refusals(predictor, bench.task))
    people = np.setdiff1d(np.flatnonzero(task.n_targets), refused).tolist()
    if not people:
        return
    if isinstance(predictor, Predictor):
        for index, answers in train_each(predictor, task, people, depth, seed, None if cache is None else Path(cache)):
            yield slice(bounds[index], bounds[index + 1]), answers
    elif isinstance(predictor, PopulationPredictor):
        yield slice(None), answer_population(deepcopy(predictor), bench, depth, np.random.default_rng(seed))
    elif isinstance(predictor, BatchPredictor):
        for own, answers in _answer_batches(deepcopy(predictor), task, refused, depth, seed, cache):
            yield ranges(bounds[:-1][people], bounds[1:][people])[own] if refused else own, answers


def _answer_batches(
    predictor: BatchPredictor, task: Task, refused: list[int], depth: int, seed: int, cache: Cache
) -> Iterator[tuple[slice, Answers]]:
    """The predictor is fitted only if some block's answers are not in the cache."""
    task = task.without_targets_of(refused)
    predictor.seed, bounds, is_ready, stem = seed, task.target_offsets, not predictor.across_people, None
    if cache is not None and predictor.cache_key is not None:
        salt = f"{storage.code_key(storage.ACROSS_PEOPLE)} {predictor.cache_key} {seed} {depth}"
        stem = Path(cache, storage.task_key(task, salt))
    cuts = bounds.searchsorted(range(0, len(task.targets), max(LISTED_PER_BLOCK // depth, 1)))
    for first, stop in pairwise(sorted({*cuts.tolist(), len(task.users)})):
        if bounds[first] == bounds[stop]:
            continue
        path = Path(f"{stem}-{first}-{stop}.npy")
        if not (stem and (answers := storage.load(path))):
            if not is_ready:
                predictor.fit(task.training().without_targets_of(refused), seed)
            is_ready, answers = True, predictor.answer(task.block(first, stop), depth)
            if stem:
                storage.store(path, answers)
        yield slice(bounds[first], bounds[stop]), answers


def refusals(predictor: BasePredictor, task: Task) -> dict[int, str]:
    """The people whom this predictor cannot take on, each with the reason."""
    if predictor.needs_coordinates and np.isnan(task.lat).all():
        return dict.fromkeys(
            np.flatnonzero(task.n_targets).tolist(), f"{predictor.name} needs the columns lat and lon."
        )
    reasons, limit = {}, predictor.max_symbols_times_places
    for index in np.flatnonzero((task.lengths**2 > limit) & (task.n_targets > 0)).tolist():
        length, n_places = task.lengths[index], task.block(index, index + 1).symbols.max() + 1
        if length * n_places > limit:
            reasons[index] = (
                f"A sequence of {length:,} symbols among {n_places:,} places is too large for {predictor.name}, "
                f"which allows {limit:,} for their product."
            )
    return reasons


def _ranks(lists: NDArray[np.int32], truth: NDArray[np.int32]) -> NDArray[np.integer] | NDArray[np.bool_]:
    found = lists == truth[:, None]
    return found[:, 0] if lists.shape[1] == 1 else np.where(found.any(axis=1), found.argmax(axis=1) + 1, UNRANKED)


def with_reasons(table: pd.DataFrame, task: Task, entries: list[Entry]) -> pd.DataFrame:
    """Say in `attrs["reasons"]`, by predictor and then user, why someone has no score. A warning names nobody."""
    reasons = {
        entry.name: {str(task.users[index]): reason for index, reason in refused.items()}
        for entry in entries
        if (refused := refusals(entry.predictor, task))
    }
    for name, by_user in reasons.items():
        warnings.warn(
            f"{name} has no score for {len(by_user):,} of the people, whom the result's attrs['reasons'] lists. "
            + next(iter(by_user.values())),
            stacklevel=3,
        )
    table.attrs |= {"reasons": reasons} if reasons else {}
    return table
