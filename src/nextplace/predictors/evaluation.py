"""Scores predictors on the paper's split of every person's sequence."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextplace.core.configuration import Configuration
from nextplace.core.errors import InputError
from nextplace.predictors.base import BasePredictor
from nextplace.predictors.budget import Budget
from nextplace.predictors.catalogue import Choice, resolve
from nextplace.predictors.judging import Cache, judge, with_reasons
from nextplace.predictors.names import DEFAULT
from nextplace.predictors.outside import RankedAnswers
from nextplace.predictors.splits import has_clock, prepare
from nextplace.predictors.task import LONGEST_LIST, MOVES
from nextplace.sequences.gaps import follows_context
from nextplace.statistics.noise import sampling_variances


def accuracy(
    seqs: pd.DataFrame, predictors: Choice = DEFAULT, preset: str | Budget = "quick", seed: int = 0, cache: Cache = None
) -> pd.DataFrame:
    """The share of each person's test targets that each predictor gets right, one step ahead from the true past.

    Gaps are removed, and the first 80% of windows train. No target is left out, not even a first visit to a place.

    Parameters
    ----------
    seqs
        `user` and `place`, and optionally `time`, `lat` and `lon`. A predictor is told a target's time only if the
        frame's `Configuration` says that it holds time bins, as that of `bin_sequences` does, and their repeats remain.
    predictors
        Your own `Predictor` or `PopulationPredictor` objects, and any of these names:

        - The paper's `toploc`, `markov1` to `markov6`, `forest` and `gru`, and `stay`. Variants such as
          `markov1_drawn` and `gru_drawn` draw a place at random by its probability, as the paper does.
        - `pattern` and `pattern_learning`, and `ranker`, which learns across people.
        - Baselines that go on counting during the test: the person's own `frequency`, `markov1_learning` and
          `markov2_learning`, and `markov1_decay` and `markov2_decay`, which forget at a rate tuned on validation rows.
        - `popularity` and `distance`, which rank the places of the training rows.
    preset
        `"quick"`, `"paper"`, or a `budget`.
    seed
        With a person's training sequence, it settles every random choice.
    cache
        A folder in which to keep the answers of trained models, so that an interrupted call resumes. It serves the
        forest, the GRU, the ranker and any `Predictor` that has a `cache_key`.

    Returns
    -------
    pandas.DataFrame
        A row for each user and a column for each predictor. Sequences under 30 symbols have missing values. So does
        one that is too large for a predictor, and `attrs["reasons"]` then says whose and why. Its length times its
        number of places may be 10⁸ for the forest and the GRU, 10⁹ for the chains that learn, and 10¹⁰ for `pattern`.

    References
    ----------
    Smolak, Rohm and Siła-Nowicka (2022), EPJ Data Science 11:45.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": ["home", "work", "home", "gym"] * 20})
    >>> nxp.accuracy(seqs, ["toploc", "markov2"]).loc["ann"].to_dict()
    {'toploc': 0.5, 'markov2': 1.0}
    """
    entries = resolve(predictors, preset)
    bench = prepare(seqs, [entry.predictor for entry in entries])
    task = bench.task
    shares = {
        name: _share(task.count(outcome.rank == 1), task.count(outcome.asked))
        for name, outcome in judge(bench, entries, 1, seed, cache)
    }
    table = pd.DataFrame(shares, index=task.users, columns=[entry.name for entry in entries])
    return with_reasons(table, task, entries)


def accuracy_details(
    seqs: pd.DataFrame,
    predictors: Choice = DEFAULT,
    preset: str | Budget = "quick",
    seed: int = 0,
    cache: Cache = None,
    top: Sequence[int] = (2, 3, 5),
) -> pd.DataFrame:
    """`accuracy`, with top-k accuracy and accuracy by kind of move, from the same training.

    Parameters
    ----------
    seqs, predictors, preset, seed, cache
        As for `accuracy`.
    top
        The values of k, up to 1,000.

    Returns
    -------
    pandas.DataFrame
        A row for each user, and columns `(predictor, measure)`. The measures are `accuracy`; `top2`, `top3` and so
        on; `stay`, `return` and `new`, the accuracy on such targets; and their numbers, `n_stay`, `n_return`, `n_new`.
        Time bins add `adjacent` and `n_adjacent`, for the targets that no gap parts from the bin before. `noise` is a
        rough estimate of the accuracy's sampling variance, which allows for runs of hits.

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": ["home", "work", "home", "gym"] * 20})
    >>> nxp.accuracy_details(seqs, "toploc").loc["ann", "toploc"][["accuracy", "top3"]].to_dict()
    {'accuracy': 0.5, 'top3': 1.0}
    """
    if not all(isinstance(k, Integral) and 1 <= k <= LONGEST_LIST for k in top):
        raise InputError(f"Each k in `top` must be a whole number from 1 to {LONGEST_LIST:,}, not {top!r}.")
    entries = resolve(predictors, preset)
    bench = prepare(seqs, [entry.predictor for entry in entries])
    task = bench.task
    kinds = {move: task.moves == code for code, move in enumerate(MOVES)}
    if Configuration.of(seqs).width_s and has_clock(seqs):
        kinds["adjacent"] = follows_context(seqs).to_numpy()[bench.people.rows[task.targets]]
    columns: dict[tuple[str, str], NDArray] = {}
    for name, outcome in judge(bench, entries, max(top, default=1), seed, cache):
        hit, n_asked = outcome.rank == 1, task.count(outcome.asked)
        counts = {kind: task.count(flags & outcome.asked) for kind, flags in kinds.items()}
        columns[name, "accuracy"] = _share(task.count(hit), n_asked)
        columns[name, "noise"] = np.where(n_asked > 0, sampling_variances(hit, task.target_offsets), np.nan)
        columns |= {(name, f"top{k}"): _share(task.count(outcome.within(k)), n_asked) for k in top}
        columns |= {(name, kind): _share(task.count(hit & kinds[kind]), counts[kind]) for kind in kinds}
        columns |= {(name, f"n_{kind}"): counts[kind] for kind in kinds}
    labels = pd.MultiIndex.from_tuples(columns, names=["predictor", "measure"])
    table = pd.DataFrame(columns, index=task.users, columns=labels)[[entry.name for entry in entries]]
    return with_reasons(table, task, entries)


def predictions(
    seqs: pd.DataFrame,
    predictor: str | BasePredictor,
    preset: str | Budget = "quick",
    seed: int = 0,
    cache: Cache = None,
) -> pd.DataFrame:
    """Every test target of one predictor, with its guess.

    Parameters
    ----------
    seqs, preset, seed, cache
        As for `accuracy`.
    predictor
        A name or an object, as for `accuracy`.

    Returns
    -------
    pandas.DataFrame
        A row for each target, labelled as in `seqs`: `user`, `time` (missing if `seqs` has none), `truth`, `guess`,
        `rank` (of the truth: 1 for a hit, missing if it was not among the predictor's first 1,000 places) and `move`,
        which is `stay`, `return` or `new` (a place that is nowhere in the person's past).

    Examples
    --------
    >>> seqs = pd.DataFrame({"user": "ann", "place": ["home", "work", "home", "gym"] * 20})
    >>> nxp.predictions(seqs, "markov1").loc[79, ["truth", "guess", "move"]].tolist()
    ['gym', 'work', 'return']
    """
    entries = resolve([predictor], preset)
    chosen = entries[0].predictor
    if isinstance(chosen, RankedAnswers):
        raise InputError("Answers made elsewhere hold their own guesses: `evaluate_details` gives their ranks.")
    bench = prepare(seqs, [chosen])
    task, targets = bench.task, bench.target_rows
    _, outcome = next(judge(bench, entries, LONGEST_LIST, seed, cache))
    guessed_rows = bench.rows_of(np.repeat(task.people, task.n_targets), outcome.guess, chosen.across_people)
    columns = {
        "user": targets["user"].array,
        "time": targets["time"].array if "time" in seqs else pd.NaT,
        "truth": targets["place"].array,
        "guess": seqs["place"].array.take(guessed_rows, allow_fill=True),
        "rank": outcome.rank_column(),
        "move": pd.Categorical.from_codes(task.moves, MOVES),
    }
    return with_reasons(pd.DataFrame(columns, index=targets.index)[outcome.asked], task, entries)


def _share(part: NDArray[np.int64], whole: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)
