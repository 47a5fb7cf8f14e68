"""The ranker: a logit orders each shortlist, and boosted trees correct the probabilities of its first places."""

from collections.abc import Callable
from itertools import pairwise, starmap
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from nextplace.core.errors import InputError
from nextplace.core.labels import ranges
from nextplace.core.parallel import map_blocks, map_tasks, scheduler_address, thread_count
from nextplace.predictors.base import BatchPredictor
from nextplace.predictors.ranker import logit
from nextplace.predictors.ranker._evidence import MEMORY
from nextplace.predictors.ranker.evidence import Shortlister, Shortlists
from nextplace.predictors.task import Answers, Task

if TYPE_CHECKING:
    from lightgbm import Booster

T = TypeVar("T")
Examples = tuple[NDArray[np.float32], NDArray[np.int64], NDArray[np.bool_]]

MAX_QUESTIONS = 80_000
MAX_LOGIT_QUESTIONS = 6_000
MIN_TREE_QUESTIONS = 500
SHARE_AHEAD, MAX_BINS_AHEAD = 0.15, 336
N_FINALISTS = 16
TOP_LEARNING_RATE = 0.22  # With fewer questions, trees are cheap and take smaller steps.
TRUST = 0.85  # Trees are surer of the rows that they learnt from than later rows bear out.
BATCH = 256  # Questions whose evidence is held at once by a thread.
CLUSTER_TASKS = 16  # Each carries a copy of the model.
TREES = {
    "num_leaves": 31,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 200,
    "feature_fraction": 0.2,
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


class Ranker(BatchPredictor):
    """Learns across people which evidence to trust, and can name places that a person has never visited.

    Parameters
    ----------
    max_trees
        The most boosted trees; less data gets fewer. With 0 the conditional logit answers alone.
    memory
        How many of a person's latest rows are read for each answer, up to 2,048.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": ["home", "work", "gym"] * 20})
    >>> nxp.accuracy(seqs, nxp.Ranker(max_trees=0))
          ranker
    user
    ann      1.0

    References
    ----------
    McFadden (1974), Conditional logit analysis of qualitative choice behavior. Ke et al. (2017), LightGBM.
    """

    across_people = True
    uses_times = True

    def __init__(self, max_trees: int = 120, memory: int = MEMORY) -> None:
        if memory not in range(1, MEMORY + 1) or max_trees not in range(10_001):
            raise InputError(f"The ranker takes 0 to 10,000 trees and a memory of 1 to {MEMORY:,} rows.")
        self.max_trees, self.memory = int(max_trees), int(memory)
        self.cache_key = f"{self.max_trees} {self.memory}" if type(self) is Ranker else None
        self.weights: NDArray[np.float32] | None = None
        self.trees: Booster | None = None

    def fit(self, train: Task, seed: int) -> None:
        """Each training row is a question, answered from the rows before it. Time and memory have a fixed bound."""
        rng = np.random.default_rng(seed)
        self.shortlister = Shortlister(train, self.memory, rng)
        questions = _draw_questions(train, self.shortlister.people, rng)
        self.weights = self.trees = None
        if not len(questions):
            return
        first = np.sort(questions[:MAX_LOGIT_QUESTIONS], order="stop")
        parts = _in_batches(self._shortlists, train, first)
        lists = Shortlists(*map(np.concatenate, zip(*parts, strict=True)))
        del parts
        truth = train.places[first["target"]]
        self.weights = logit.fit_weights(lists, _came_true(lists.places, lists.listed, truth))
        if not self.max_trees or len(questions) < MIN_TREE_QUESTIONS:
            return

        def work(people: Task, batch: NDArray[np.void]) -> Examples:
            return self._examples(self._shortlists(people, batch), people.places[batch["target"]])

        # With few questions, the logit's shortlists are those of the trees too.
        examples = [self._examples(lists, truth)] if len(first) == len(questions) else None
        del lists
        examples = examples or _in_batches(work, train, np.sort(questions, order="stop"))
        self.trees = _boost(examples, self.max_trees, int(rng.integers(2**31)))

    def answer(self, task: Task, depth: int) -> Answers:
        def work(people: Task, batch: NDArray[np.void]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
            lists = self._shortlists(people, batch)
            p = logit.probabilities(lists, self.weights)
            if self.trees is not None:
                is_finalist, rows = _finalists(lists, p)
                boosts = np.zeros_like(p)
                boosts[is_finalist] = self.trees.predict(rows, raw_score=True, num_threads=1)
                p *= np.exp(TRUST * np.where(is_finalist, boosts, boosts[:, :1]))
                p /= p.sum(axis=1, keepdims=True)
            best = 1 + np.argsort(-p[:, 1:], axis=1, kind="stable")[:, :depth]
            return np.take_along_axis(lists.places, best, axis=1), np.take_along_axis(p, best, axis=1)

        places, chances = zip(*_in_batches(work, task, _questions(task.targets, task.targets)), strict=True)
        return Answers(np.concatenate(places), np.concatenate(chances))

    def _shortlists(self, task: Task, questions: NDArray[np.void]) -> Shortlists:
        return self.shortlister.shortlists(task, questions["stop"], questions["target"])

    def _examples(self, lists: Shortlists, truth: NDArray[np.int32]) -> Examples:
        """The finalists' rows, how many each question has, and which came true."""
        is_finalist, rows = _finalists(lists, logit.probabilities(lists, self.weights))
        return rows, is_finalist.sum(axis=1), _came_true(lists.places, is_finalist, truth)[is_finalist]


def _boost(examples: list[Examples], max_trees: int, seed: int) -> "Booster":
    """Trees on the same likelihood as the logit's, starting from its answer."""
    import lightgbm

    rows, *others = zip(*examples, strict=True)
    sizes, truth = map(np.concatenate, others)

    def derivatives(scores: NDArray[np.float64], _: object) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        p = logit.softmax(scores.astype(np.float32), sizes)
        return p - truth, p * (1 - p)

    rate = TOP_LEARNING_RATE * (len(sizes) / MAX_QUESTIONS) ** 0.2
    options = TREES | {"learning_rate": rate, "seed": seed, "num_threads": thread_count()}
    start = np.concatenate([part[:, -1] for part in rows])
    table = lightgbm.Dataset(list(rows), truth, init_score=start, params=options)
    n_trees = min(max_trees, int(len(sizes) ** 0.5))
    return lightgbm.train(options | {"objective": derivatives}, table, n_trees)


def _in_batches(work: Callable[[Task, NDArray[np.void]], T], task: Task, questions: NDArray[np.void]) -> list[T]:
    """`work` on each batch of the questions, which are in order: in threads, or on the cluster if there is one."""
    bounds = np.append(np.arange(0, len(questions), BATCH), len(questions))

    def part(first: int, stop: int) -> tuple[Task, NDArray[np.void]]:
        """The rows of just the people whom these batches are about, so that little has to travel."""
        own = questions[bounds[first] : bounds[stop]].copy()
        low, high = task.offsets.searchsorted(own["stop"][[0, -1]], "right") - 1
        for name in ("stop", "target"):
            own[name] -= task.offsets[low]
        return task.block(low, high + 1), own

    def run(some: tuple[Task, NDArray[np.void]]) -> list[T]:
        return [work(some[0], some[1][start : start + BATCH]) for start in range(0, len(some[1]), BATCH)]

    if scheduler_address.get():
        cuts = np.unique(np.linspace(0, len(bounds) - 1, CLUSTER_TASKS + 1).astype(int))
        parts = list(map_tasks(run, starmap(part, pairwise(cuts)), "Ranking"))
    else:
        parts = map_blocks(lambda first, stop: run(part(first, stop)), bounds, min_rows=BATCH)
    return [result for results in parts for result in results]


def _questions(stops: NDArray[np.int64], targets: NDArray[np.int64]) -> NDArray[np.void]:
    return np.rec.fromarrays([stops, targets], dtype=[("stop", np.int64), ("target", np.int64)])


def _draw_questions(train: Task, people: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.void]:
    """Rows in a random order that favours late ones, which are most like the questions to come, and short histories."""
    lengths = train.lengths[people]
    rows = ranges(train.offsets[people] + 1, train.offsets[people + 1])
    progress = ranges(np.ones_like(lengths), lengths) / np.repeat(lengths, lengths - 1)
    weights = (progress + 0.2) * np.repeat(lengths**-0.3, lengths - 1)
    stops = targets = rows[np.argsort(rng.random(len(rows)) / weights)[:MAX_QUESTIONS]]
    if train.binned:  # `predict_next` may ask about a bin that is days away.
        leads = (rng.random(len(stops)) < SHARE_AHEAD) * (MAX_BINS_AHEAD ** rng.random(len(stops))).astype(np.int64)
        targets = np.minimum(stops + leads, train.offsets[train.offsets.searchsorted(stops, "right")] - 1)
    return _questions(stops, targets)


def _finalists(lists: Shortlists, p: NDArray[np.float32]) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
    """The cells that the trees see, and for each its evidence and log probability. The rest join "elsewhere"."""
    is_finalist = lists.listed & (p >= np.partition(p, -N_FINALISTS, axis=1)[:, [-N_FINALISTS]])
    is_finalist[:, 0] = True
    merged = p.copy()
    merged[:, 0] += (p * ~is_finalist).sum(axis=1)
    log_p = np.log(merged[is_finalist] + 1e-30)
    return is_finalist, np.column_stack([lists.evidence[is_finalist[lists.listed]], log_p])


def _came_true(places: NDArray[np.int32], offered: NDArray[np.bool_], truth: NDArray[np.int32]) -> NDArray[np.bool_]:
    came_true = offered & (places == truth[:, None])
    came_true[:, 0] = ~came_true.any(axis=1)
    return came_true
